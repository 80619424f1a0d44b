package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Estimate is an item's parameters as estimation leaves them.
type Estimate struct {
	Rule  rule.Rule
	X     []float64
	Cells rule.Cells
	// Persons is the expected number of takers with each pattern.
	Persons []float64
	// Covariance is that of X, or nil where no standard errors are wanted.
	Covariance *engine.Symmetric
}

// Describe fills in an item, made by [NewItem], from an estimate. The item's
// flags so far go to each of its patterns too.
func (e Estimate) Describe(it *Item, tally response.Tally) {
	it.N = &tally.N
	it.Mean = model.Number(tally.Mean())
	it.Flags |= tally.Flags()
	chances := make([]float64, e.Rule.Cells())
	e.Rule.Probabilities(e.X, chances)
	cells := make([]Pattern, len(chances))
	for cell, p := range chances {
		c := &cells[cell]
		c.P = model.Number(p)
		c.SE = model.Unknown
		c.Flags = it.Flags | response.Prior.If(e.Cells.Prior[cell]) | response.Boundary.If(rule.AtBoundary(p))
		if e.Covariance != nil && !rule.AtBoundary(p) {
			c.SE = model.Number(math.Sqrt(e.variance(cell)))
			c.Flags |= response.NotIdentified.If(!c.SE.Known())
		}
	}
	if it.Kind.Gated() {
		it.Guess = cells[0].P
		it.SEGuess = cells[0].SE
		it.Slip = 1 - cells[1].P
		it.SESlip = cells[1].SE
		it.Flags |= cells[0].Flags | cells[1].Flags
	}
	for pattern := range it.Patterns {
		described := cells[e.Rule.Cell(pattern)]
		described.Pattern = it.Patterns[pattern].Pattern
		described.N = model.Number(e.Persons[pattern])
		it.Patterns[pattern] = described
	}
	it.Derive()
}

// variance applies the delta method, in which an undetermined parameter spoils only the cells that it enters.
func (e Estimate) variance(cell int) (sum float64) {
	gradient := make([]float64, len(e.X))
	e.Rule.Gradient(e.X, cell, gradient)
	for i, g := range gradient {
		for j := 0; g != 0 && j < len(gradient); j++ {
			if gradient[j] != 0 {
				sum += g * gradient[j] * *e.Covariance.At(i, j)
			}
		}
	}
	return sum
}
