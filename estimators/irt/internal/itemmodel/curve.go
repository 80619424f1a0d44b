package itemmodel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Curve is an item with Steps + 1 categories, on the logit scale. With a slope
// of 1 it is a function of the linear predictor. The tables given to its methods
// have a column for each node, and the nodes are a multiple of kernel.Block in number.
type Curve struct {
	Model      *Model
	Steps      int
	Parameters []float64
}

// NewCurve returns a curve whose parameters are all zero.
func (m *Model) NewCurve(steps int) Curve {
	return Curve{Model: m, Steps: steps, Parameters: make([]float64, m.Size(steps))}
}

// Start returns starting values with the given slope, under which a standard
// normal population gives about the observed counts of each category. Counts
// may stop short of the highest category.
func (m *Model) Start(steps int, counts []float64, slope float64) Curve {
	// Half an answer in each category keeps every logit finite.
	smoothed := slices.Repeat([]float64{0.5}, steps+1)
	floats.Add(smoothed[:len(counts)], counts)
	c := m.NewCurve(steps)
	floats.AddConst(slope, c.Slopes())
	m.formula.start(c, smoothed)
	return c
}

// flattening is about how much flatter a logistic curve is when averaged over
// N(0, 1): √(1 + 0.35·a²) (Zeger, Liang & Albert 1988).
func flattening(slope float64) float64 { return math.Sqrt(1 + 0.35*slope*slope) }

// With returns the same model with other parameters.
func (c Curve) With(parameters []float64) Curve {
	c.Parameters = parameters
	return c
}

// Clone returns a curve with its own copy of the parameters.
func (c Curve) Clone() Curve { return c.With(slices.Clone(c.Parameters)) }

// Slopes returns the curve's own slopes: one, unless the model is nominal.
func (c Curve) Slopes() []float64 { return c.Parameters[:c.Model.Slopes(c.Steps)] }

// Intercepts returns the curve's own intercepts.
func (c Curve) Intercepts() []float64 {
	return c.Parameters[c.Model.Slopes(c.Steps):][:c.Model.Intercepts(c.Steps)]
}

// Slope returns the slope. Of a nominal item it is the range of the categories' slopes.
func (c Curve) Slope() float64 {
	if !c.Model.Nominal {
		return c.Parameters[0]
	}
	return max(0, slices.Max(c.Slopes())) - min(0, slices.Min(c.Slopes()))
}

// Guessing returns the lower asymptote, which is 0 in a model without one.
func (c Curve) Guessing() float64 {
	if c.Model.Guessing {
		return c.Parameters[len(c.Parameters)-1]
	}
	return 0
}

// Substitute rewrites the curve in place as a function of z, where θ = origin + unit·z.
func (c Curve) Substitute(origin, unit float64) {
	slopes := c.Slopes()
	intercepts := c.Intercepts()
	for k := range intercepts {
		intercepts[k] += slopes[min(k, len(slopes)-1)] * origin
	}
	for k := range slopes {
		slopes[k] *= unit
	}
}

// Probabilities sets a row of p for each category.
func (c Curve) Probabilities(nodes []float64, p engine.Table) { c.formula().probabilities(c, nodes, p) }

// Scores sets ∂ log P(category)/∂ parameter from the probabilities p. For each
// parameter in turn, s has a row for each category. A slope's rows leave out
// the factor θ: they hold ∂ log P/∂(a·θ).
func (c Curve) Scores(p, s engine.Table) { c.formula().scores(c, p, s) }

// formula takes the fast route for two categories, where every model is the logistic one.
func (c Curve) formula() formula {
	if c.Steps == 1 {
		return logistic{}
	}
	return c.Model.formula
}

// scoreRow returns the row of a table of scores for one parameter and category.
func (c Curve) scoreRow(s engine.Table, parameter, category int) []float64 {
	return s.Row(parameter*(c.Steps+1) + category)
}

// Rise says which way the curve faces. It is the slope, or for a nominal item how far that of a favoured category
// is above the mean of the categories' slopes.
func (c Curve) Rise(favoured int) float64 {
	if !c.Model.Nominal {
		return c.Slope()
	}
	rise := -floats.Sum(c.Slopes()) / float64(c.Steps+1)
	if favoured > 0 {
		rise += c.Slopes()[favoured-1]
	}
	return rise
}
