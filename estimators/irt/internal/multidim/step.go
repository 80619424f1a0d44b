package multidim

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// needsDouble reports whether the tolerance is finer than float32 can meet.
func (f *Fit) needsDouble() bool { return f.Tolerance < 1e-4 }

// Evaluate is the E step.
func (f *Fit) Evaluate(x []float64) (objective float64, err error) {
	if f.needsDouble() {
		err = expect[float64](f, x)
	} else {
		err = expect[float32](f, x)
	}
	if err != nil {
		return 0, err
	}
	return f.expected.LogLikelihood + f.Table.ItemsLogPrior(x) + f.priorOffset + f.populationLogPrior(x), nil
}

func expect[T kernel.Float](f *Fit, x []float64) error {
	tables, err := tabulate[T](f, x)
	if err != nil {
		return err
	}
	// Sites that lag behind the parameters would make the step depend on the last one, which misleads its
	// acceleration. So they catch up with all but a small share of each move.
	const lag = 0.05
	accuracy := propagation.Accuracy{Absolute: lag * f.Tolerance / 2, Relative: lag, Corrections: f.corrections}
	f.grid = tables.Grid()
	f.expected, err = tables.Expect(f.job, f.sites, accuracy)
	return err
}

// Noise allows for rounding, for the M step following the corrected objective only to first order, and for priors that
// are being learnt.
func (f *Fit) Noise() float64 {
	// Each is a bound on what was seen, the first for each answer and the second as a share of the correction.
	rounding := 2e-8
	inexactness := 0.01
	if f.needsDouble() {
		rounding = 1e-12
	}
	noise := rounding*float64(f.data.Responses()) + math.Abs(f.priorShift) + f.groupPriorNoise()
	if f.corrections > 0 {
		noise += inexactness * f.correction
	}
	return noise
}

// Update is the M step.
func (f *Fit) Update(x, next []float64) error {
	counts, err := f.counts(x, f.grid, f.expected)
	if err != nil {
		return err
	}
	if err := f.Table.Weigh(x, counts); err != nil {
		return err
	}
	before := f.Table.ItemsLogPrior(x)
	f.Table.Learn(x, f.Cohort(x))
	f.priorShift = before - f.Table.ItemsLogPrior(x)
	f.priorOffset += f.priorShift

	copy(next, x)
	if err := f.Table.Maximise(next, counts); err != nil {
		return err
	}
	groups := f.populations(x)
	f.turnAxes(next, groups)
	f.maximisePopulations(x, groups)
	f.standardise(next, groups)
	if f.Exploratory {
		f.decorrelate(next, x, groups)
	}
	f.storePopulations(next, groups)
	return nil
}

// counts returns each item's nodes, probabilities and expected counts.
func (f *Fit) counts(x []float64, grid *propagation.Grid, e *propagation.Expectations) (parameter.Counts, error) {
	nodes := engine.NewTable(len(f.axes), grid.Points)
	p := engine.NewTable(f.layout.Rows(), grid.Points)
	const axesPerTask = 64
	err := f.job.Ranges(len(f.axes), axesPerTask, func(_, from, to int) {
		var c itemmodel.Curve
		for i := from; i < to; i++ {
			grid.Nodes(i, nodes.Row(i))
			for _, item := range f.axes[i].items {
				c = f.Table.Items[item].Curve(x, c.Parameters)
				c.Probabilities(nodes.Row(i), f.layout.Item(p, item))
			}
		}
	})
	return func(item int) ([]float64, engine.Table, engine.Table) {
		return nodes.Row(f.axisOf[item]), f.layout.Item(p, item), f.layout.Item(e.Counts, item)
	}, err
}

// Cohort describes the persons to the items' priors, as if each dimension of the core were a test of its own.
func (f *Fit) Cohort(x []float64) parameter.Cohort {
	tests := 0.0
	for _, size := range f.groupSizes {
		tests += size * float64(f.Order.Core)
	}
	return f.Table.Cohort(x, tests, f.typicalSD(x))
}

// typicalSD returns the root of the reference group's mean variance over the core.
func (f *Fit) typicalSD(x []float64) float64 {
	variance := 0.0
	for d := range f.Order.Core {
		variance += x[f.CovarianceRow(f.Reference, d, d)] / float64(f.Order.Core)
	}
	return math.Sqrt(variance)
}

// Confine keeps an extrapolated x valid.
func (f *Fit) Confine(x, plain []float64) {
	f.Table.Confine(x, plain)
	for _, a := range f.axes {
		if a.free {
			normalise(a.weights.Of(x))
		}
	}
	groups := f.populations(x)
	plainGroups := f.populations(plain)
	for g := range groups {
		confinePopulation(groups[g], plainGroups[g])
	}
	f.storePopulations(x, groups)
}

// Distance looks at the items, their slope on each dimension, and the populations' moments.
func (f *Fit) Distance(x, y []float64) float64 {
	distance := f.Table.Distance(x, y)
	for _, a := range f.axes {
		slope := math.Abs(f.Table.Items[a.items[0]].Slope(x))
		for row := a.weights.From; a.free && row < a.weights.To; row++ {
			distance = max(distance, slope*math.Abs(x[row]-y[row]))
		}
	}
	for row := f.firstMoment; row < len(x); row++ {
		distance = max(distance, math.Abs(x[row]-y[row]))
	}
	return distance
}

// fitSpacing is in SDs of the narrowest posterior, whose integral then has a relative error of 2e-5.
const fitSpacing = 1.3

// Revise refines the grid, restrains items that run away, and decides on the correction.
func (f *Fit) Revise(x []float64, distance float64) (changed bool, err error) {
	// From here on the parameters are close enough to show how large the approximation's error is.
	const near = 0.05
	f.resolution = f.grid.Refine(f.expected.Demand, fitSpacing)
	changed = f.resolution != f.grid.Resolution
	// An item on several dimensions can take one for itself, with a slope that creeps towards infinity (a
	// Heywood case). Overstating the SD has it restrained sooner.
	const wariness = 1.6
	sd := f.typicalSD(x)
	if slices.ContainsFunc(f.axes, func(a axis) bool { return a.free }) {
		sd *= wariness
	}
	if f.Table.RestrainRunaways(x, sd) {
		changed = true
	}
	if f.weighed || distance > near {
		return changed, nil
	}
	f.weighed = true
	err = f.weighCorrection(x)
	return changed || f.corrections > 0, err
}

// weighCorrection turns the correction on if the bias without it would matter.
func (f *Fit) weighCorrection(x []float64) error {
	tables, err := tabulate[float64](f, x)
	if err != nil {
		return err
	}
	f.corrections, f.correction = tables.Corrections(f.job)
	if f.needsDouble() {
		f.corrections = propagation.EnoughCorrections
	}
	return f.job.Err()
}
