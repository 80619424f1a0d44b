package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/work"
)

// Domain is the set of parameter vectors in which an iteration moves.
type Domain interface {
	// Confine moves an extrapolated x back among the valid parameters. Plain is
	// the result of the plain step, which x would replace.
	Confine(x, plain []float64)
	// Distance returns the largest difference in a well-determined parameter.
	Distance(x, y []float64) float64
	// Revise lets the model change its points or priors, given the latest
	// estimate and about how far it is from the optimum. It reports a change.
	Revise(x []float64, distance float64) (changed bool, err error)
}

// Step is one step of a fixed-point iteration that raises an objective, such as EM.
type Step interface {
	Domain
	// Evaluate returns the objective at x. For EM it is the E step.
	Evaluate(x []float64) (objective float64, err error)
	// Update sets next to the plain step from x, which Evaluate has just seen. For EM it is the M step.
	Update(x, next []float64) error
	// Noise returns how far the objective can fall, through rounding or
	// approximation, on a step that is sound. With +Inf no step is undone.
	Noise() float64
}

// Estimate is where an iteration stopped, and why.
type Estimate struct {
	X []float64
	// Objective is the one at the last evaluation, just short of X.
	Objective   float64
	Iterations  int
	Termination Termination
}

// leastAdvantage is more than rounding and the stopping rule can put between two runs to the same maximum.
const leastAdvantage = 0.01

// Beats reports whether e is a higher maximum than other.
func (e Estimate) Beats(other Estimate) bool { return e.Objective > other.Objective+leastAdvantage }

// Iterate runs a step to its fixed point, with Anderson acceleration. An
// extrapolation that lowers the objective is undone.
func Iterate(job *work.Job, step Step, start []float64, control Control) (Estimate, error) {
	control = control.OrDefault()
	it := iteration{
		step:     step,
		estimate: Estimate{X: slices.Clone(start), Objective: math.Inf(-1)},
		trial:    slices.Clone(start),
		previous: make([]float64, len(start)),
		history:  newAnderson(len(start)),
		rule:     stoppingRule{tolerance: control.Tolerance},
	}
	for it.estimate.Termination == "" {
		if it.estimate.Iterations >= control.MaxIterations {
			it.estimate.Termination = IterationLimit
			break
		}
		if err := job.Err(); err != nil {
			return it.estimate, err
		}
		it.estimate.Iterations++
		job.Report("fitting", it.estimate.Iterations, 0)
		if err := it.advance(); err != nil {
			return it.estimate, err
		}
	}
	return it.estimate, nil
}

// Resume goes on from an earlier estimate, within the same limit on iterations.
func Resume(job *work.Job, step Step, earlier Estimate, control Control) (Estimate, error) {
	control = control.OrDefault()
	control.MaxIterations -= earlier.Iterations
	if control.MaxIterations <= 0 {
		earlier.Termination = IterationLimit
		return earlier, nil
	}
	estimate, err := Iterate(job, step, earlier.X, control)
	estimate.Iterations += earlier.Iterations
	return estimate, err
}

// iteration is the state of [Iterate].
type iteration struct {
	step Step
	// estimate.X is the result of the last plain step, which is always sound.
	estimate Estimate
	// trial is the next point to evaluate, and previous the last one.
	trial, previous []float64
	extrapolated    bool // whether trial differs from estimate.X
	history         *anderson
	rule            stoppingRule
}

// advance evaluates the trial point, and chooses the next.
func (it *iteration) advance() error {
	objective, err := it.step.Evaluate(it.trial)
	if err != nil {
		return err
	}
	gain := objective - it.estimate.Objective
	sound := gain >= -it.step.Noise() // false for NaN too
	if it.extrapolated && !sound {
		it.history.restart()
		it.dropExtrapolation()
		return nil
	}
	plain := it.estimate.X
	copy(it.previous, plain)
	if err := it.step.Update(it.trial, plain); err != nil {
		return err
	}
	if floats.HasNaN(plain) {
		copy(plain, it.previous)
		it.recover()
		return nil
	}
	it.estimate.Objective = objective
	copy(it.previous, it.trial)
	var stretches []float64
	if s, ok := it.step.(stretcher); ok {
		stretches = s.stretches()
	}
	it.extrapolated = it.history.extrapolate(it.trial, plain, stretches)
	if it.extrapolated {
		it.step.Confine(it.trial, plain)
	}
	residual := it.step.Distance(it.previous, plain)
	distance := max(it.step.Distance(it.previous, it.trial), residual)
	it.estimate.Termination = it.rule.judge(progress{
		residual: residual,
		distance: distance,
		gain:     gain - it.step.Noise(),
	})

	changed, err := it.step.Revise(plain, distance)
	if changed {
		it.startAfresh()
	}
	return err
}

// recover follows a step that gave no numbers. If that was the plain step, there is no other to try.
func (it *iteration) recover() {
	if !it.extrapolated {
		it.estimate.Termination = Breakdown
	}
	it.history.restart()
	it.dropExtrapolation()
}

func (it *iteration) dropExtrapolation() {
	copy(it.trial, it.estimate.X)
	it.extrapolated = false
}

// startAfresh follows a change of the model, after which earlier steps and objectives say nothing.
func (it *iteration) startAfresh() {
	it.history.forget()
	it.dropExtrapolation()
	it.estimate.Objective = math.Inf(-1)
	it.estimate.Termination = ""
	it.rule.quietSteps = 0
}
