package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/kernel"
)

// ruler places nodes at θ = centre + width·sinh(u) for equally spaced u: close
// together among the population, and reaching far beyond it.
type ruler struct {
	centre, width, first, step float64
	nodes                      []float64
}

func newRuler(space *Space, bank []int) ruler {
	span, sd := covering(space.Groups, 4)
	r := ruler{centre: (span.low + span.high) / 2, width: (span.high - span.low) / 2}
	slope, reach := 1/sd, 10*r.width
	for _, item := range bank {
		c := space.model.curves[item]
		a := math.Abs(c.slope())
		slope = max(slope, min(a, steepest/sd)*math.Sqrt(float64(c.steps)))
		for _, d := range c.intercepts() {
			if far := math.Abs(-d/c.slope()-r.centre) + 8/a; far < 100*r.width {
				reach = max(reach, far)
			}
		}
	}
	r.first = -math.Asinh(reach / r.width)
	r.nodes = make([]float64, kernel.Pad(int(-2*r.first*r.width*slope/0.4)))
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
