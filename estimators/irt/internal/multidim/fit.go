package multidim

import (
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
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
