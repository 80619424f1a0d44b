// Package rule holds the item models of cognitive diagnosis while they are estimated, one to a file.
//
// A pattern says which of an item's attributes a person has mastered: bit i
// stands for the item's i-th attribute. A rule sorts the patterns into cells,
// each with one probability of success, which follow from its parameters x.
package rule

import "math"

// Rule is one item model for a given number of attributes. It holds no state, so items can share it.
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
	// Maximise moves x to the maximum of the likelihood of the counts.
	Maximise(x []float64, counts Counts)
	// Confine makes an extrapolated x valid, given the valid step plain.
	Confine(x, plain []float64)
}

// Counts is the expected number of answers in each category, by cell. An item
// scored in steps has counts for each step: those who failed it, and those who passed.
type Counts struct{ Wrong, Right []float64 }

// NewCounts returns zeros for so many cells.
func NewCounts(cells int) Counts {
	both := make([]float64, 2*cells)
	return Counts{Wrong: both[:cells:cells], Right: both[cells:]}
}

// Total returns the answers in one cell.
func (c Counts) Total(cell int) float64 { return c.Wrong[cell] + c.Right[cell] }

// LogLikelihood returns Σ right·log p + wrong·log(1 − p) over the cells.
func (c Counts) LogLikelihood(p []float64) (sum float64) {
	for cell, right := range c.Right {
		sum += right*math.Log(p[cell]) + c.Wrong[cell]*math.Log1p(-p[cell])
	}
	return sum
}

// Kind names an item model.
type Kind string

// The kinds of item.
const (
	GDINA Kind = "gdina" // a free probability for each pattern (de la Torre 2011)
	DINA  Kind = "dina"  // every attribute is needed
	DINO  Kind = "dino"  // any attribute will do
	ACDM  Kind = "acdm"  // main effects on the probability
	LLM   Kind = "llm"   // main effects on its logit
	RRUM  Kind = "rrum"  // main effects on its logarithm
)

// Kinds lists every kind of item.
var Kinds = []Kind{GDINA, DINA, DINO, ACDM, LLM, RRUM}

// New returns the rule for an item that needs so many attributes. Under
// monotone, mastering one more never lowers the chance of success.
func New(kind Kind, attributes int, monotone bool) Rule {
	switch {
	case kind.Gated():
		return newGated(kind, attributes, monotone)
	case kind == GDINA:
		return saturated{attributes: attributes, monotone: monotone}
	}
	return newAdditive(kind.Link(""), attributes, monotone)
}

// Parameters is the Size of the rule that [New] returns.
func (k Kind) Parameters(attributes int) int {
	switch {
	case k.Gated():
		return 2
	case k == GDINA:
		return 1 << attributes
	}
	return 1 + attributes
}

// Margin is how far every estimated probability stays from 0 and 1, so that its logarithm is finite.
const Margin = 1e-6

// AtBoundary reports whether a probability is so near 0 or 1 that it counts as fixed.
func AtBoundary(p float64) bool { return min(p, 1-p) < 1e-4 }

// awayFromEdges keeps a starting probability from 0 and 1, where EM moves slowly.
func awayFromEdges(p float64) float64 { return min(max(p, 1e-3), 1-1e-3) }
