// Package assess predicts answers, chooses items and simulates persons, for a model of either family.
package assess

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// features holds some functions of the latent points for each of a list of
// items. Predictions and selection rules are made of their posterior means.
type features struct {
	*model.Matched
	items   []int
	perItem int
	tables  []engine.Table // by block
	first   []int          // each item's first row in its block's table
}

// newFeatures has fill set perItem rows from each item's probabilities.
func newFeatures(job *work.Job, matched *model.Matched, items []int, perItem int, fill func(probabilities, rows engine.Table)) (*features, error) {
	f := &features{Matched: matched, items: items, perItem: perItem, first: make([]int, len(items))}
	catalog, rows := matched.Model.Catalog(), make([]int, len(matched.Blocks))
	for i, item := range items {
		f.first[i] = rows[catalog.Block[item]]
		rows[catalog.Block[item]] += perItem
	}
	for b, block := range matched.Blocks {
		if err := job.Hold(8*float64(rows[b])*float64(block.LogP.Width), "the items' tables"); err != nil {
			return nil, err
		}
		f.tables = append(f.tables, engine.NewTable(rows[b], block.LogP.Points))
	}
	return f, job.Ranges(len(items), 2048, func(_, from, to int) {
		var p engine.Table
		for i := from; i < to && job.Err() == nil; i++ {
			b, categories := catalog.Block[items[i]], catalog.Categories[items[i]]
			if p.Points != f.tables[b].Points || p.Len() != categories {
				p = engine.NewTable(categories, f.tables[b].Points)
			}
			matched.Blocks[b].Space.Probabilities(items[i], p)
			fill(p, f.tables[b].Rows(f.first[i], perItem))
		}
	})
}

// view is the features as one person sees them. It works out a block's
// posterior when first asked, and is for one goroutine.
type view struct {
	*features
	holder     []int // by block: 1 + the person whose posterior is held
	posteriors [][]float64
	modes      []int
	means      []float64
	rows       []uint32
}

func (f *features) view() *view {
	n := len(f.tables)
	return &view{f, make([]int, n), make([][]float64, n), make([]int, n), make([]float64, f.perItem), kernel.Sequence(f.perItem)}
}

// of returns the posterior means of the i-th item's features, those features,
// and the person's most probable point.
func (v *view) of(person, i int) (means []float64, rows engine.Table, mode int) {
	b := v.Model.Catalog().Block[v.items[i]]
	if block := v.Blocks[b]; v.holder[b] != person+1 {
		if v.posteriors[b] == nil {
			v.posteriors[b] = make([]float64, block.LogP.Width)
		}
		own, answered := slices.BinarySearch(block.Person, person)
		if !answered {
			own = -1
		}
		block.Layout.Posterior(block.LogP, v.Data.GroupOf(person), own, v.posteriors[b])
		v.holder[b], v.modes[b] = person+1, floats.MaxIdx(v.posteriors[b])
	}
	rows = v.tables[b].Rows(v.first[i], v.perItem)
	kernel.Double.Dots(v.means, rows.Values, rows.Width, v.rows, v.posteriors[b])
	return v.means, rows, v.modes[b]
}
