// Package fitting estimates an item response model with one dimension by marginal maximum likelihood, with learnt
// priors where the data are thin.
//
// It works on a scale z of its own, on which the reference group, or the anchors' population, is about standard.
package fitting

import (
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/quadrature"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Problem says what is to be estimated.
type Problem struct {
	engine.Control
	Data  *response.Data
	Items []parameter.ItemSpec
	// FixedSlope is the value of the slopes that a model fixes.
	FixedSlope float64
	Prior      model.Prior
	// Reference is the group that sets the scale, unless anchors do.
	Reference int
	// Histogram estimates the shape of the population.
	Histogram bool
	// Starts is the number of starts, of which all but the first are seeded.
	Starts int
	Seed   uint64
	// Severities holds the severity of each anchored rater, and NaN for the others. It is nil if there are none.
	Severities []float64
	Drift      DriftRule
}

// Fit is a model while it is estimated, and afterwards. It is an [engine.Step].
type Fit struct {
	Problem
	Table      *parameter.Table
	Population *Population
	Raters     *Raters
	// Estimate has the values of the table's parameters, and then any histograms.
	Estimate engine.Estimate
	// Cohort is as of the last M step.
	Cohort parameter.Cohort
	// Displacements has an element for each item if there are anchors.
	Displacements []Displacement

	job        *work.Job
	integrator *quadrature.Integrator
	evaluators work.PerWorker[evaluator]
	// gridSlopes are the slopes when the grid was last checked, and latestSlopes those of the last step.
	gridSlopes, latestSlopes []float64
	// logPrior is as of the last E step. Learning the priors changes it; offset is the sum of those changes, which
	// the objective leaves out, and lastChange the size of the latest.
	logPrior, offset, lastChange float64
}

// evaluator is one worker's scratch space.
type evaluator struct {
	itemmodel.Evaluator
	curve itemmodel.Curve
}

// Run estimates the model.
func Run(job *work.Job, problem Problem) (*Fit, error) {
	f, err := bestStart(job, problem)
	if err != nil {
		return nil, err
	}
	stages := []func() error{f.orient, f.purify, f.freeShape, f.settle}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// newFit returns a fit whose estimate is the starting values.
func newFit(job *work.Job, problem Problem) (*Fit, error) {
	f := &Fit{Problem: problem, job: job}
	f.evaluators = work.NewPerWorker(job, func() *evaluator { return &evaluator{} })
	return f, job.Together(f.makeParameters, f.makeIntegrator)
}

func (f *Fit) makeParameters() error {
	f.Table, f.Estimate.X = parameter.NewTable(f.job, f.Items, f.FixedSlope, f.Prior)
	f.Table.Average()
	f.Population = newPopulation(&f.Problem, f.Table, &f.Estimate.X)
	f.Raters = newRaters(&f.Problem, f.Table, &f.Estimate.X)
	return nil
}

func (f *Fit) makeIntegrator() (err error) {
	categories := make([]int, len(f.Items))
	for item := range categories {
		categories[item] = f.Items[item].Steps + 1
	}
	f.integrator, err = quadrature.New(f.job, f.Data, categories, f.Control, parameter.IsThin(f.Items, f.Prior))
	return err
}

// runFrom runs EM from starting values that change has altered.
func runFrom(job *work.Job, problem Problem, change func(f *Fit, x []float64)) (*Fit, error) {
	f, err := newFit(job, problem)
	if err != nil {
		return nil, err
	}
	change(f, f.Estimate.X)
	f.Table.Orient(f.Estimate.X)
	return f, f.resume(f.Control)
}

// resume goes on with EM from the estimate.
func (f *Fit) resume(control engine.Control) (err error) {
	if _, err := f.checkGrid(f.Estimate.X, 0); err != nil {
		return err
	}
	f.offset = 0
	f.Estimate, err = engine.Resume(f.job, f, f.Estimate, control)
	f.Estimate.Objective -= f.offset
	return err
}

// bestStart keeps the highest maximum from the usual start, from seeded variations on it, and from the slopes'
// signs that the answers suggest.
func bestStart(job *work.Job, problem Problem) (*Fit, error) {
	best, err := runFrom(job, problem, func(*Fit, []float64) {})
	if err != nil {
		return nil, err
	}
	var changes []func(f *Fit, x []float64)
	if signs := best.betterSigns(); signs != nil {
		changes = append(changes, func(f *Fit, x []float64) { f.setSigns(x, signs) })
	}
	for attempt := 1; attempt < problem.Starts; attempt++ {
		changes = append(changes, func(f *Fit, x []float64) {
			for item, tally := range f.Data.Tallies {
				f.Table.Vary(x, item, rand.New(model.ItemSeed(f.Seed, attempt, tally)))
			}
		})
	}
	for _, change := range changes {
		other, err := runFrom(job, problem, change)
		if err != nil {
			return nil, err
		}
		if other.Estimate.Beats(best.Estimate) {
			best = other
		}
	}
	return best, nil
}

// settle makes the counts and the evidence those of the estimate. After convergence they already are.
func (f *Fit) settle() error {
	if f.Estimate.Termination.Converged() {
		return nil
	}
	return f.weighAt(f.Estimate.X)
}

func (f *Fit) weighAt(x []float64) error {
	if _, err := f.Evaluate(x); err != nil {
		return err
	}
	return f.weigh(x)
}

// LogLikelihood returns the marginal log-likelihood at x.
func (f *Fit) LogLikelihood(x []float64) (float64, error) {
	if err := f.tabulate(x, false); err != nil {
		return 0, err
	}
	return f.integrator.LogLikelihood()
}

// Predictive returns the estimate with each thin item as the curve that predicts a new answer.
func (f *Fit) Predictive() engine.Estimate {
	estimate := f.Estimate
	estimate.X = slices.Clone(estimate.X)
	f.Table.Attenuate(estimate.X)
	return estimate
}

// FreeParameters returns the number of parameters that were estimated.
func (f *Fit) FreeParameters() int {
	return f.Table.Free() + f.Population.shapeParameters() - f.Raters.constraints()
}
