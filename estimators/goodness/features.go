package goodness

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// features holds, for each item of the data that the model has, some functions of its latent variable.
type features struct {
	matched *model.Matched
	tables  []engine.Table
}

// newFeatures has derive turn each item's probabilities into a table of at most so many rows for each score.
func newFeatures(
	job *work.Job, matched *model.Matched, rowsPerScore int, derive func(p engine.Table) engine.Table,
) (*features, error) {
	if err := job.Hold(float64(rowsPerScore)*countBytes(matched), "the items' tables"); err != nil {
		return nil, err
	}
	f := &features{matched: matched, tables: make([]engine.Table, len(matched.Bank))}
	const itemsPerTask = 64
	return f, job.Ranges(len(f.tables), itemsPerTask, func(_, from, to int) {
		for item := from; item < to; item++ {
			if matched.Bank[item] >= 0 {
				f.tables[item] = derive(probabilities(matched, item))
			}
		}
	})
}

var firstRows = kernel.Sequence(kernel.Block)

// means sets dst to the posterior means of a few of an item's features, from the given one on.
func (f *features) means(view model.View, person, item, first int, dst []float64) {
	table := &f.tables[item]
	posterior := view.Marginal(person, f.matched.Posterior.Variable(f.matched.Bank[item]))
	kernel.Double.Dots(dst, table.Values[first*table.Width:], table.Width, firstRows[:len(dst)], posterior)
}
