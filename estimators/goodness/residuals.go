package goodness

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// The two values that are correlated between items.
const (
	rawScore = iota
	residual // the score less its expectation under the person's posterior
	valueKinds
)

// batchSize is the most persons in a batch, which then stays in a core's cache.
const batchSize = 256

// batch is the values of some persons who took the same form, as dense tables.
type batch struct {
	items   []int // rising
	weights []float64
	values  [valueKinds]engine.Table // a row for each person, a column for each item
	sums    [][valueKinds]margin     // by column
}

// margin is Σwx and Σwx².
type margin struct{ sum, squares float64 }

// seat is where a person's values stand.
type seat struct {
	*batch
	row int
}

// tabulate lays out every person's scores and residuals. Several attempts at an item give their mean.
func tabulate(job *work.Job, matched *model.Matched) ([]*batch, error) {
	data := matched.Data
	if err := job.Hold(8*valueKinds*float64(data.Cells+kernel.Block*len(data.Answers)), "the residuals of srmsr and max_q3"); err != nil {
		return nil, err
	}
	batches, seats, err := seatPersons(job, matched)
	if err != nil {
		return nil, err
	}
	err = job.Each(len(batches), func(_, i int) {
		for kind := range batches[i].values {
			batches[i].values[kind] = engine.NewTable(len(batches[i].weights), len(batches[i].items))
		}
	})
	for _, block := range matched.Blocks {
		if err == nil {
			err = fillBlock(job, block, seats)
		}
	}
	if err != nil {
		return nil, err
	}
	return batches, job.Each(len(batches), func(_, i int) { batches[i].addUp() })
}

func seatPersons(job *work.Job, matched *model.Matched) (batches []*batch, seats []seat, _ error) {
	data := matched.Data
	forms, err := form.All(job, data)
	if err != nil {
		return nil, nil, err
	}
	seats, columns := make([]seat, len(data.Answers)), 0
	for _, f := range forms {
		items := slices.DeleteFunc(f.Items(data, nil), func(item int) bool { return matched.Bank[item] < 0 })
		for persons := range slices.Chunk(f, batchSize) {
			b := &batch{items: items}
			for row, person := range persons {
				seats[person], b.weights = seat{b, row}, append(b.weights, data.Weight(int(person)))
			}
			batches, columns = append(batches, b), columns+len(items)
		}
	}
	return batches, seats, job.Hold(64*float64(columns), "the sums of srmsr and max_q3")
}

type fillScratch struct {
	attempts []int // by item
	items    []uint32
	expected []float64
}

func fillBlock(job *work.Job, block *model.Block, seats []seat) error {
	means, _ := expectedScores(block)
	scratch := work.NewPerWorker(job, func() *fillScratch { return &fillScratch{attempts: make([]int, len(block.Item))} })
	_, err := block.Layout.Posteriors(job, block.LogP, func(worker, person int, weights []float64, scale float64) {
		at, s, answers := seats[block.Person[person]], scratch.Get(worker), block.Answers[person]
		if at.batch == nil {
			return
		}
		s.items, s.expected = s.items[:0], slices.Grow(s.expected[:0], len(answers))[:len(answers)]
		for _, cell := range answers {
			s.items = append(s.items, uint32(cell.Item()))
			s.attempts[cell.Item()]++
		}
		kernel.Double.Dots(s.expected, means.Values, means.Width, s.items, weights)
		scores, residuals := at.values[rawScore].Row(at.row), at.values[residual].Row(at.row)
		for i, cell := range answers {
			column, part := at.column(block.Item[cell.Item()], i), 1/float64(s.attempts[cell.Item()])
			scores[column] += part * float64(cell.Score())
			residuals[column] += part * (float64(cell.Score()) - scale*s.expected[i])
		}
		for _, item := range s.items {
			s.attempts[item] = 0
		}
	})
	return err
}

// column finds an item, which in orderly data is where the guess says.
func (b *batch) column(item, guess int) int {
	if guess < len(b.items) && b.items[guess] == item {
		return guess
	}
	column, _ := slices.BinarySearch(b.items, item)
	return column
}

// expectedScores returns the mean and the variance of each item's score at each point.
func expectedScores(block *model.Block) (means, variances engine.Table) {
	means, variances = engine.NewTable(len(block.Item), block.LogP.Points), engine.NewTable(len(block.Item), block.LogP.Points)
	for item := range block.Item {
		p := probabilities(block, item)
		for q := range p.Points {
			means.Row(item)[q], variances.Row(item)[q] = moments(p, q)
		}
	}
	return means, variances
}

func (b *batch) addUp() {
	b.sums = make([][valueKinds]margin, len(b.items))
	for kind, values := range b.values {
		for row, w := range b.weights {
			for column, x := range values.Row(row) {
				m := &b.sums[column][kind]
				m.sum, m.squares = m.sum+w*x, m.squares+w*x*x
			}
		}
	}
}
