package goodness

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// itemCounts is the posteriors h of an item's takers, added up.
type itemCounts struct {
	// takers has the expected number of them at each score and point.
	takers engine.Table
	// concentration is Σh²/Σh at each point: the factor by which an expected count varies less than an observed one.
	concentration []float64
	// answers is their number, in heads.
	answers float64
	// rated is nil unless each answer has chances of its own.
	rated *ratedCounts
}

// countEveryone returns the counts of each item of the data that the model has.
func countEveryone(job *work.Job, matched *model.Matched) (map[int]*itemCounts, error) {
	if matched.Blocks == nil {
		if err := job.Hold(countBytes(matched), "the expected counts"); err != nil {
			return nil, err
		}
		return countPersons(job, matched, form.Everyone(matched.Data)), job.Err()
	}
	// With a list of points, this is one E step.
	counts := map[int]*itemCounts{}
	for _, block := range matched.Blocks {
		if err := job.Hold(8*float64(len(block.LogP.Values)), "the expected counts"); err != nil {
			return nil, err
		}
		takers, _, err := block.Layout.Expect(job, block.LogP)
		if err != nil {
			return nil, err
		}
		concentration, err := block.Layout.Concentration(job, block.LogP)
		if err != nil {
			return nil, err
		}
		for i, item := range block.Item {
			counts[item] = &itemCounts{takers: block.Layout.Item(takers, i), concentration: concentration}
		}
	}
	return counts, nil
}

// countBytes is the most memory that [countPersons] takes.
func countBytes(matched *model.Matched) (bytes float64) {
	for _, inBank := range matched.Bank {
		if inBank >= 0 {
			points := matched.Posterior.Points(matched.Posterior.Variable(inBank))
			bytes += 8 * float64(points) * float64(matched.Model.Catalog().Categories[inBank]+1)
		}
	}
	return bytes
}

// countPersons returns the counts of the items that some persons answered.
func countPersons(job *work.Job, matched *model.Matched, persons form.Form) map[int]*itemCounts {
	counts := map[int]*itemCounts{}
	view := matched.Posterior.NewView()
	rated := newRatedAnswers(matched)
	for _, person := range persons {
		if job.Err() != nil {
			break
		}
		weight := matched.Data.Weight(int(person))
		for answer, cell := range matched.Data.Answers[person] {
			inBank := matched.Bank[cell.Item()]
			if inBank < 0 {
				continue
			}
			variable := matched.Posterior.Variable(inBank)
			c := counts[cell.Item()]
			if c == nil {
				c = newItemCounts(matched.Model.Catalog().Categories[inBank], matched.Posterior.Points(variable))
				counts[cell.Item()] = c
			}
			posterior := view.Marginal(int(person), variable)
			c.add(cell.Score(), weight, posterior)
			if rated != nil {
				c.addRated(cell.Score(), weight, posterior, rated.probabilities(int(person), answer))
			}
			c.answers += form.Heads(matched.Data, int(person))
		}
	}
	for _, c := range counts {
		for point, n := range c.byPoint() {
			if n > 0 {
				c.concentration[point] /= n
			}
		}
	}
	return counts
}

func newItemCounts(categories, points int) *itemCounts {
	return &itemCounts{takers: engine.NewTable(categories, points), concentration: make([]float64, points)}
}

func (c *itemCounts) add(score int, weight float64, posterior []float64) {
	// The square of a smaller share would be subnormal, which is slow.
	const negligible = 1e-100
	takers := c.takers.Row(score)
	for point, h := range posterior[:len(takers)] {
		if h > negligible {
			takers[point] += weight * h
			c.concentration[point] += weight * h * h
		}
	}
}

// byPoint returns the expected number of takers at each point, whatever their score.
func (c *itemCounts) byPoint() []float64 {
	takers := make([]float64, c.takers.Points)
	for score := range c.takers.Len() {
		floats.Add(takers, c.takers.Row(score))
	}
	return takers
}
