package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Model is what EM needs of a model whose parameters are the vector x.
type Model interface {
	// Points returns the number of latent points.
	Points() int
	// Fill sets the log-probabilities at x and returns the log-prior.
	Fill(x []float64, logP Table) (logPrior float64, err error)
	// Maximise is the M step from x, which Fill has just seen, into next.
	Maximise(x []float64, counts Table, next []float64) error
	// Confine moves an extrapolated x back among the valid parameters. Plain is
	// the M step's result that x would replace.
	Confine(x, plain []float64)
	// Distance returns the largest difference in a well-determined parameter.
	Distance(x, y []float64) float64
	// Revise lets the model change its points or priors, given the latest
	// estimate and about how far it is from the optimum. It reports a change.
	Revise(x []float64, distance float64) (changed bool, err error)
}

// Control says when EM stops.
type Control struct {
	// Tolerance is the distance from the optimum that is allowed.
	Tolerance float64
	// MaxIterations limits the number of E steps.
	MaxIterations int
}

// The defaults of [Control].
const (
	DefaultTolerance     = 1e-3
	DefaultMaxIterations = 5000
)

// OrDefault fills in the fields that are zero.
func (c Control) OrDefault() Control {
	return Control{cmp.Or(c.Tolerance, DefaultTolerance), cmp.Or(c.MaxIterations, DefaultMaxIterations)}
}

// Estimate is where EM stopped, and why.
type Estimate struct {
	X []float64
	// Objective is the log-posterior at the last E step, just short of X.
	Objective  float64
	Iterations int
	Converged  bool
}

// EM maximises the model's marginal posterior from start, with Anderson acceleration.
func (l *Layout) EM(job *work.Job, model Model, start []float64, control Control) (Estimate, error) {
	control = control.OrDefault()
	// Rounding in float32 moves the objective by less than this for each response.
	step, noise := stepper[float32](job, l), 1e-8
	if control.Tolerance < 1e-4 {
		step, noise = stepper[float64](job, l), 1e-14
	}
	noise *= float64(l.Data.Responses())

	var (
		e            = Estimate{Objective: math.Inf(-1)}
		x, plain     = slices.Clone(start), slices.Clone(start)
		history      = newAnderson(len(x))
		extrapolated bool
		calm         calmSteps
		logP, counts Table
	)
	for e.Iterations < control.MaxIterations && !e.Converged {
		if logP.Points != model.Points() {
			if err := l.AffordCounts(job, model.Points(), 3, 4); err != nil {
				return e, err
			}
			logP, counts = NewTable(l.Rows(), model.Points()), NewTable(l.Rows(), model.Points())
		}
		e.Iterations++
		job.Report("fitting", e.Iterations, 0)
		logPrior, err := model.Fill(x, logP)
		if err != nil {
			return e, err
		}
		loglik, err := step(logP, counts)
		if err != nil {
			return e, err
		}
		gain := loglik + logPrior - e.Objective
		if extrapolated && !(gain >= -noise) {
			history.restart()
			copy(x, plain)
			extrapolated = false
			continue
		}
		e.Objective = loglik + logPrior
		if err := model.Maximise(x, counts, plain); err != nil {
			return e, err
		}
		before := slices.Clone(x)
		if extrapolated = history.extrapolate(x, plain); extrapolated {
			model.Confine(x, plain)
		}
		residual := model.Distance(before, plain)
		distance := max(model.Distance(before, x), residual)
		e.Converged = calm.settled(distance, residual, gain-noise, control.Tolerance)
		changed, err := model.Revise(plain, distance)
		if err != nil {
			return e, err
		}
		if changed {
			history.forget()
			copy(x, plain)
			e.Objective, e.Converged, extrapolated, calm = math.Inf(-1), false, false, 0
		}
	}
	e.X = plain
	return e, nil
}

// calmSteps counts the steps in a row that moved and gained next to nothing.
type calmSteps int

// settled is the stopping rule. The extrapolated step estimates the way still
// to go, but is short on a plateau too. There EM's own step, the residual,
// does not vanish; if it will not after many tries, it is rounding error.
func (c *calmSteps) settled(distance, residual, gain, tolerance float64) bool {
	if *c++; distance > tolerance/4 || gain > 10*tolerance {
		*c = 0
	}
	return *c >= 2 && residual < tolerance/150 || *c >= 12
}

// Resume goes on from an earlier estimate, within the same limit on iterations.
func (l *Layout) Resume(job *work.Job, model Model, earlier Estimate, control Control) (Estimate, error) {
	control = control.OrDefault()
	if control.MaxIterations -= earlier.Iterations; control.MaxIterations <= 0 {
		earlier.Converged = false
		return earlier, nil
	}
	estimate, err := l.EM(job, model, earlier.X, control)
	estimate.Iterations += earlier.Iterations
	return estimate, err
}

// stepper returns an E step that keeps its memory while the points stay the same.
func stepper[T kernel.Float](job *work.Job, l *Layout) func(logP, counts Table) (float64, error) {
	var (
		p     *pass[T]
		width int
	)
	return func(logP, counts Table) (float64, error) {
		if width != logP.Width {
			p, width = newPass[T](job, l, logP.Width), logP.Width
		}
		return p.expect(logP, counts)
	}
}

// Beats reports whether e is a higher maximum than other, by more than rounding
// and the stopping rule could explain.
func (e Estimate) Beats(other Estimate) bool { return e.Objective > other.Objective+0.01 }
