package irt

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// sheet is scratch space for evaluating curves at one set of nodes.
type sheet struct {
	nodes []float64
	p, s  engine.Table
}

// resize shapes a table, in the same memory where there is room. Its values are arbitrary.
func resize(t *engine.Table, rows, points int) {
	if cap(t.Values) < rows*points {
		t.Values = make([]float64, rows*points)
	}
	*t = engine.Table{Points: points, Width: points, Values: t.Values[:rows*points]}
}

// evaluate sets p.
func (w *sheet) evaluate(c curve) {
	resize(&w.p, c.steps+1, len(w.nodes))
	c.probabilities(w.nodes, w.p)
}

// differentiate sets s from the given probabilities.
func (w *sheet) differentiate(c curve, p engine.Table) {
	resize(&w.s, len(c.parameters)*(c.steps+1), len(w.nodes))
	c.scores(p, w.s)
}

// gradients sets p, and returns ∂ log P(score)/∂θ with a row for each score.
func (w *sheet) gradients(c curve) engine.Table {
	w.evaluate(c)
	w.differentiate(c, w.p)
	u := w.s.Rows(0, c.steps+1)
	floats.Scale(c.slope(), u.Values)
	return u
}

// information sets dst to the item's Fisher information, Σ P·(∂ log P/∂θ)².
func (w *sheet) information(c curve, dst []float64) {
	if c.steps == 1 {
		resize(&w.p, 2, len(w.nodes))
		c.logistic(0, w.nodes, w.p.Row(1), w.p.Row(0))
		c.binaryInformation(w.p.Row(1), w.p.Row(0), dst)
		return
	}
	u := w.gradients(c)
	clear(dst)
	for score := range c.steps + 1 {
		p := w.p.Row(score)
		for q, g := range u.Row(score) {
			dst[q] += p[q] * g * g
		}
	}
}

// expected sets p, and sets dst to the expected score.
func (w *sheet) expected(c curve, dst []float64) {
	w.evaluate(c)
	clear(dst)
	for score := 1; score <= c.steps; score++ {
		floats.AddScaled(dst, float64(score), w.p.Row(score))
	}
}
