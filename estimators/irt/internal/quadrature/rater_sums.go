package quadrature

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// ratedRoute is a route that has raters.
type ratedRoute interface {
	sumByRater(features []engine.Table) ([][]float64, error)
	raterCross(scores Scores) (engine.Table, error)
}

// SumByRater returns, for each of some functions of an answer and the ability, the sum of its posterior means over
// each rater's answers. Fill sets an item's values at ItemNodes, with a table for each function.
func (g *Integrator) SumByRater(functions int, fill func(worker, item int, dst []engine.Table)) ([][]float64, error) {
	features := make([]engine.Table, functions)
	for f := range features {
		features[f] = engine.NewTable(g.rows(), len(g.ItemNodes))
	}
	err := g.EachItem(func(worker, item int) {
		own := make([]engine.Table, functions)
		for f := range own {
			own[f] = g.itemRows(features[f], item)
		}
		fill(worker, item, own)
	})
	if err != nil {
		return nil, err
	}
	return g.route.(ratedRoute).sumByRater(features)
}

func (r *indirect[T]) sumByRater(features []engine.Table) ([][]float64, error) {
	r.load()
	width := len(r.ItemNodes)
	// All functions stand side by side in a row, so that one sum of rows gives them all.
	table := make([]T, len(features)*r.rows()*width)
	totals := make([][]float64, len(features))
	for f, feature := range features {
		totals[f] = make([]float64, len(r.Severities))
		for row := range r.rows() {
			dst := table[(row*len(features)+f)*width:][:width]
			r.kernels.Round(dst, feature.Row(row))
			r.filter(dst)
		}
	}
	means := make([]T, len(r.all)*len(features))
	functions := kernel.Sequence(len(features))
	err := r.job.Each(len(r.blocks)-1, func(worker, block int) {
		w := r.workers.Get(worker)
		sums := make([]T, len(features)*width)
		r.eachPosterior(w, block, func(person int) {
			for j, one := range r.of(person) {
				r.gather(w, one, w.gathered)
				r.kernels.Sum(sums, table, r.rowsOf(one))
				dst := means[(int(r.starts[person])+j)*len(features):][:len(features)]
				r.kernels.Dots(dst, sums, width, functions, w.gathered)
			}
		})
	})
	for i, one := range r.all {
		for f := range totals {
			totals[f][one.rater] += float64(means[i*len(features)+f])
		}
	}
	return totals, err
}

// RaterCross returns the complete-data information between the severities and the items' parameters: a row for each
// rater, and a column for each parameter as the scores number it. It is minus the derivative of the scores' posterior
// means in the severity.
func (g *Integrator) RaterCross(scores Scores) (engine.Table, error) {
	return g.route.(ratedRoute).raterCross(scores)
}

func (r *indirect[T]) raterCross(scores Scores) (engine.Table, error) {
	if err := r.job.Afford(8*float64(len(r.Severities))*float64(scores.FirstRater),
		"standard errors (see se=off)"); err != nil {
		return engine.Table{}, err
	}
	table, err := r.tabulateScores(scores)
	if err != nil {
		return engine.Table{}, err
	}
	r.load()
	cross := engine.NewTable(len(r.Severities), scores.FirstRater)
	w := r.workers.Get(0)
	raters := r.transfer.(*shifted[T])
	var v scoreVector[T]
	for block := 0; block+1 < len(r.blocks) && r.job.Err() == nil; block++ {
		r.eachPosterior(w, block, func(person int) {
			for _, one := range r.of(person) {
				t := &raters.taps[one.rater]
				clear(w.gathered)
				r.kernels.Combine(w.gathered, w.padded, shiftByOne, t.backward[:], t.first[:])
				v.parameters = v.parameters[:0]
				v.values = v.values[:0]
				for _, row := range r.rowsOf(one) {
					v.list(table.first[row], table.spans[row])
				}
				v.take(r.kernels, table.items, len(w.gathered), w.gathered)
				row := cross.Row(int(one.rater))
				for i, parameter := range v.parameters {
					row[parameter] -= float64(v.values[i])
				}
			}
		})
	}
	return cross, r.job.Err()
}
