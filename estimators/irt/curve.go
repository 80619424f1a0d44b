package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// curve is an item on the logit scale. Its parameters are the slope a, an
// intercept dₖ for each step, so that the step's logit is a·θ + dₖ, and for a
// 3PL item the floor c. Tables given to its methods have a column per node,
// and the number of nodes is a multiple of [kernel.Block].
type curve struct {
	kind       Kind
	steps      int
	parameters []float64
}

// curve returns the item as a function of z, where θ = origin + unit·z.
func (it *Item) curve(origin, unit float64) curve {
	slope, thresholds := it.Scale*float64(it.A), it.thresholds()
	c := curve{it.Kind, len(thresholds), append(make([]float64, 0, len(thresholds)+2), slope*unit)}
	for _, b := range thresholds {
		c.parameters = append(c.parameters, slope*(origin-float64(b)))
	}
	if it.Kind == ThreePL {
		c.parameters = append(c.parameters, float64(it.C))
	}
	return c
}

func (c curve) slope() float64        { return c.parameters[0] }
func (c curve) intercepts() []float64 { return c.parameters[1 : 1+c.steps] }

func (c curve) floor() float64 {
	if c.kind == ThreePL {
		return c.parameters[2]
	}
	return 0
}

// substitute rewrites the curve as a function of z, where θ = origin + unit·z.
func (c curve) substitute(origin, unit float64) {
	floats.AddConst(c.slope()*origin, c.intercepts())
	c.parameters[0] *= unit
}

// probabilities sets a row of p for each score.
func (c curve) probabilities(nodes []float64, p engine.Table) {
	switch {
	case c.steps == 1:
		c.logistic(0, nodes, p.Row(1), p.Row(0))
		if floor := c.floor(); floor > 0 {
			wrong, right := p.Row(0), p.Row(1)
			for q := range right {
				wrong[q], right[q] = (1-floor)*wrong[q], floor+(1-floor)*right[q]
			}
		}
	case c.kind == GRM:
		c.graded(nodes, p)
	default:
		c.partialCredit(nodes, p)
	}
}

func (c curve) logistic(step int, nodes, above, below []float64) {
	a, d := c.slope(), c.intercepts()[step]
	for q, theta := range nodes {
		above[q] = a*theta + d
	}
	kernel.Double.Logistic(above, below, above)
}

// binaryInformation sets dst to P′²/(P·(1 − P)) from the logistic σ and 1 − σ.
func (c curve) binaryInformation(above, below, dst []float64) {
	floor := c.floor()
	factor := c.slope() * c.slope() * (1 - floor)
	for q, sigma := range above {
		dst[q] = factor * sigma * below[q] * (sigma / (floor + (1-floor)*sigma))
	}
}

// graded is Samejima's (1969) model, P(X ≥ k) = Fₖ = logistic(a·θ + dₖ). The
// difference is taken as Fₖ·(1 − Fₖ₊₁)·(1 − exp(dₖ₊₁ − dₖ)), which cancels nothing.
func (c curve) graded(nodes []float64, p engine.Table) {
	d, below := c.intercepts(), make([]float64, len(nodes))
	c.logistic(0, nodes, p.Row(1), p.Row(0))
	for k := 1; k < c.steps; k++ {
		c.logistic(k, nodes, p.Row(k+1), below)
		floats.Mul(p.Row(k), below)
		floats.Scale(-math.Expm1(d[k]-d[k-1]), p.Row(k))
	}
}

// partialCredit is Muraki's (1992) model, P(X = k) ∝ exp Σⱼ≤ₖ (a·θ + dⱼ).
func (c curve) partialCredit(nodes []float64, p engine.Table) {
	terms := make([]float64, c.steps+1)
	for q, theta := range nodes {
		terms[0] = 0
		for k, d := range c.intercepts() {
			terms[k+1] = terms[k] + c.slope()*theta + d
		}
		top, total := floats.Max(terms), 0.0
		for k := range terms {
			terms[k] = math.Exp(terms[k] - top)
			total += terms[k]
		}
		for k := range terms {
			p.Row(k)[q] = terms[k] / total
		}
	}
}

// scores sets ∂ log P(score)/∂ parameter from the probabilities p. S has, for
// each parameter, a row for each score. The slope's rows leave out a factor θ:
// they hold ∂ log P/∂(a·θ).
func (c curve) scores(p, s engine.Table) {
	of := func(parameter, score int) []float64 { return s.Row(parameter*(c.steps+1) + score) }
	if c.steps > 1 {
		c.stepScores(p, s, of)
		return
	}
	wrong, right := p.Row(0), p.Row(1)
	if c.kind == ThreePL {
		floor, rest := c.floor(), 1/(1-c.floor())
		d0, d1, c0, c1 := of(1, 0), of(1, 1), of(2, 0), of(2, 1)
		for q := range right {
			known, odds := (right[q]-floor)*rest, wrong[q]/right[q]
			d0[q], d1[q], c0[q], c1[q] = -known, known*odds, -rest, odds*rest
		}
	} else {
		floats.ScaleTo(of(1, 0), -1, right)
		copy(of(1, 1), wrong)
	}
	copy(s.Rows(0, 2).Values, s.Rows(2, 2).Values)
}

func (c curve) stepScores(p, s engine.Table, of func(parameter, score int) []float64) {
	clear(s.Values)
	d, atLeast := c.intercepts(), make([]float64, p.Points)
	for step := c.steps; step >= 1; step-- {
		floats.Add(atLeast, p.Row(step))
		for score := range c.steps + 1 {
			constant := 0.0
			if score >= step {
				constant = 1
			}
			switch {
			case c.kind != GRM:
			case score != step && score != step-1:
				continue
			case score == step && step < c.steps:
				constant += 1 / math.Expm1(d[step-1]-d[step])
			case score == step-1 && step > 1:
				constant -= 1 / math.Expm1(d[step-2]-d[step-1])
			}
			row := of(step, score)
			for q, f := range atLeast {
				row[q] = constant - f
			}
			floats.Add(of(0, score), row)
		}
	}
}
