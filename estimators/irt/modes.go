package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/engine"
	"github.com/psyql/psyql/estimators/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// ML, MAP and WLE each solve g(θ) = 0, where g is made of sums over a person's
// items. Those sums are tabulated for everyone at once and interpolated. Unlike
// Newton's method, this sees every root, and a 3PL likelihood can have several.

// ruler places nodes at θ = centre + width·sinh(u) for equally spaced u: close
// together among the population, and reaching far beyond it.
type ruler struct {
	centre, width, first, step float64
	nodes                      []float64
}

func newRuler(space *Space, bank []int) ruler {
	span, sd := covering(space.Groups, 4)
	r := ruler{centre: (span.low + span.high) / 2, width: (span.high - span.low) / 2}
	slope, reach := 1/sd, 10*r.width
	for _, item := range bank {
		c := space.model.curves[item]
		a := math.Abs(c.slope())
		slope = max(slope, min(a, steepest/sd)*math.Sqrt(float64(c.steps)))
		for _, d := range c.intercepts() {
			if far := math.Abs(-d/c.slope()-r.centre) + 8/a; far < 100*r.width {
				reach = max(reach, far)
			}
		}
	}
	r.first = -math.Asinh(reach / r.width)
	r.nodes = make([]float64, kernel.Pad(int(-2*r.first*r.width*slope/0.4)))
	r.step = -2 * r.first / float64(len(r.nodes)-1)
	for q := range r.nodes {
		r.nodes[q], _ = r.at(float64(q))
	}
	return r
}

// at returns θ at a fractional node, and its rate of change per node.
func (r ruler) at(q float64) (theta, rate float64) {
	e := math.Exp(r.first + q*r.step)
	return r.centre + r.width*(e-1/e)/2, r.width * r.step * (e + 1/e) / 2
}

// interpolate evaluates the quintic through the six values around node q, and its slope, at x.
func interpolate(values []float64, q int, x float64) (y, slope float64) {
	differences := [6]float64(values[q-2:])
	for order := 1; order < 6; order++ {
		for i := 5; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / float64(order)
		}
	}
	for i := 5; i >= 0; i-- {
		offset := x - float64(q-2+i)
		y, slope = y*offset+differences[i], slope*offset+y
	}
	return y, slope
}

// highest returns the node after which g falls through zero at the highest
// maximum of its integral, or −1 if an end of the ruler is higher.
func (r ruler) highest(g []float64) int {
	best, height, top := -1, 0.0, 0.0
	for q := 2; q < len(g)-3; q++ {
		width := r.nodes[q+1] - r.nodes[q]
		if g[q] > 0 && g[q+1] <= 0 {
			if peak := height + width*g[q]*g[q]/(g[q]-g[q+1])/2; peak > top+1e-9 {
				best, top = q, peak
			}
		}
		height += width * (g[q] + g[q+1]) / 2
	}
	if height > top-1e-9 {
		return -1
	}
	return best
}

// root finds where g crosses zero after node q, and the slope −g′(θ) there.
func (r ruler) root(g []float64, q int) (x, theta, curvature float64) {
	x = float64(q) + g[q]/(g[q]-g[q+1])
	for range 3 {
		y, slope := interpolate(g, q, x)
		if curvature = -slope; slope < 0 {
			x = min(max(x-y/slope, float64(q)), float64(q+1))
		}
	}
	theta, rate := r.at(x)
	return x, theta, curvature / rate
}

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
