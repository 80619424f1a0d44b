package cdm

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Both routines project a point onto linear constraints by Hildreth's (1957)
// method: each constraint in turn pushes just hard enough to hold, and takes
// back a push that is no longer needed.
const (
	mostSweeps     = 2000
	sweepPrecision = 1e-11
)

// isotonic replaces p, indexed by pattern, by the nearest values in weighted
// least squares that never fall when an attribute is added. For binomial
// proportions that is also the constrained maximum of the likelihood.
func isotonic(p, weights []float64) {
	pushes, floor := make([]float64, len(p)*MaxItemAttributes), 1e-6*floats.Sum(weights)+1e-9
	for range mostSweeps {
		moved, next := 0.0, 0
		for bit := 1; bit < len(p); bit *= 2 {
			for upper := bit; upper < len(p); upper = (upper + 1) | bit {
				lower := upper &^ bit
				up, down := 1/max(weights[upper], floor), 1/max(weights[lower], floor)
				push := max(-pushes[next], (p[lower]-p[upper])/(up+down))
				p[upper], p[lower], pushes[next] = p[upper]+push*up, p[lower]-push*down, pushes[next]+push
				moved, next = max(moved, math.Abs(push)*(up+down)), next+1
			}
		}
		if moved < sweepPrecision {
			return
		}
	}
}

// constraint is normal·x ≥ bound.
type constraint struct {
	normal []float64
	bound  float64
}

func (c constraint) slack(x []float64) float64 { return floats.Dot(c.normal, x) - c.bound }

// project moves x to the nearest point that meets the constraints, in the
// metric of a matrix whose inverse solve applies.
func project(x []float64, constraints []constraint, solve func(v []float64) []float64) {
	pushes, directions := make([]float64, len(constraints)), make([][]float64, len(constraints))
	for range mostSweeps {
		moved := 0.0
		for i, c := range constraints {
			slack := c.slack(x)
			if slack >= 0 && pushes[i] == 0 {
				continue
			}
			if directions[i] == nil {
				directions[i] = solve(c.normal)
			}
			give := floats.Dot(c.normal, directions[i])
			push := max(-pushes[i], -slack/give)
			floats.AddScaled(x, push, directions[i])
			pushes[i], moved = pushes[i]+push, max(moved, math.Abs(push)*give)
		}
		if moved < sweepPrecision {
			return
		}
	}
}
