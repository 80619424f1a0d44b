package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// freeShape turns the normal populations into histograms on the present grid, and fits those.
func (f *fit) freeShape(e engine.Estimate) (_ engine.Estimate, err error) {
	groups, weights := f.groups(e.X), make([]float64, len(f.nodes))
	f.form = histogram{f.nodes}
	e.X = slices.Concat(e.X[:f.itemParameters()], make([]float64, len(groups)*len(f.nodes)))
	for g, group := range groups {
		group.weigh(f.nodes, weights)
		engine.ToRoots(f.group(e.X, g), weights)
		if f.Prior != model.None {
			f.groupPriors[g] = groupPrior{histogramPersons, group}
		}
	}
	// The likelihood is so flat along the scale of a histogram that short steps still go far.
	control := f.OrDefault()
	control.Tolerance /= 20
	for revived := true; revived; {
		if e, err = f.layout.Resume(f.job, f, e, control); err != nil || !e.Converged || f.Prior != model.None {
			return e, err
		}
		counts, err := f.expect(e.X)
		if revived = false; err != nil {
			return e, err
		}
		for g := range groups {
			revived = engine.Revive(f.group(e.X, g), counts.Row(g)) || revived
		}
	}
	return e, nil
}
