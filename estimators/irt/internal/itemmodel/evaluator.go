package itemmodel

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
)

// Evaluator evaluates curves at one set of nodes, for one goroutine. The
// number of nodes is a multiple of [kernel.Block]. A table that it returns is
// valid until the next call that sets the same field.
type Evaluator struct {
	Nodes []float64
	// Spread is what LogLikelihood and Derivatives average over.
	Spread Spread
	// P and S are the latest probabilities and scores.
	P, S engine.Table

	logits, weights, weighted []float64
}

// Resize shapes a table without padding, in the same memory where there is room. Its values are arbitrary.
func Resize(t *engine.Table, rows, points int) {
	if cap(t.Values) < rows*points {
		t.Values = make([]float64, rows*points)
	}
	t.Points = points
	t.Width = points
	t.Values = t.Values[:rows*points]
}

// Probabilities sets and returns P, which has a row for each category.
func (e *Evaluator) Probabilities(c Curve) engine.Table {
	Resize(&e.P, c.Steps+1, len(e.Nodes))
	c.Probabilities(e.Nodes, e.P)
	return e.P
}

// Scores sets and returns S: ∂ log P(category)/∂ parameter, given the curve's
// probabilities p. For each parameter in turn it has a row for each category.
func (e *Evaluator) Scores(c Curve, p engine.Table) engine.Table {
	e.predictorScores(c, p)
	for row := range len(c.Slopes()) * (c.Steps + 1) {
		floats.Mul(e.S.Row(row), e.Nodes)
	}
	return e.S
}

func (e *Evaluator) predictorScores(c Curve, p engine.Table) {
	Resize(&e.S, len(c.Parameters)*(c.Steps+1), len(e.Nodes))
	c.Scores(p, e.S)
}

// Gradients sets P and S, and returns ∂ log P(category)/∂θ with a row for each category.
func (e *Evaluator) Gradients(c Curve) engine.Table {
	e.predictorScores(c, e.Probabilities(c))
	categories := c.Steps + 1
	u := e.S.Rows(0, categories)
	floats.Scale(c.Parameters[0], u.Values)
	for k := 1; k < len(c.Slopes()); k++ {
		floats.AddScaled(u.Values, c.Parameters[k], e.S.Rows(k*categories, categories).Values)
	}
	return u
}

// Information sets dst to the item's Fisher information about θ, Σ P·(∂ log P/∂θ)². It overwrites P and S.
func (e *Evaluator) Information(c Curve, dst []float64) {
	if c.Steps == 1 {
		Resize(&e.P, 2, len(e.Nodes))
		sigmoid(c.Parameters[0], c.Parameters[1], e.Nodes, e.P.Row(1), e.P.Row(0))
		c.BinaryInformation(e.P.Row(1), e.P.Row(0), dst)
		return
	}
	u := e.Gradients(c)
	clear(dst)
	for category := range c.Steps + 1 {
		p := e.P.Row(category)
		for q, g := range u.Row(category) {
			dst[q] += p[q] * g * g
		}
	}
}

// Expected sets P, and sets dst to the expected score.
func (e *Evaluator) Expected(c Curve, dst []float64) {
	p := e.Probabilities(c)
	clear(dst)
	for category := 1; category <= c.Steps; category++ {
		floats.AddScaled(dst, float64(category), p.Row(category))
	}
}

// LogLikelihood returns Σ counts·log P over the categories and nodes. It overwrites P.
func (e *Evaluator) LogLikelihood(c Curve, counts engine.Table) float64 {
	return floats.Dot(e.LogProbabilities(c, e.Spread).Values, counts.Values)
}

// firstRows lists the rows of a table that has one for each parameter of the largest item.
var firstRows = kernel.Sequence(2 * response.MaxCategories)

// Derivatives sets the gradient of [Evaluator.LogLikelihood] and its expected
// information, given the curve's probabilities p. Both have the size of the
// curve's parameters. It may overwrite S.
func (e *Evaluator) Derivatives(c Curve, p, counts engine.Table, gradient []float64, information engine.Symmetric) {
	if c.TwoParameter() {
		e.twoParameterDerivatives(p.Values, counts.Values, gradient, information.Values)
		return
	}
	s := e.Scores(c, p).Values
	size := len(counts.Values)
	kernel.Double.Dots(gradient, s, size, firstRows[:len(gradient)], counts.Values)

	// The information is Σ n·P·s·sᵀ, where n is the number of answers at a node.
	e.weights = append(e.weights[:0], p.Values...)
	e.weighted = append(e.weighted[:0], p.Values...)
	answers := e.weighted[:p.Width]
	kernel.Double.Sum(answers, counts.Values, firstRows[:c.Steps+1])
	for from := 0; from < size; from += p.Width {
		floats.Mul(e.weights[from:from+p.Width], answers)
	}
	for k := range gradient {
		floats.MulTo(e.weighted, e.weights, s[k*size:][:size])
		kernel.Double.Dots(information.Values[k*information.N:], s, size, firstRows[:k+1], e.weighted)
	}
}

// ObservedInformation returns the negated Hessian of [Evaluator.LogLikelihood].
// Unless the model is canonical, that takes central differences of the gradient.
func (e *Evaluator) ObservedInformation(c Curve, counts engine.Table) engine.Symmetric {
	n := len(c.Parameters)
	gradient := make([]float64, n)
	expected := engine.NewSymmetric(n)
	if c.Model.Canonical {
		e.Derivatives(c, e.Probabilities(c), counts, gradient, expected)
		return expected
	}
	// h keeps a guessing parameter at its bound above zero.
	const h = LeastGuessing / 2
	observed := engine.NewSymmetric(n)
	moved := c.Clone()
	for k, value := range c.Parameters {
		for _, side := range []float64{-1, 1} {
			moved.Parameters[k] = value + side*h
			s := e.Scores(moved, e.Probabilities(moved))
			kernel.Double.Dots(gradient, s.Values, len(counts.Values), firstRows[:n], counts.Values)
			floats.AddScaled(observed.Values[k*n:][:k+1], -side/(2*h), gradient[:k+1])
		}
		moved.Parameters[k] = value
	}
	return observed
}
