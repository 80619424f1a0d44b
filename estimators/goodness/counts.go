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
	// squares is Σh² at each point. A list of points gives every item the same concentration in its place.
	squares, sharedConcentration []float64
	// answers is their number, in heads.
	answers float64
	// rated is nil unless each answer has chances of its own.
	rated *ratedCounts
}

// countEveryone returns the counts of each item of the data that the model has.
func countEveryone(job *work.Job, matched *model.Matched) (map[int]*itemCounts, error) {
	if matched.Blocks == nil {
		return countInParts(job, matched)
	}
	// With a list of points, this is one E step.
	counts := map[int]*itemCounts{}
	for _, block := range matched.Blocks {
		if err := job.Hold(8*float64(len(block.LogP.Values)), "the expected counts"); err != nil {
			return nil, err
		}
		takers, concentration, err := block.Layout.ExpectWithConcentration(job, block.LogP)
		if err != nil {
			return nil, err
		}
		for i, item := range block.Item {
			counts[item] = &itemCounts{takers: block.Layout.Item(takers, i), sharedConcentration: concentration}
		}
	}
	return counts, nil
}

// countInParts has workers count runs of persons. A run has so many answers that adding up its counts costs little.
func countInParts(job *work.Job, matched *model.Matched) (map[int]*itemCounts, error) {
	const answersPerItem, leastAnswers = 16, 1 << 14
	persons := form.Everyone(matched.Data)
	parts := max(1, matched.Data.Cells/max(answersPerItem*len(matched.Bank), leastAnswers))
	if err := job.Hold(float64(1+min(parts, job.Threads))*countBytes(matched), "the expected counts"); err != nil {
		return nil, err
	}
	counts := map[int]*itemCounts{}
	counted := make([]map[int]*itemCounts, job.Threads)
	return counts, job.Ordered(parts, func(worker, part int) {
		counted[worker] = countPersons(job, matched, persons[part*len(persons)/parts:(part+1)*len(persons)/parts])
	}, func(worker, _ int) {
		for item, c := range counted[worker] {
			if counts[item] == nil {
				counts[item] = c
			} else {
				counts[item].merge(c)
			}
		}
	})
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
				rated.add(c, int(person), answer, posterior)
			}
			c.answers += form.Heads(matched.Data, int(person))
		}
	}
	return counts
}

func newItemCounts(categories, points int) *itemCounts {
	return &itemCounts{takers: engine.NewTable(categories, points), squares: make([]float64, points)}
}

func (c *itemCounts) add(score int, weight float64, posterior []float64) {
	// The square of a smaller share would be subnormal, which is slow.
	const negligible = 1e-100
	takers := c.takers.Row(score)
	for point, h := range posterior[:len(takers)] {
		if h > negligible {
			takers[point] += weight * h
			c.squares[point] += weight * h * h
		}
	}
}

func (c *itemCounts) merge(other *itemCounts) {
	floats.Add(c.takers.Values, other.takers.Values)
	floats.Add(c.squares, other.squares)
	c.answers += other.answers
	if c.rated != nil {
		c.rated.merge(other.rated)
	}
}

// concentration returns Σh²/Σh at a point with n takers: the factor by which an expected count varies less than an
// observed one.
func (c *itemCounts) concentration(point int, n float64) float64 {
	if c.sharedConcentration != nil {
		return c.sharedConcentration[point]
	}
	return c.squares[point] / n
}

// byPoint returns the expected number of takers at each point, whatever their score.
func (c *itemCounts) byPoint() []float64 {
	takers := make([]float64, c.takers.Points)
	for score := range c.takers.Len() {
		floats.Add(takers, c.takers.Row(score))
	}
	return takers
}
