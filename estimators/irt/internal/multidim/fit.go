package multidim

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Fit is a model being estimated by EM, as an [engine.Step], and then the estimate.
type Fit struct {
	Spec
	// Table has the items' parameters, the axes' weights, and the populations' moments, in that order.
	Table         *parameter.Table
	Estimate      engine.Estimate
	LogLikelihood float64
	// Displacements has an element for each item if there are anchors.
	Displacements []fitting.Displacement

	job    *work.Job
	data   *response.Data
	layout *propagation.Layout
	sites  *propagation.Sites

	axes        []axis
	axisOf      []int
	scales      []scale
	firstMoment int // the first row of the populations
	// groupSizes is the weighted number of persons who answered.
	groupSizes []float64

	resolution propagation.Resolution
	// corrections is the number of sweeps in which the E step takes away the leading error of its approximation.
	// Weighed says that the fit has decided on it, and correction is the size of that error in the log-likelihood.
	corrections int
	weighed     bool
	correction  float64

	// The latest E step.
	grid     *propagation.Grid
	expected *propagation.Expectations
	// priorOffset keeps the objective continuous while the items' priors are learnt, and priorShift is its last change.
	priorOffset, priorShift float64
}

// Estimate fits the model from each of the spec's starts, and keeps the highest maximum.
func Estimate(job *work.Job, data *response.Data, spec Spec) (best *Fit, err error) {
	for attempt := range max(1, spec.Starts) {
		f, x, err := newFit(job, data, spec)
		if err != nil {
			return nil, err
		}
		if attempt > 0 {
			f.vary(x, attempt)
		}
		f.Table.Orient(x)
		f.Estimate, err = engine.Iterate(job, f, x, f.Control)
		if err != nil {
			return nil, err
		}
		f.Estimate.Objective -= f.priorOffset
		if best == nil || f.Estimate.Beats(best.Estimate) {
			best = f
		}
	}
	if err := best.purify(); err != nil {
		return nil, err
	}
	return best, best.conclude()
}

// purify looks for anchors that have drifted, one dimension at a time, so that each keeps most of its own.
func (f *Fit) purify() error {
	if !f.anchored() {
		return nil
	}
	f.Displacements = fitting.NewDisplacements(len(f.Items))
	anchoring := fitting.Anchoring{
		Items: f.Items, Table: f.Table, Drift: f.Drift, Displacements: f.Displacements,
		Resume: func() (err error) {
			f.Estimate, err = engine.Resume(f.job, f, f.Estimate, f.Control)
			return err
		},
		Settle: func() ([]float64, parameter.Cohort, error) {
			err := f.settle()
			return f.Estimate.X, f.Cohort(f.Estimate.X), err
		},
	}
	for d := range f.Order.Core {
		if err := anchoring.Purify(func(item int) bool { return f.Measures[item][0] == d }); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fit) anchored() bool {
	return slices.ContainsFunc(f.scales, func(s scale) bool { return s.anchored })
}

// settle makes the expectations and the items' evidence those of the estimate. After convergence they already are.
func (f *Fit) settle() error {
	if f.Estimate.Termination.Converged() {
		return nil
	}
	return f.reweigh()
}

func (f *Fit) reweigh() error {
	x := f.Estimate.X
	if _, err := f.Evaluate(x); err != nil {
		return err
	}
	counts, err := f.counts(x, f.grid, f.expected)
	if err != nil {
		return err
	}
	return f.Table.Weigh(x, counts)
}

// vary moves the items and their axes at random, for another start.
func (f *Fit) vary(x []float64, attempt int) {
	const weightSD = 0.4
	for item := range f.Items {
		random := rand.New(model.ItemSeed(f.Seed, attempt, f.data.Tallies[item]))
		f.Table.Vary(x, item, random)
		if a := f.axes[f.axisOf[item]]; a.free {
			for row := a.weights.From; row < a.weights.To; row++ {
				x[row] += weightSD * random.NormFloat64()
			}
			normalise(a.weights.Of(x))
		}
	}
}

func (f *Fit) conclude() error {
	if err := f.settle(); err != nil {
		return err
	}
	tables, err := tabulate[float64](f, f.Estimate.X)
	if err != nil {
		return err
	}
	f.LogLikelihood, err = tables.LogLikelihood(f.job, f.sites)
	return err
}

func tabulate[T kernel.Float](f *Fit, x []float64) (*propagation.Tables[T], error) {
	m := f.model(x)
	return propagation.Tabulate[T](f.job, f.layout, m, propagation.NewGrid(m, f.resolution), f.curves(x))
}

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
