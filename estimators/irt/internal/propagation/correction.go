package propagation

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The degrees of the Hermite polynomials in the correction. Those below are
// matched by the sites, and those above add less than the terms left out.
const firstDegree, lastDegree = 3, 6

// shape holds a tilted distribution's means of the normalised Hermite
// polynomials, from the first degree on: its skewness over √6, its excess
// kurtosis over √24, and so on.
type shape [lastDegree - firstDegree + 1]float64

// Correction returns the leading term of the error in [Solver.LogLikelihood],
// to be added to it (Opper, Paquet & Winther 2013).
//
// The true posterior is the normal times Π(1 + εₛ), where 1 + εₛ is the ratio of
// a tilted distribution to the normal's marginal. Single terms have mean 0. For
// a pair whose axes have the posterior correlation ρ, Mehler's formula gives
// E[εₛ·εₜ] = Σₖ ρᵏ·hₛₖ·hₜₖ, where h is the shape.
func (s *Solver[T]) Correction() (sum float64) {
	s.shapes = resized(s.shapes, len(s.factors))
	s.loadings = resized(s.loadings, len(s.factors)*s.n)
	clear(s.loadings)
	for i, f := range s.factors {
		s.shapes[i] = s.shapeOf(i)
		axis, sd := &s.axes[f.axis], math.Sqrt(s.tilts[i].variance)
		loadings := s.loadings[i*s.n:][:s.n]
		s.whiten(axis, loadings)
		floats.Scale(1/sd, loadings)
		for j, other := range s.factors[:i] {
			correlation := floats.Dot(loadings, s.loadings[j*s.n:][:s.n])
			if otherAxis := &s.axes[other.axis]; axis.testlet >= 0 && axis.testlet == otherAxis.testlet {
				shared := axis.testletWeight * otherAxis.testletWeight / s.met(s.n+axis.testlet).precision
				correlation += shared / (sd * math.Sqrt(s.tilts[j].variance))
			}
			power := correlation * correlation
			for k, h := range &s.shapes[i] {
				power *= correlation
				sum += power * h * s.shapes[j][k]
			}
		}
	}
	return sum
}

// whiten sets an axis's loadings on the independent normal variables from which [Solver.Draw] makes the core.
func (g *gaussian) whiten(a *standardAxis, loadings []float64) {
	for k, reciprocal := range g.reciprocals {
		row, loading := g.work[k*g.workWidth+g.n:][:g.n], 0.0
		for j, d := range a.core {
			loading += a.weights[j] * row[d]
		}
		if a.testlet >= 0 {
			t := g.met(g.n + a.testlet)
			loading -= a.testletWeight * floats.Dot(t.coupling[:g.n], row) / t.precision
		}
		loadings[k] = loading * math.Sqrt(reciprocal)
	}
}

func (s *Solver[T]) shapeOf(i int) shape {
	t, points := &s.tilts[i], s.grid.Points
	scale := 1 / math.Sqrt(t.variance)
	var m2, m3, m4, m5, m6 float64
	for q, weight := range s.weights[i*points:][:points] {
		x := (s.grid.standard[q] - t.mean) * scale
		square := x * x
		term := float64(weight) * square
		m2 += term
		m3 += term * x
		term *= square
		m4 += term
		m5 += term * x
		m6 += term * square
	}
	// With a mean of 0 and a variance of 1, the polynomials have these means.
	m2, m3, m4, m5, m6 = m2/t.total, m3/t.total, m4/t.total, m5/t.total, m6/t.total
	return shape{
		m3 / math.Sqrt(6),
		(m4 - 6*m2 + 3) / math.Sqrt(24),
		(m5 - 10*m3) / math.Sqrt(120),
		(m6 - 15*m4 + 45*m2 - 15) / math.Sqrt(720),
	}
}
