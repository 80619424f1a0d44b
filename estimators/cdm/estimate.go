package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// The weak prior on a probability is Beta(1.5, 1.5): half a right and half a
// wrong answer.
const priorAnswers = 0.5

// ThinCell is the number of expected persons under which prior=auto gives a cell the weak prior.
const ThinCell = 15

// Cells is one item's expected counts, and which of its cells have the weak prior.
type Cells struct {
	Right, Total []float64
	Prior        []bool
}

// NewCells returns empty counts for a rule.
func NewCells(rule Rule) Cells {
	return Cells{make([]float64, rule.Cells()), make([]float64, rule.Cells()), make([]bool, rule.Cells())}
}

// Maximise is the M step for one item.
func (c Cells) Maximise(rule Rule, x []float64) {
	c.addPrior(priorAnswers)
	rule.Maximise(x, c.Right, c.Total)
	c.addPrior(-priorAnswers)
}

func (c Cells) addPrior(answers float64) {
	for cell, has := range c.Prior {
		if has {
			c.Right[cell], c.Total[cell] = c.Right[cell]+answers, c.Total[cell]+2*answers
		}
	}
}

// LogPrior returns the log-prior of the cells' probabilities, up to a constant.
func (c Cells) LogPrior(p []float64) (sum float64) {
	for cell, has := range c.Prior {
		if has {
			sum += priorAnswers * math.Log(p[cell]*(1-p[cell]))
		}
	}
	return sum
}

// AtBoundary reports whether a probability is so near 0 or 1 that it counts as fixed.
func AtBoundary(p float64) bool { return min(p, 1-p) < 1e-4 }

// PriorInformation returns what the weak prior adds to the information on the parameters x.
func (c Cells) PriorInformation(rule Rule, x []float64) engine.Symmetric {
	information, p, gradient := engine.NewSymmetric(len(x)), make([]float64, rule.Cells()), make([]float64, len(x))
	rule.Probabilities(x, p)
	for cell, has := range c.Prior {
		if !has {
			continue
		}
		rule.Gradient(x, cell, gradient)
		curvature := priorAnswers * (1/(p[cell]*p[cell]) + 1/((1-p[cell])*(1-p[cell])))
		for i, g := range gradient {
			for j := 0; g != 0 && j <= i; j++ {
				*information.At(i, j) += curvature * g * gradient[j]
			}
		}
	}
	return information
}

// Estimate is an item's parameters as estimation leaves them.
type Estimate struct {
	Rule  Rule
	X     []float64
	Cells Cells
	// Persons is the expected number of takers with each pattern.
	Persons []float64
	// Covariance is that of X, or nil where no standard errors are wanted.
	Covariance *engine.Symmetric
}

// Describe fills in an item, made by [NewItem], from an estimate. The item's
// flags so far go to each of its patterns too.
func (e Estimate) Describe(it *Item, tally response.Tally) {
	it.N, it.Mean, it.Flags = &tally.N, model.Number(tally.Mean()), it.Flags|tally.Flags()
	p := make([]float64, e.Rule.Cells())
	e.Rule.Probabilities(e.X, p)
	cells := make([]Pattern, len(p))
	for cell := range cells {
		c := &cells[cell]
		c.P, c.SE = model.Number(p[cell]), model.Unknown
		c.Flags = it.Flags | response.Prior.If(e.Cells.Prior[cell]) | response.Boundary.If(AtBoundary(p[cell]))
		if e.Covariance != nil && !AtBoundary(p[cell]) {
			c.SE = model.Number(math.Sqrt(e.variance(cell)))
			c.Flags |= response.NotIdentified.If(!c.SE.Known())
		}
	}
	if it.Kind.Gated() {
		it.Guess, it.SEGuess, it.Slip, it.SESlip = cells[0].P, cells[0].SE, 1-cells[1].P, cells[1].SE
		it.Flags |= cells[0].Flags | cells[1].Flags
	}
	for pattern := range it.Patterns {
		text := it.Patterns[pattern].Pattern
		it.Patterns[pattern] = cells[e.Rule.Cell(pattern)]
		it.Patterns[pattern].Pattern, it.Patterns[pattern].N = text, model.Number(e.Persons[pattern])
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
