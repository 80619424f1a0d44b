// Package multiregression regresses several correlated abilities on covariates, with the items' parameters fixed.
//
// The model is z = Bᵀ·x + e with e ~ N(0, Σ), where z is the abilities in the units of the model's population. If a
// person's posterior has the mean m and the covariance V, the gradient of their log-likelihood by their prior mean μ is
// g = Σ⁻¹·(m − μ), its information is W = Σ⁻¹ − Σ⁻¹·V·Σ⁻¹, and its gradient by Σ is (g·gᵀ − W)/2.
package multiregression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/irt/internal/regression"
	"github.com/psyql/psyql/estimators/work"
)

// Problem says what is to be estimated.
type Problem struct {
	Layout *propagation.Layout
	Axes   []propagation.Axis
	Curves propagation.Curves
	// Population sets the zero and the unit of each dimension, and is where the fit starts.
	Population propagation.Normal
	// Regressed lists dimensions of the core. The others keep their distribution, and are uncorrelated with these.
	Regressed []int
	Design    *regression.Design
	// PriorSD is that of each coefficient's normal prior.
	PriorSD float64
}

// Fit is a regression being estimated, as an [engine.Step], and then the estimate. Its parameters are the
// coefficients of each regressed dimension in turn, and then the lower triangle of Σ.
type Fit struct {
	Problem
	job     *work.Job
	weights []float64
	persons float64
	// gramInverse is (Xᵀ·weights·X)⁻¹.
	gramInverse *mat.SymDense

	sites       *propagation.Sites
	resolution  propagation.Resolution
	corrections int
	// noise is how far the objective can fall on a sound step.
	noise float64

	estimate engine.Estimate
	latest   derivatives
	// covariance is that of the parameters, once [Fit.Invert] has run.
	covariance engine.Symmetric
}

// control asks for a tenth of the usual tolerance, since a replicate's variance is of differences between fits.
var control = engine.Control{Tolerance: 1e-4, MaxIterations: 500}

// NewFit estimates a regression by marginal maximum likelihood. A person with the weight 0 is not used.
func NewFit(job *work.Job, problem Problem, weights []float64) (*Fit, error) {
	f := &Fit{Problem: problem, sites: problem.Layout.NewSites(), resolution: propagation.Coarsest}
	n := len(f.Regressed)
	size := 8 * float64(len(weights)) * float64(len(f.Population.Mean)+n*(n+5)/2)
	if err := job.Hold(size, "the persons' derivatives"); err != nil {
		return nil, err
	}
	f.estimate.X = make([]float64, f.coefficients()+n*(n+1)/2)
	f.storeResidual(f.estimate.X, covariance.Correlations(covariance.New(n, func(j, k int) float64 {
		return f.Population.Covariance(f.Regressed[j], f.Regressed[k])
	})))
	tables, err := propagation.Resolve(job, f.Layout, f.model(f.estimate.X), f.Curves)
	if err != nil {
		return nil, err
	}
	f.resolution = tables.Grid().Resolution
	// The step follows the corrected objective only to first order.
	const inexactness = 0.01
	var correction float64
	f.corrections, correction = tables.Corrections(job)
	f.noise = inexactness*correction*float64(min(f.corrections, 1)) + 1e-9*float64(f.Layout.Data.Responses())
	return f, f.maximise(job, weights)
}

func (f *Fit) maximise(job *work.Job, weights []float64) error {
	f.job = job
	f.weights = weights
	f.persons = floats.Sum(weights)
	f.latest = f.newDerivatives()
	gram, err := f.Design.Gram(job, weights)
	if err != nil {
		return err
	}
	// A replicate may give no weight to all who have some value.
	for j := range gram.N {
		*gram.At(j, j) += f.precision()
	}
	f.gramInverse, _ = covariance.Inverse(covariance.Dense(gram))
	f.estimate, err = engine.Iterate(job, f, f.estimate.X, control)
	return err
}

// Refit implements [regression.Estimator].
func (f *Fit) Refit(job *work.Job, weights []float64) (estimates []float64, converged bool, err error) {
	other := *f
	other.sites = f.sites.Clone()
	err = other.maximise(job, weights)
	return other.Estimates(), other.estimate.Termination.Converged(), err
}

func (f *Fit) terms() int         { return len(f.Design.Terms) }
func (f *Fit) coefficients() int  { return f.terms() * len(f.Regressed) }
func (f *Fit) precision() float64 { return 1 / (f.PriorSD * f.PriorSD) }

// unit returns that of the j-th regressed dimension.
func (f *Fit) unit(j int) float64 {
	return math.Sqrt(f.Population.Covariance(f.Regressed[j], f.Regressed[j]))
}

// slopes returns Bᵀ, in the memory of x.
func (f *Fit) slopes(x []float64) *mat.Dense {
	return mat.NewDense(len(f.Regressed), f.terms(), x[:f.coefficients()])
}

// residual returns Σ.
func (f *Fit) residual(x []float64) *mat.SymDense {
	return covariance.New(len(f.Regressed), func(j, k int) float64 {
		return x[f.coefficients()+covariance.Position(j, k)]
	})
}

func (f *Fit) storeResidual(x []float64, sigma *mat.SymDense) {
	for j := range f.Regressed {
		for k := range j + 1 {
			x[f.coefficients()+covariance.Position(j, k)] = sigma.At(j, k)
		}
	}
}

// model returns every person's prior at x, on the scale of θ.
func (f *Fit) model(x []float64) propagation.Model {
	prior := f.Population.Clone()
	sigma := f.residual(x)
	column := f.Design.NewColumn()
	dimensions := len(prior.Mean)
	means := make([][]float64, len(column))
	all := slices.Repeat(prior.Mean, len(column))
	for person := range means {
		means[person] = all[person*dimensions:][:dimensions]
	}
	for j, d := range f.Regressed {
		for k, e := range f.Regressed[:j+1] {
			*prior.Core.At(d, e) = sigma.At(j, k) * f.unit(j) * f.unit(k)
		}
		f.Design.Predict(column, f.slopes(x).RawRowView(j))
		unit := f.unit(j)
		for person, z := range column {
			means[person][d] += unit * z
		}
		prior.Mean[d] += unit * x[j*f.terms()]
	}
	groups := slices.Repeat([]propagation.Normal{prior}, f.Layout.Data.GroupCount())
	return propagation.Model{Axes: f.Axes, Groups: groups, Means: means}
}

// Evaluate finds every person's derivatives.
func (f *Fit) Evaluate(x []float64) (objective float64, err error) {
	// The sites catch up with all but this share of each move, or they would mislead the acceleration.
	const lag = 0.02
	accuracy := propagation.Accuracy{Absolute: lag * control.Tolerance, Relative: lag, Corrections: f.corrections}
	loglik, err := f.differentiate(x, accuracy, &f.latest)
	coefficients := x[:f.coefficients()]
	return loglik - f.precision()*floats.Dot(coefficients, coefficients)/2, err
}

// Update takes a step of Fisher scoring as if every person were measured as well as the best, with the information
// M⁻¹ on their mean. So it cannot overshoot, and unlike EM it is not slowed by high correlations.
func (f *Fit) Update(x, next []float64) error {
	// A dimension on which the answers say less than this counts as having this much.
	const leastPrecision = 1e-3
	m := f.residual(x)
	for j, d := range f.Regressed {
		m.SetSym(j, j, m.At(j, j)+1/max(f.latest.bestPrecision[d]*f.unit(j)*f.unit(j), leastPrecision))
	}
	gradient := f.gradient(x, &f.latest)
	var step mat.Dense
	step.Product(m, f.slopes(gradient), f.gramInverse)
	// No coefficient moves by more than a population SD at a time.
	step.Scale(1/max(1, floats.Norm(step.RawMatrix().Data, math.Inf(1))), &step)
	f.slopes(next).Add(f.slopes(x), &step)

	// The gradient by an element off the diagonal is twice that by each of its two places.
	bySigma := f.residual(gradient)
	for j := range f.Regressed {
		bySigma.SetSym(j, j, 2*bySigma.At(j, j))
	}
	sigma := covariance.Sandwich(m, bySigma)
	sigma.ScaleSym(1/f.persons, sigma)
	sigma.AddSym(sigma, f.residual(x))
	f.storeResidual(next, covariance.Confine(sigma, f.residual(x)))
	return nil
}

// Noise allows for rounding and for the correction.
func (f *Fit) Noise() float64 { return f.noise }

// Confine keeps an extrapolated x near the plain step.
func (f *Fit) Confine(x, plain []float64) {
	for i, coefficient := range plain[:f.coefficients()] {
		x[i] = min(max(x[i], coefficient-1), coefficient+1)
	}
	f.storeResidual(x, covariance.Confine(f.residual(x), f.residual(plain)))
}

// Distance looks at every parameter.
func (f *Fit) Distance(x, y []float64) float64 { return floats.Distance(x, y, math.Inf(1)) }

// Revise keeps the grid wide and fine enough.
func (f *Fit) Revise([]float64, float64) (changed bool, _ error) {
	const spacing = 1.2
	grid := f.latest.grid
	f.resolution = grid.Widen(f.latest.demand, grid.Refine(f.latest.demand, spacing))
	return f.resolution != grid.Resolution, nil
}

// Estimates returns, for each regressed dimension, the coefficients of the design's terms and then the residual SD.
func (f *Fit) Estimates() []float64 {
	x := f.estimate.X
	estimates := make([]float64, (f.terms()+1)*len(f.Regressed))
	f.reportChange(estimates, x)
	for j, d := range f.Regressed {
		own := estimates[j*(f.terms()+1):]
		own[0] += f.Population.Mean[d]
		own[f.terms()] = f.unit(j) * math.Sqrt(x[f.varianceIndex(j)])
	}
	return estimates
}

func (f *Fit) varianceIndex(j int) int { return f.coefficients() + covariance.Position(j, j) }

// reportChange sets dst to the change in the estimates that a small change in the parameters makes.
func (f *Fit) reportChange(dst, change []float64) {
	for j := range f.Regressed {
		own := dst[j*(f.terms()+1):][:f.terms()+1]
		variance := f.varianceIndex(j)
		copy(own, change[j*f.terms():][:f.terms()])
		f.Design.Unscale(own)
		own[f.terms()] = change[variance] / (2 * math.Sqrt(f.estimate.X[variance]))
		floats.Scale(f.unit(j), own)
	}
}
