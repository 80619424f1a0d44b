package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// ML, MAP and WLE each solve g(θ) = 0, where g is made of sums over a person's
// items. Those sums are tabulated for everyone at once and interpolated. Unlike
// Newton's method, this sees every root, and a 3PL likelihood can have several.

func modes(job *work.Job, block *model.Block, method Method, record func(person int, a Ability)) error {
	space := block.Space.(*Space)
	r := newRuler(space, block.Bank)
	n, sections := len(r.nodes), 1
	if method == WLE {
		sections = 3
	}
	table, err := tabulate(job, block.Layout, r.nodes, sections*n, func(w *sheet, item int, rows engine.Table) {
		c := space.model.curves[block.Bank[item]]
		if method == WLE {
			w.warm(c, rows)
		}
		u := w.gradients(c)
		for score := range rows.Len() {
			copy(rows.Row(score), u.Row(score))
		}
	})
	if err != nil {
		return err
	}
	for g := 0; method == MAP && g < len(space.Groups); g++ {
		mean, sd := space.Groups[g].moments()
		for q, theta := range r.nodes {
			table.Row(g)[q] = (mean - theta) / (sd * sd)
		}
	}
	return block.Layout.Sums(job, table, func(_, person int, sums []float64) {
		g := sums[:n]
		for q := 0; method == WLE && q < n; q++ {
			g[q] += sums[2*n+q] / (2*sums[n+q] + 1e-300)
		}
		if q := r.highest(g); q >= 0 {
			x, theta, information := r.root(g, q)
			if method == WLE {
				information, _ = interpolate(sums[n:2*n], q, x)
			}
			record(block.Person[person], Ability{model.Number(theta), model.Number(1 / math.Sqrt(information))})
		}
	})
}

// warm sets the second and third sections of each row to the information I and
// to J = Σ P′·P″/P, for Warm's equation ∂ log L/∂θ + J/2I = 0. With U = P′/P,
// I = Σ P·U² gives J = (I′ + Σ P·U³)/2.
func (w *sheet) warm(c curve, rows engine.Table) {
	const h = 1e-4 // logits
	n := len(w.nodes)
	information, j := rows.Row(0)[n:2*n], rows.Row(0)[2*n:]
	moved := curve{c.kind, c.steps, make([]float64, len(c.parameters))}
	for _, side := range []float64{-1, 1} {
		copy(moved.parameters, c.parameters)
		floats.AddConst(side*h, moved.intercepts())
		w.information(moved, information)
		floats.AddScaled(j, side*c.slope()/(4*h), information)
	}
	w.information(c, information)
	gradients := w.gradients(c)
	for score := range rows.Len() {
		for q, u := range gradients.Row(score) {
			j[q] += w.p.Row(score)[q] * u * u * u / 2
		}
	}
	for score := 1; score < rows.Len(); score++ {
		copy(rows.Row(score), rows.Row(0))
	}
}
