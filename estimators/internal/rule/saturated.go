package rule

import "math/bits"

// saturated is G-DINA (de la Torre 2011): each pattern is a cell, and its probability is a parameter.
type saturated struct {
	attributes int
	monotone   bool
}

func (r saturated) Size() int                  { return 1 << r.attributes }
func (r saturated) Cells() int                 { return 1 << r.attributes }
func (saturated) Cell(pattern int) int         { return pattern }
func (saturated) Probabilities(x, p []float64) { copy(p, x) }

func (saturated) Gradient(_ []float64, cell int, dst []float64) {
	clear(dst)
	dst[cell] = 1
}

func (r saturated) Start(x []float64, chance func(pattern int) float64) {
	for cell := range x {
		x[cell] = awayFromEdges(chance(cell))
	}
	r.raiseToOrder(x)
}

// Empty is the expected number of answers under which a cell says nothing.
const Empty = 1e-9

// Maximise takes each cell's share of right answers. Under monotone, their
// isotonic regression is the constrained maximum (Robertson, Wright & Dykstra 1988).
func (r saturated) Maximise(x []float64, counts Counts) {
	for cell := range x {
		if total := counts.Total(cell); total > Empty {
			x[cell] = counts.Right[cell] / total
		}
	}
	if r.monotone {
		isotonic(x, counts)
	}
	for cell, p := range x {
		x[cell] = min(max(p, Margin), 1-Margin)
	}
	r.raiseToOrder(x)
}

// Confine lets an extrapolation go at most three quarters of the way from plain to 0 or 1.
func (r saturated) Confine(x, plain []float64) {
	for cell, p := range plain {
		lowest := max(p/4, Margin)
		highest := 1 - max((1-p)/4, Margin)
		x[cell] = min(max(x[cell], lowest), highest)
	}
	r.raiseToOrder(x)
}

// raiseToOrder raises each cell of a monotone rule to the highest of those that it contains.
func (r saturated) raiseToOrder(x []float64) {
	for cell := 1; r.monotone && cell < len(x); cell++ {
		for rest := uint(cell); rest != 0; rest &= rest - 1 {
			x[cell] = max(x[cell], x[cell&^(1<<bits.TrailingZeros(rest))])
		}
	}
}

// FillUnreached gives each pattern that nobody can have the highest probability
// among those that it contains, and reports whether there was any.
func FillUnreached(p []float64, reached []bool) (filled bool) {
	for pattern := range p {
		if reached[pattern] {
			continue
		}
		filled = true
		p[pattern] = 0
		for bit := 1; bit <= pattern; bit *= 2 {
			p[pattern] = max(p[pattern], p[pattern&^bit])
		}
	}
	return filled
}
