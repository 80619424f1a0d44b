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
	persons form.Form
	items   []int // rising
	weights []float64
	heads   float64
	values  [valueKinds]engine.Table // a row for each person, a column for each item
	sums    [][valueKinds]margin     // by column
	// single stands in place of values and sums in a batch of one person, as nearly all are in a practice log.
	single []entry
}

// entry is one column of a single person. It is small, since the time goes on fetching entries from memory.
type entry struct {
	item            int32
	score, residual float32
}

// margin is Σwx and Σwx².
type margin struct{ sum, squares float64 }

func (m *margin) add(other margin) {
	m.sum += other.sum
	m.squares += other.squares
}

// tabulate lays out every person's scores and residuals. Several attempts at an item give their mean.
func tabulate(job *work.Job, matched *model.Matched) ([]*batch, error) {
	data := matched.Data
	forms, err := form.All(job, data)
	if err != nil {
		return nil, err
	}
	expected, err := newFeatures(job, matched, 1, func(p engine.Table) engine.Table {
		means, _ := expectedScores(p)
		return engine.Table{Points: p.Points, Width: p.Width, Values: means[:p.Width]}
	})
	if err != nil {
		return nil, err
	}
	var batches []*batch
	bytes := 0.0
	for _, takers := range forms {
		for persons := range slices.Chunk(takers, batchSize) {
			batches = append(batches, &batch{persons: persons})
			// Besides its values, a column has its item, its sums, and at most a strip.
			const bytesPerColumn = 96
			columns := kernel.Pad(len(data.Answers[persons[0]]))
			bytes += float64(columns * (8*valueKinds*len(persons) + bytesPerColumn))
		}
	}
	if err := job.Hold(bytes, "the residuals of the pairs of items"); err != nil {
		return nil, err
	}
	fillers := work.NewPerWorker(job, func() *filler {
		return &filler{
			features: expected,
			view:     matched.Posterior.NewView(),
			rated:    newRatedAnswers(matched),
			slots:    make([]slot, len(data.Items)),
		}
	})
	return batches, job.Each(len(batches), func(worker, i int) { fillers.Get(worker).fill(batches[i]) })
}

// filler fills batches, for one goroutine.
type filler struct {
	*features
	view  model.View
	rated *ratedAnswers
	slots []slot // by item, for the present batch
}

// slot is an item's column in a batch, and the number of each person's attempts at it.
type slot struct{ column, attempts int32 }

func (f *filler) fill(b *batch) {
	data := f.matched.Data
	b.items = b.persons.Items(data, make([]int, 0, len(data.Answers[b.persons[0]])))
	b.items = slices.DeleteFunc(b.items, func(item int) bool { return f.matched.Bank[item] < 0 })
	for column, item := range b.items {
		f.slots[item] = slot{column: int32(column)}
	}
	for _, answer := range data.Answers[b.persons[0]] {
		f.slots[answer.Item()].attempts++
	}
	for kind := range b.values {
		b.values[kind] = engine.NewTable(len(b.persons), len(b.items))
	}
	for row, person := range b.persons {
		b.weights = append(b.weights, data.Weight(int(person)))
		f.fillRow(int(person), b.values[rawScore].Row(row), b.values[residual].Row(row))
	}
	b.heads = b.persons.Heads(data)
	b.addUp()
}

func (f *filler) fillRow(person int, scores, residuals []float64) {
	expected := make([]float64, 1)
	for i, answer := range f.matched.Data.Answers[person] {
		if f.matched.Bank[answer.Item()] < 0 {
			continue
		}
		if f.rated == nil {
			f.means(f.view, person, answer.Item(), 0, expected)
		} else {
			expected[0] = f.rated.expected(f.view, person, i)
		}
		at := f.slots[answer.Item()]
		score := float64(answer.Score())
		scores[at.column] += score / float64(at.attempts)
		residuals[at.column] += (score - expected[0]) / float64(at.attempts)
	}
}

func (b *batch) addUp() {
	if len(b.weights) == 1 {
		b.single = make([]entry, len(b.items))
		for column, item := range b.items {
			score := b.values[rawScore].Values[column]
			rest := b.values[residual].Values[column]
			b.single[column] = entry{item: int32(item), score: float32(score), residual: float32(rest)}
		}
		b.values = [valueKinds]engine.Table{}
		return
	}
	b.sums = make([][valueKinds]margin, len(b.items))
	for kind, values := range b.values {
		for row, w := range b.weights {
			for column, x := range values.Row(row) {
				b.sums[column][kind].add(margin{sum: w * x, squares: w * x * x})
			}
		}
	}
}
