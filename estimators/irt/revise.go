package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
)

func (f *fit) Revise(x []float64, distance float64) (changed bool, err error) {
	if f.Prior != model.None {
		changed = f.restrainRunaways(x)
	}
	if f.form != (normal{}) {
		return changed, nil
	}
	changed = f.restrainGroups(x, nil) || changed
	regridded, err := f.checkGrid(x, distance)
	return changed || regridded, err
}

// restrainRunaways gives the weak prior, for good, to items that are heading
// for a step function.
func (f *fit) restrainRunaways(x []float64) (changed bool) {
	const runawaySlope, looseSlope, runawayIntercept = 8, 4, 30
	sd := float64(f.form.distribution(f.group(x, f.reference)).SD)
	for item := range f.items {
		u := &f.items[item]
		if u.weakPrior || u.free() == 0 {
			continue
		}
		c := u.curve(x)
		slope := math.Abs(c.slope()) * sd
		steep := u.first == 0 && (slope > runawaySlope || slope > looseSlope && u.slopeFirmness < 4*sd*sd)
		if steep || floats.Norm(c.intercepts(), math.Inf(1)) > runawayIntercept {
			u.weakPrior, changed = true, true
		}
	}
	return changed
}

// checkGrid lays a new grid if the populations have left this one, or if the
// slopes have moved since the last look and need a finer one.
func (f *fit) checkGrid(x []float64, distance float64) (changed bool, err error) {
	groups := f.groups(x)
	needed, sd := covering(groups, gridReach-0.75)
	covered := f.nodes != nil && f.nodes[0] <= needed.low && needed.high <= f.nodes[len(f.nodes)-1]
	slopes := []float64{1 / sd}
	for item := range f.items {
		slopes = append(slopes, f.items[item].curve(x).slope())
	}
	const settled, moved = 0.5, 0.05
	if covered && (distance > settled || floats.Distance(slopes, f.gridSlopes, 2) < moved*floats.Norm(slopes, 2)) {
		return false, nil
	}
	f.gridSlopes = slopes
	finest, err := finestSD(f.job, f.layout, func(item int) curve { return f.items[item].curve(x) }, floats.Norm(slopes[1:], math.Inf(1)), groups)
	if err != nil || covered && f.nodes[1]-f.nodes[0] <= mostSpacing*finest {
		return false, err
	}
	// With room to spare, since each change of grid restarts the acceleration.
	span, _ := covering(groups, gridReach)
	count, err := span.count(f.job, f.layout, 0.9*mostSpacing*finest)
	if err == nil {
		f.nodes = span.nodes(count)
	}
	return true, err
}
