package itemmodel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// The partial credit model (Masters 1982) and its generalisation to free slopes.
var (
	PCM = register(Model{
		Name: "pcm", Slope: Fixed, Polytomous: true, Canonical: true, Stretched: "gpcm",
		position: 5, formula: partialCredit{},
	})
	GPCM = register(Model{Name: "gpcm", Polytomous: true, Canonical: true, position: 6, formula: partialCredit{}})
)

// partialCredit is Muraki's (1992) model, P(X = k) ∝ exp Σⱼ≤ₖ (a·θ + dⱼ).
type partialCredit struct{ stepwise }

func (partialCredit) probabilities(c Curve, nodes []float64, p engine.Table) {
	clear(p.Row(0))
	for k, d := range c.Intercepts() {
		floats.AddScaledTo(p.Row(k+1), p.Row(k), c.Slope(), nodes)
		floats.AddConst(d, p.Row(k+1))
	}
	softmax(p)
}

// softmax turns each column of logits into probabilities.
func softmax(p engine.Table) {
	top := slices.Clone(p.Row(0))
	for k := 1; k < p.Len(); k++ {
		for q, logit := range p.Row(k) {
			top[q] = max(top[q], logit)
		}
	}
	for k := range p.Len() {
		floats.Sub(p.Row(k), top)
	}
	kernel.Double.Exp(p.Values, 0, -math.MaxFloat64, make([]uint32, len(p.Values)/kernel.Block))
	total := top
	kernel.Double.Sum(total, p.Values, firstRows[:p.Len()])
	for k := range p.Len() {
		floats.Div(p.Row(k), total)
	}
}

// ∂ log P(x)/∂dₖ = [x ≥ k] − P(X ≥ k).
func (partialCredit) scores(c Curve, p, s engine.Table) {
	clear(s.Rows(0, c.Steps+1).Values)
	atLeast := make([]float64, p.Points)
	for step := c.Steps; step >= 1; step-- {
		floats.Add(atLeast, p.Row(step))
		for category := range step {
			c.setStepScore(s, step, category, 0, atLeast)
		}
		for category := step; category <= c.Steps; category++ {
			c.setStepScore(s, step, category, 1, atLeast)
		}
	}
}

func (partialCredit) start(c Curve, counts []float64) {
	for k := range c.Steps {
		c.Intercepts()[k] = math.Log(counts[k+1]/counts[k]) * flattening(c.Slope())
	}
}
