package cdm

import "math/bits"

// Rule is an item model while it is estimated. Its patterns fall into cells,
// each with one probability of success, which follow from the parameters x.
type Rule interface {
	// Size returns the number of parameters.
	Size() int
	// Cells returns the number of cells, and Cell that of a pattern.
	Cells() int
	Cell(pattern int) int
	// Probabilities sets p for each cell.
	Probabilities(x, p []float64)
	// Gradient sets dst to the derivatives of a cell's probability.
	Gradient(x []float64, cell int, dst []float64)
	// Start sets valid parameters that give about these chances.
	Start(x []float64, chance func(pattern int) float64)
	// Maximise moves x to the maximum of the likelihood of the right answers
	// and all answers in each cell.
	Maximise(x, right, total []float64)
	// Confine makes an extrapolated x valid, given the valid step plain.
	Confine(x, plain []float64)
}

// Every estimated probability stays this far from 0 and 1.
const margin = 1e-6

// NewRule returns the model for an item that needs so many attributes. Under
// monotone, mastering one more never lowers the chance of success.
func NewRule(kind Kind, attributes int, monotone bool) Rule {
	if kind == GDINA || kind.Gated() {
		return free{kind, attributes, monotone}
	}
	return newAdditive(kind.Link(""), attributes, monotone)
}

func parameterCount(kind Kind, attributes int) int {
	switch {
	case kind.Gated():
		return 2
	case kind == GDINA:
		return 1 << attributes
	}
	return 1 + attributes
}

// free has each cell's probability as a parameter.
type free struct {
	kind       Kind
	attributes int
	monotone   bool
}

func (r free) Size() int  { return parameterCount(r.kind, r.attributes) }
func (r free) Cells() int { return r.Size() }

func (r free) Cell(pattern int) int {
	if r.kind.Gated() {
		return gate(r.kind, r.attributes, pattern)
	}
	return pattern
}

func (free) Probabilities(x, p []float64) { copy(p, x) }

func (free) Gradient(_ []float64, cell int, dst []float64) {
	clear(dst)
	dst[cell] = 1
}

// clearOf keeps a starting probability away from the edges, where EM moves slowly.
func clearOf(p float64) float64 { return min(max(p, 1e-3), 1-1e-3) }

func (r free) Start(x []float64, chance func(pattern int) float64) {
	for cell := range x {
		x[cell] = clearOf(chance(cell))
	}
	x[len(x)-1] = clearOf(chance(1<<r.attributes - 1))
	r.order(x)
}

func (r free) Maximise(x, right, total []float64) {
	for cell := range x {
		if total[cell] > 1e-9 {
			x[cell] = right[cell] / total[cell]
		}
	}
	if r.monotone {
		isotonic(x, total)
	}
	for cell, p := range x {
		x[cell] = min(max(p, margin), 1-margin)
	}
	r.order(x)
}

func (r free) Confine(x, plain []float64) {
	for cell, p := range plain {
		x[cell] = min(max(x[cell], p/4, margin), 1-(1-p)/4, 1-margin)
	}
	r.order(x)
}

// order raises each cell to the highest of those below it.
func (r free) order(x []float64) {
	for cell := 1; r.monotone && cell < len(x); cell++ {
		for rest := uint(cell); rest != 0; rest &= rest - 1 {
			x[cell] = max(x[cell], x[cell&^(1<<bits.TrailingZeros(rest))])
		}
	}
}
