package itemmodel

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// GRM is the graded response model.
var GRM = register(Model{Name: "grm", Polytomous: true, OrderedIntercepts: true, position: 4, formula: graded{}})

// graded is Samejima's (1969) model, P(X ≥ k) = Fₖ = σ(a·θ + dₖ).
type graded struct{ stepwise }

// P(X = k) = Fₖ − Fₖ₊₁ is taken as Fₖ·(1 − Fₖ₊₁)·(1 − exp(dₖ₊₁ − dₖ)), which cancels no digits.
func (graded) probabilities(c Curve, nodes []float64, p engine.Table) {
	a := c.Slope()
	d := c.Intercepts()
	below := make([]float64, len(nodes))
	sigmoid(a, d[0], nodes, p.Row(1), p.Row(0))
	for k := 1; k < c.Steps; k++ {
		sigmoid(a, d[k], nodes, p.Row(k+1), below)
		floats.Mul(p.Row(k), below)
		floats.Scale(-math.Expm1(d[k]-d[k-1]), p.Row(k))
	}
}

// Step k enters two categories. From the product above,
//
//	∂ log P(k)/∂dₖ     = 1 − Fₖ + 1/(exp(dₖ − dₖ₊₁) − 1),
//	∂ log P(k − 1)/∂dₖ = −Fₖ − 1/(exp(dₖ₋₁ − dₖ) − 1),
//
// without the last term where there is no such neighbour.
func (graded) scores(c Curve, p, s engine.Table) {
	clear(s.Values)
	d := c.Intercepts()
	atLeast := make([]float64, p.Points)
	for step := c.Steps; step >= 1; step-- {
		floats.Add(atLeast, p.Row(step))
		upper := 1.0
		lower := 0.0
		if step < c.Steps {
			upper += 1 / math.Expm1(d[step-1]-d[step])
		}
		if step > 1 {
			lower -= 1 / math.Expm1(d[step-2]-d[step-1])
		}
		c.setStepScore(s, step, step, upper, atLeast)
		c.setStepScore(s, step, step-1, lower, atLeast)
	}
}

// setStepScore sets a category's score on a step's intercept to constant − P(X ≥ step),
// and adds it to the score on the linear predictor, which moves every step alike.
func (c Curve) setStepScore(s engine.Table, step, category int, constant float64, atLeast []float64) {
	row := c.scoreRow(s, step, category)
	for q, f := range atLeast {
		row[q] = constant - f
	}
	floats.Add(c.scoreRow(s, 0, category), row)
}

func (graded) start(c Curve, counts []float64) {
	for k := range c.Steps {
		odds := floats.Sum(counts[k+1:]) / floats.Sum(counts[:k+1])
		c.Intercepts()[k] = math.Log(odds) * flattening(c.Slope())
	}
}
