package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// ruler places nodes at θ = centre + width·sinh(u) for equally spaced u: close
// together among the items, and reaching far beyond it.
type ruler struct {
	centre, width, first, step float64
	nodes                      []float64
}

func newRuler(space *Space, bank []int) ruler {
	curves := make([]curve, len(bank))
	for i, item := range bank {
		curves[i] = space.model.curves[item]
	}
	centre, unit := metric(space.Groups[0], curves)
	// The step in u must keep nodes this many logits apart around every threshold.
	const logits, leastStep, farthest = 0.4, 1e-3, 1e6
	r := ruler{centre: centre, width: 4 * unit}
	step, reach := logits/4, 10*r.width
	for _, group := range space.Groups {
		mean, sd := group.moments()
		reach = max(reach, math.Abs(mean-centre)+gridReach*sd)
	}
	for _, c := range curves {
		a := math.Abs(c.slope())
		for _, d := range c.intercepts() {
			if distance := math.Abs(-d/c.slope() - centre); distance+8/a < farthest*unit {
				sharpness := min(a, steepest/unit) * math.Sqrt(float64(c.steps))
				step, reach = min(step, logits/(sharpness*math.Hypot(r.width, distance))), max(reach, distance+8/a)
			}
		}
	}
	r.first = -math.Asinh(reach / r.width)
	r.nodes = make([]float64, kernel.Pad(int(-2*r.first/max(step, leastStep))+6))
	r.step = -2 * r.first / float64(len(r.nodes)-1)
	for q := range r.nodes {
		r.nodes[q], _ = r.at(float64(q))
	}
	return r
}

// at returns θ at a fractional node, and its rate of change per node.
func (r ruler) at(q float64) (theta, rate float64) {
	e := math.Exp(r.first + q*r.step)
	return r.centre + r.width*(e-1/e)/2, r.width * r.step * (e + 1/e) / 2
}

// interpolate evaluates the quintic through the six values around node q, and its slope, at x.
func interpolate(values []float64, q int, x float64) (y, slope float64) {
	differences := [6]float64(values[q-2:])
	for order := 1; order < 6; order++ {
		for i := 5; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / float64(order)
		}
	}
	for i := 5; i >= 0; i-- {
		offset := x - float64(q-2+i)
		y, slope = y*offset+differences[i], slope*offset+y
	}
	return y, slope
}

// highest returns the node after which g falls through zero at the highest
// maximum of its integral, or −1 if an end of the ruler is higher.
func (r ruler) highest(g []float64) int {
	best, height, top := -1, 0.0, 0.0
	for q := 2; q < len(g)-3; q++ {
		width := r.nodes[q+1] - r.nodes[q]
		if g[q] > 0 && g[q+1] <= 0 {
			if peak := height + width*g[q]*g[q]/(g[q]-g[q+1])/2; peak > top+1e-9 {
				best, top = q, peak
			}
		}
		height += width * (g[q] + g[q+1]) / 2
	}
	if height > top-1e-9 {
		return -1
	}
	return best
}

// root finds where g crosses zero after node q, and the slope −g′(θ) there.
func (r ruler) root(g []float64, q int) (x, theta, curvature float64) {
	x = float64(q) + g[q]/(g[q]-g[q+1])
	for range 3 {
		y, slope := interpolate(g, q, x)
		if curvature = -slope; slope < 0 {
			x = min(max(x-y/slope, float64(q)), float64(q+1))
		}
	}
	theta, rate := r.at(x)
	return x, theta, curvature / rate
}
