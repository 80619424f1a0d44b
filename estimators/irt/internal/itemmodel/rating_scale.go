package itemmodel

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// RSM is the rating scale model.
var RSM = register(Model{
	Name: "rsm", Slope: Fixed, Polytomous: true, SharedSteps: true, Canonical: true, Stretched: "gpcm",
	position: 7, formula: ratingScale{},
})

// ratingScale is Andrich's (1978) model: partial credit with the intercepts
// dₖ = d + τₖ. The offsets τ sum to zero, so the last is not a parameter.
type ratingScale struct{}

// expand returns the partial credit curve that c stands for.
func (ratingScale) expand(c Curve) Curve {
	expanded := PCM.NewCurve(c.Steps)
	expanded.Parameters[0] = c.Slope()
	d := expanded.Intercepts()
	offsets := c.Parameters[2:]
	copy(d, offsets)
	d[c.Steps-1] = -floats.Sum(offsets)
	floats.AddConst(c.Parameters[1], d)
	return expanded
}

// contract is the inverse of expand.
func (ratingScale) contract(expanded, c Curve) {
	c.Parameters[0] = expanded.Slope()
	c.Parameters[1] = stat.Mean(expanded.Intercepts(), nil)
	copy(c.Parameters[2:], expanded.Intercepts())
	floats.AddConst(-c.Parameters[1], c.Parameters[2:])
}

func (r ratingScale) probabilities(c Curve, nodes []float64, p engine.Table) {
	r.expand(c).Probabilities(nodes, p)
}

// By the chain rule, d has the score of the linear predictor, and τₖ that of dₖ less that of the last step.
func (r ratingScale) scores(c Curve, p, s engine.Table) {
	r.expand(c).Scores(p, s)
	block := func(parameter int) []float64 { return s.Rows(parameter*p.Len(), p.Len()).Values }
	last := append([]float64(nil), block(c.Steps)...)
	for k := c.Steps; k >= 2; k-- {
		floats.SubTo(block(k), block(k-1), last)
	}
	copy(block(1), block(0))
}

func (r ratingScale) start(c Curve, counts []float64) {
	expanded := r.expand(c)
	partialCredit{}.start(expanded, counts)
	r.contract(expanded, c)
}

func (r ratingScale) report(c Curve) Reported { return r.expand(c).Report() }

func (r ratingScale) read(reported Reported, c Curve) { r.contract(PCM.Curve(reported), c) }
