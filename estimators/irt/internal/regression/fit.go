package regression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// The SDs of the prior on each coefficient, in population SDs.
const (
	// NoShrinkage changes no estimate that the data determine, and shows up those that they do not.
	NoShrinkage = 100
	// WeakShrinkage keeps a prediction sensible for a few persons who share a rare value and have all answers right.
	// It also keeps the residual SD away from 0.
	WeakShrinkage = 2.5
)

// Fit is a regression of one ability.
type Fit struct {
	problem
	weights   []float64
	x         []float64
	converged bool
	// covariance is that of x under the model, and derivatives are at x.
	covariance  engine.Symmetric
	derivatives *derivatives
}

// NewFit estimates a regression by marginal maximum likelihood. The population is a first guess at the abilities.
//
// The grid must contain every posterior and resolve the residual SD, neither of which is known beforehand. So the fit
// runs again on a wider or finer grid until it does.
func NewFit(
	job *work.Job, r *scoring.Responses, population scoring.Prior, design *Design, weights []float64, priorSD float64,
) (*Fit, error) {
	const (
		mostGrids = 12
		// Covariates seldom explain more than 84% of the variance. A residual SD under finestSD counts as none.
		usualSD, finestSD = 0.4, 0.025
		// An end of the grid may have this share of a posterior.
		mostAtEnd = 1e-5
	)
	f := &Fit{weights: weights, x: make([]float64, len(design.Terms)+1)}
	f.problem = problem{design: design, precision: 1 / (priorSD * priorSD), leastSD: usualSD}
	if priorSD < NoShrinkage {
		f.sdPrior = 1
	}
	span, err := r.Containing(job, slices.Repeat([]scoring.Prior{population}, r.Data.GroupCount()))
	if err != nil {
		return nil, err
	}
	span = scoring.Span{Low: span.Low - population.SD, High: span.High + population.SD}
	sharpness := r.Sharpest(population.SD)
	for grids := 1; ; grids++ {
		nodes, err := sharpness.Nodes(span, f.leastSD*population.SD)
		if err != nil {
			return nil, err
		}
		if err := f.maximiseOn(job, r, nodes, population); err != nil {
			return nil, err
		}
		before := span
		if floats.Max(f.derivatives.lowestWeight) > mostAtEnd {
			span.Low -= (before.High - before.Low) / 2
		}
		if floats.Max(f.derivatives.highestWeight) > mostAtEnd {
			span.High += (before.High - before.Low) / 2
		}
		tooCoarse := f.atLeastSD(f.x) && f.leastSD > finestSD
		if span == before && !tooCoarse {
			break
		}
		if grids == mostGrids {
			f.converged = false
			break
		}
		if tooCoarse {
			f.leastSD = max(f.leastSD/4, finestSD)
		}
	}
	return f, f.setCovariance(job)
}

func (f *Fit) maximiseOn(job *work.Job, r *scoring.Responses, nodes []float64, population scoring.Prior) (err error) {
	f.likelihoods = nil // to free its memory first
	f.likelihoods, err = NewLikelihoods(job, r, nodes, population)
	if err != nil {
		return err
	}
	f.converged, err = f.maximise(job, f.x, f.weights)
	if err != nil {
		return err
	}
	f.derivatives = f.newDerivatives()
	_, err = f.evaluate(job, f.x, f.weights, f.derivatives)
	return err
}

func (f *Fit) setCovariance(job *work.Job) (err error) {
	d := f.derivatives
	last := len(f.x) - 1
	f.covariance, err = f.information(job, d.meanInfo, d.crossInfo, f.sdInformation(f.x, d))
	if err != nil {
		return err
	}
	if f.atLeastSD(f.x) {
		f.covariance.Hold(last)
	}
	f.covariance.Invert()
	if f.atLeastSD(f.x) {
		*f.covariance.At(last, last) = 0
	}
	return nil
}

// Likelihoods returns the persons' likelihoods, on a grid that suits the fit.
func (f *Fit) Likelihoods() *Likelihoods { return f.likelihoods }

// Estimates returns the coefficients of the design's terms and then the residual SD, on the scale of θ.
func (f *Fit) Estimates() []float64 { return f.report(f.x) }

func (f *Fit) report(x []float64) []float64 {
	estimates := slices.Clone(x)
	estimates[len(x)-1] = math.Exp(x[len(x)-1])
	f.design.Unscale(estimates)
	floats.Scale(f.likelihoods.unit, estimates)
	estimates[0] += f.likelihoods.origin
	return estimates
}

// reportChange rewrites a small change in the parameters as one in the estimates.
func (f *Fit) reportChange(change []float64) {
	change[len(change)-1] *= math.Exp(f.x[len(f.x)-1])
	f.design.Unscale(change)
	floats.Scale(f.likelihoods.unit, change)
}

// Flags returns the warnings about each estimate.
func (f *Fit) Flags() []response.Flags {
	// A standard error of this many population SDs, between a low and a high value of a term, is the prior's doing:
	// the likelihood has no maximum, as when all of a group's answers are right. For the residual SD one is enough.
	const unbounded = 5
	last := len(f.x) - 1
	flags := slices.Repeat([]response.Flags{response.NotConverged.If(!f.converged)}, len(f.x))
	anyUnbounded := false
	for j := range last {
		flags[j] |= response.Unbounded.If(*f.covariance.At(j, j) > unbounded*unbounded)
		anyUnbounded = anyUnbounded || flags[j].Has(response.Unbounded)
	}
	// The fit's own intercept is that of the mean person. The one reported is of a person whose terms are all 0.
	variances := f.Variances()
	floats.Scale(1/(f.likelihoods.unit*f.likelihoods.unit), variances)
	flags[0] &^= response.Unbounded
	flags[0] |= response.Unbounded.If(anyUnbounded && variances[0] > unbounded*unbounded)
	for k, variance := range variances {
		flags[k] |= response.NotIdentified.If(math.IsNaN(variance) || k == last && variance > 1)
	}
	flags[last] |= response.Boundary.If(f.atLeastSD(f.x))
	return flags
}

// Variances implements [Estimator].
func (f *Fit) Variances() []float64 {
	// With T the linear map of reportChange, this is the diagonal of T·C·Tᵀ.
	n := len(f.x)
	mapped := make([][]float64, n)
	for j := range mapped {
		mapped[j] = f.covarianceRow(j)
		f.reportChange(mapped[j])
	}
	variances := make([]float64, n)
	column := make([]float64, n)
	for k := range variances {
		for j := range column {
			column[j] = mapped[j][k]
		}
		f.reportChange(column)
		variances[k] = column[k]
	}
	return variances
}

func (f *Fit) covarianceRow(j int) []float64 {
	row := make([]float64, len(f.x))
	for k := range row {
		row[k] = *f.covariance.At(j, k)
	}
	return row
}

// Influences implements [Estimator].
func (f *Fit) Influences() func(person int, dst []float64) {
	n := len(f.x)
	rows := engine.NewTable(n, n)
	for j := range n {
		copy(rows.Row(j), f.covarianceRow(j))
		f.reportChange(rows.Row(j))
	}
	score := make([]float64, n)
	padded := make([]float64, rows.Width)
	all := kernel.Sequence(n)
	return func(person int, dst []float64) {
		f.design.Row(score, person)
		floats.Scale(f.derivatives.meanScore[person], score)
		score[n-1] = f.derivatives.sdScore[person]
		clear(padded)
		kernel.Double.Combine(padded, rows.Values, rows.Width, all, score)
		copy(dst, padded)
	}
}

// Refit implements [Estimator].
func (f *Fit) Refit(job *work.Job, weights []float64) (estimates []float64, converged bool, err error) {
	x := slices.Clone(f.x)
	converged, err = f.maximise(job, x, weights)
	return f.report(x), converged, err
}
