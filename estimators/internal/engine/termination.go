package engine

import "cmp"

// Control says when an iteration stops.
type Control struct {
	// Tolerance is the distance from the optimum that is allowed.
	Tolerance float64
	// MaxIterations limits the number of evaluations, which for EM are E steps.
	MaxIterations int
}

// The defaults of [Control].
const (
	DefaultTolerance     = 1e-3
	DefaultMaxIterations = 5000
)

// OrDefault fills in the fields that are zero.
func (c Control) OrDefault() Control {
	return Control{
		Tolerance:     cmp.Or(c.Tolerance, DefaultTolerance),
		MaxIterations: cmp.Or(c.MaxIterations, DefaultMaxIterations),
	}
}

// Termination says why an iteration stopped. The zero value says that it has not.
type Termination string

// The reasons to stop.
const (
	// WithinTolerance: the parameters and the objective have settled.
	WithinTolerance Termination = "tolerance"
	// RoundingError: they have settled, but for a residual that rounding keeps from vanishing.
	RoundingError Termination = "rounding"
	// IterationLimit: the iterations ran out first.
	IterationLimit Termination = "max_iter"
	// Breakdown: a step gave no numbers, and the estimate is the last one that did.
	Breakdown Termination = "breakdown"
)

// Converged reports whether the iteration reached its fixed point.
func (t Termination) Converged() bool { return t == WithinTolerance || t == RoundingError }

// The stopping rule. Sizes are multiples of [Control.Tolerance].
const (
	// The extrapolated step estimates the distance still to go, and can fall short of it several times over.
	quietDistance = 1.0 / 4
	// A step that gains more than this in the objective is still on its way, however short it is.
	quietGain = 10
	// On a plateau the extrapolated step is short too. The plain step tells the two apart: at a rate of
	// convergence of 1 − 1/150, which slow EM fits reach, the distance to go is 150 plain steps.
	vanishingResidual = 1.0 / 150
	// One quiet step can be chance, so convergence takes two in a row.
	quietStepsToConverge = 2
	// Anderson's history is 10 steps long. A residual that outlasts it is rounding error.
	quietStepsToGiveUp = andersonMemory + 2
)

// progress is what one iteration achieved.
type progress struct {
	residual float64 // the length of the plain step
	distance float64 // the estimated distance from the fixed point
	gain     float64 // the rise in the objective, beyond its noise
}

// stoppingRule counts the steps in a row that moved and gained next to nothing.
type stoppingRule struct {
	tolerance  float64
	quietSteps int
}

func (r *stoppingRule) judge(p progress) Termination {
	r.quietSteps++
	if p.distance > quietDistance*r.tolerance || p.gain > quietGain*r.tolerance {
		r.quietSteps = 0
	}
	switch {
	case r.quietSteps >= quietStepsToConverge && p.residual < vanishingResidual*r.tolerance:
		return WithinTolerance
	case r.quietSteps >= quietStepsToGiveUp:
		return RoundingError
	}
	return ""
}
