package rule

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// constraint is normal·x ≥ bound.
type constraint struct {
	normal []float64
	bound  float64
}

func (c constraint) slack(x []float64) float64 { return floats.Dot(c.normal, x) - c.bound }

// project moves x to the nearest point that meets the constraints, in the metric
// of a matrix whose inverse solve applies. By Hildreth's (1957) method, each
// constraint in turn pushes just hard enough to hold, and takes back a push that is no longer needed.
func project(x []float64, constraints []constraint, solve func(v []float64) []float64) {
	// The precision is far inside the margin that probabilities keep.
	const mostSweeps, precision = 2000, 1e-11
	pushes := make([]float64, len(constraints))
	directions := make([][]float64, len(constraints))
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
			slackPerPush := floats.Dot(c.normal, directions[i])
			push := max(-pushes[i], -slack/slackPerPush)
			floats.AddScaled(x, push, directions[i])
			pushes[i] += push
			moved = max(moved, math.Abs(push)*slackPerPush)
		}
		if moved < precision {
			return
		}
	}
}
