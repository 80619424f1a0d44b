package itemmodel

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// The models for answers that are right or wrong.
var (
	TwoPL = register(Model{Name: "2pl", Canonical: true, position: 0, formula: logistic{}})
	Rasch = register(Model{
		Name: "rasch", Slope: Fixed, Canonical: true, Stretched: "1pl", position: 1, formula: logistic{},
	})
	OnePL   = register(Model{Name: "1pl", Slope: Shared, Canonical: true, position: 2, formula: logistic{}})
	ThreePL = register(Model{Name: "3pl", Guessing: true, position: 3, formula: logistic{}})
)

// logistic is Birnbaum's (1968) model, P(1) = c + (1 − c)·σ(a·θ + d).
type logistic struct{}

// sigmoid sets above to σ(a·θ + d) and below to its complement.
func sigmoid(a, d float64, nodes, above, below []float64) {
	above = above[:len(nodes)]
	for q, theta := range nodes {
		above[q] = a*theta + d
	}
	kernel.Double.Logistic(above, below, above)
}

func (logistic) probabilities(c Curve, nodes []float64, p engine.Table) {
	wrong := p.Row(0)
	right := p.Row(1)
	sigmoid(c.Parameters[0], c.Parameters[1], nodes, right, wrong)
	if guessing := c.Guessing(); guessing > 0 {
		for q := range right {
			wrong[q] *= 1 - guessing
			right[q] = guessing + (1-guessing)*right[q]
		}
	}
}

// With σ = (P − c)/(1 − c), ∂ log P(0)/∂d = −σ and ∂ log P(1)/∂d = σ·P(0)/P(1);
// ∂ log P(0)/∂c = −1/(1 − c) and ∂ log P(1)/∂c = P(0)/(P(1)·(1 − c)).
func (logistic) scores(c Curve, p, s engine.Table) {
	wrong := p.Row(0)
	right := p.Row(1)
	dWrong := c.scoreRow(s, 1, 0)
	dRight := c.scoreRow(s, 1, 1)
	if c.Model.Guessing {
		guessing := c.Guessing()
		inverse := 1 / (1 - guessing)
		cWrong := c.scoreRow(s, 2, 0)
		cRight := c.scoreRow(s, 2, 1)
		for q := range right {
			sigma := (right[q] - guessing) * inverse
			odds := wrong[q] / right[q]
			dWrong[q] = -sigma
			dRight[q] = sigma * odds
			cWrong[q] = -inverse
			cRight[q] = odds * inverse
		}
	} else {
		floats.ScaleTo(dWrong, -1, right)
		copy(dRight, wrong)
	}
	copy(s.Rows(0, 2).Values, s.Rows(2, 2).Values)
}

func (logistic) start(c Curve, counts []float64) {
	// usualGuessing is a little under the chance on five options.
	const usualGuessing = 0.18
	total := counts[0] + counts[1]
	if c.Model.Guessing {
		c.Parameters[2] = min(usualGuessing, counts[1]/total/2)
	}
	known := counts[1] - c.Guessing()*total
	c.Parameters[1] = math.Log(known/counts[0]) * flattening(c.Slope())
}

func (logistic) report(c Curve) Reported {
	a := reportedSlope(c.Slope())
	return Reported{A: a, B: -c.Parameters[1] / a, C: c.Guessing()}
}

func (logistic) read(r Reported, c Curve) {
	c.Parameters[0] = r.A
	c.Parameters[1] = -r.A * r.B
	if c.Model.Guessing {
		c.Parameters[2] = r.C
	}
}

// BinaryInformation sets dst to the Fisher information P′²/(P·(1 − P)) of an
// item with two categories, given σ(a·θ + d) in above and its complement in below.
func (c Curve) BinaryInformation(above, below, dst []float64) {
	guessing := c.Guessing()
	factor := c.Parameters[0] * c.Parameters[0] * (1 - guessing)
	if guessing == 0 {
		for q, sigma := range above {
			dst[q] = factor * sigma * below[q]
		}
		return
	}
	for q, sigma := range above {
		dst[q] = factor * sigma * below[q] * (sigma / (guessing + (1-guessing)*sigma))
	}
}
