package scoring

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// polynomial passes through the values at eight nodes, in Newton's form.
type polynomial struct {
	nodes, differences [kernel.Block]float64
}

// interpolate returns the polynomial through the values around the interval that starts at node q.
func interpolate(nodes, values []float64, q int) polynomial {
	from := min(max(q-kernel.Block/2+1, 0), len(nodes)-kernel.Block)
	p := polynomial{nodes: [kernel.Block]float64(nodes[from:]), differences: [kernel.Block]float64(values[from:])}
	for order := 1; order < kernel.Block; order++ {
		for i := kernel.Block - 1; i >= order; i-- {
			p.differences[i] = (p.differences[i] - p.differences[i-1]) / (p.nodes[i] - p.nodes[i-order])
		}
	}
	return p
}

// at returns the value and the first two derivatives, by Horner's rule.
func (p *polynomial) at(x float64) (derivatives [3]float64) {
	for i := kernel.Block - 1; i >= 0; i-- {
		offset := x - p.nodes[i]
		derivatives[2] = derivatives[2]*offset + 2*derivatives[1]
		derivatives[1] = derivatives[1]*offset + derivatives[0]
		derivatives[0] = derivatives[0]*offset + p.differences[i]
	}
	return derivatives
}

// root returns where the value (order 0) or the slope (order 1) passes through zero in a range at whose ends it has
// different signs. It takes Newton's steps, and bisects where one would leave the range.
func (p *polynomial) root(span Span, order int) float64 {
	const mostSteps, precision = 60, 1e-9
	tolerance := precision * span.width()
	rising := p.at(span.Low)[order] < p.at(span.High)[order]
	x := (span.Low + span.High) / 2
	for range mostSteps {
		derivatives := p.at(x)
		if (derivatives[order] < 0) == rising {
			span.Low = x
		} else {
			span.High = x
		}
		next := x - derivatives[order]/derivatives[order+1]
		if !(span.Low <= next && next <= span.High) {
			next = (span.Low + span.High) / 2
		}
		if math.Abs(next-x) <= tolerance {
			return next
		}
		x = next
	}
	return x
}

// roughness estimates the relative error of a slope from the size of the two highest terms.
func (p *polynomial) roughness(slope float64) float64 {
	step := (p.nodes[kernel.Block-1] - p.nodes[0]) / (kernel.Block - 1)
	fifthPower := step * step * step * step * step
	return (math.Abs(p.differences[6]) + 3*step*math.Abs(p.differences[7])) * fifthPower / math.Abs(slope)
}
