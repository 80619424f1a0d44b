package propagation

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Right answers to hard items are either guesses or the mark of a high ability, so a posterior can have a mode near
// the prior mean and another far above it. Sites that have settled on one know nothing of the other. Both lie about
// on the line from the prior mean through the normal's mean μ, along which the true posterior is cheap to see.

// section is the true posterior on the line η = λ·μ.
type section struct {
	// nodes are values of λ, and weights the density at each.
	nodes, weights []float64
}

func (c *section) highest() float64 { return c.nodes[floats.MaxIdx(c.weights)] }

// sectionDeparts reports whether the posterior's section has another mean or SD than the normal's.
func (s *Solver[T]) sectionDeparts() bool {
	// This is in SDs, times the root of the dimensions. The skew of a single mode seldom gives so much.
	const usualMismatch = 0.15
	// The sites' linear terms are (Σ⁻¹ + their precision)·μ.
	var priorPrecision, sitesPrecision float64
	for _, t := range s.tilts {
		deviation := t.mean - t.offset
		priorPrecision += deviation * (t.used.shift - t.used.precision*t.mean)
		sitesPrecision += deviation * deviation * t.used.precision
	}
	if !(priorPrecision > 0) {
		return false
	}
	s.setSection(math.Sqrt(priorPrecision))
	mean, sd := stat.PopMeanStdDev(s.section.nodes, s.section.weights)
	perSD := math.Sqrt(priorPrecision + sitesPrecision)
	return math.Hypot((mean-1)*perSD, sd*perSD-1) > usualMismatch*math.Sqrt(float64(s.n+len(s.testlets)))
}

// setSection follows the line as far as the grid reaches. The length is that of μ in SDs of the prior.
func (s *Solver[T]) setSection(length float64) {
	c := &s.section
	points := s.grid.Points
	c.nodes = floats.ScaleTo(resized(c.nodes, points), s.grid.Reach/length, s.grid.standard)
	c.weights = resized(c.weights, points)
	for q, lambda := range c.nodes {
		c.weights[q] = -lambda * lambda * length * length / 2
	}
	perSpacing := 1 / s.grid.spacing()
	for i, t := range s.tilts {
		curve := s.curve(i)
		for q, lambda := range c.nodes {
			place := (1 + t.offset + lambda*(t.mean-t.offset)) * perSpacing
			below := min(max(int(place), 0), points-2)
			c.weights[q] += float64(curve[below]) + (place-float64(below))*float64(curve[below+1]-curve[below])
		}
	}
	top := floats.Max(c.weights)
	for q, logDensity := range c.weights {
		c.weights[q] = math.Exp(logDensity - top)
	}
}
