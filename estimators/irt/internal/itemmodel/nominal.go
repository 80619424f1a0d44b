package itemmodel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// NRM is the nominal response model.
var NRM = register(Model{
	Name:       "nrm",
	Polytomous: true,
	Nominal:    true,
	Canonical:  true,
	position:   8,
	formula:    nominal{},
})

// nominal is Bock's (1972) model, P(X = k) ∝ exp(aₖ·θ + dₖ). The parameters are differences from the first
// category; the reported figures sum to zero over the categories.
type nominal struct{}

func (nominal) probabilities(c Curve, nodes []float64, p engine.Table) {
	clear(p.Row(0))
	for k, a := range c.Slopes() {
		floats.ScaleTo(p.Row(k+1), a, nodes)
		floats.AddConst(c.Intercepts()[k], p.Row(k+1))
	}
	softmax(p)
}

// ∂ log P(x)/∂dₖ = [x = k] − P(k), and so is ∂ log P(x)/∂(aₖ·θ).
func (nominal) scores(c Curve, p, s engine.Table) {
	for k := range c.Steps {
		for category := range c.Steps + 1 {
			floats.ScaleTo(c.scoreRow(s, k, category), -1, p.Row(k+1))
		}
		floats.AddConst(1, c.scoreRow(s, k, k+1))
	}
	half := len(s.Values) / 2
	copy(s.Values[half:], s.Values[:half])
}

// The commonest category starts as the one that able persons choose.
func (nominal) start(c Curve, counts []float64) {
	rise := c.Slopes()[0]
	slopes := make([]float64, len(counts))
	slopes[floats.MaxIdx(counts)] = rise
	for k := range c.Steps {
		c.Slopes()[k] = slopes[k+1] - slopes[0]
		c.Intercepts()[k] = math.Log(counts[k+1] / counts[0])
	}
}

func (nominal) report(c Curve) Reported {
	centred := func(differences []float64) []float64 {
		all := slices.Concat([]float64{0}, differences)
		floats.AddConst(-stat.Mean(all, nil), all)
		return all
	}
	none := math.NaN()
	return Reported{A: none, B: none, C: none, Slopes: centred(c.Slopes()), Intercepts: centred(c.Intercepts())}
}

func (nominal) read(r Reported, c Curve) {
	for k := range c.Steps {
		c.Slopes()[k] = r.Slopes[k+1] - r.Slopes[0]
		c.Intercepts()[k] = r.Intercepts[k+1] - r.Intercepts[0]
	}
}
