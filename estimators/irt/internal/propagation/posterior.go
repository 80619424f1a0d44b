package propagation

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// Mean returns the posterior mean of a dimension.
func (s *Solver[T]) Mean(d int) float64 {
	if d < s.n {
		return s.priorMean[d] + s.mean[d]
	}
	if t := s.met(d); t != nil {
		return s.priorMean[d] + t.mean
	}
	return s.priorMean[d]
}

// met returns the entry of the testlet that is dimension d, or nil if the person has not met it.
func (g *gaussian) met(d int) *testlet {
	if place := g.places[d-g.n]; place > 0 {
		return &g.testlets[place-1]
	}
	return nil
}

// Covariance returns the posterior covariance of two dimensions.
func (s *Solver[T]) Covariance(d, e int) float64 {
	d, e = min(d, e), max(d, e)
	if e < s.n {
		return s.row(d)[e]
	}
	last := s.met(e)
	switch {
	case last == nil:
		return s.prior.Covariance(d, e)
	case d == e:
		return last.variance
	case d < s.n:
		return last.covariance[d]
	}
	if first := s.met(d); first != nil {
		return -floats.Dot(first.coupling, last.covariance) / first.precision
	}
	return 0
}

// Marginal sets dst to the posterior probability of each node of an axis. On an
// axis where the person has answered, that is the tilted distribution, which
// keeps the skew that the normal lacks.
func (s *Solver[T]) Marginal(axis int, dst []float64) {
	points := s.grid.Points
	if i, answered := s.factorOn(axis); answered {
		for q, weight := range s.weights[i*points:][:points] {
			dst[q] = float64(weight) / s.tilts[i].reshapedTotal
		}
		return
	}
	mean, variance := s.along(&s.axes[axis])
	mean += s.offset(&s.axes[axis])
	// The grid resolves the axes on which somebody answered; on another, the normal may be narrower than a cell.
	variance = max(variance, s.leastVariance())
	top := math.Inf(-1)
	for q, t := range s.grid.standard {
		dst[q] = -(t - mean) * (t - mean) / (2 * variance)
		top = max(top, dst[q])
	}
	total, _ := kernel.Double.Exp(dst[:points], top, exponentFloor, s.spareLive)
	floats.Scale(1/total, dst[:points])
}

// factorOn searches the person's factors, which are in the order of their axes.
func (s *Solver[T]) factorOn(axis int) (i int, found bool) {
	return slices.BinarySearchFunc(s.factors, axis, func(f factor, axis int) int { return int(f.axis) - axis })
}

// BoundPrecision raises each element of dst, where need be, until the diagonal matrix of them is at least the
// sites' precision Σ τ·w·wᵀ on the core (Gershgorin's bound). Scratch is as long as dst.
func (s *Solver[T]) BoundPrecision(dst, scratch []float64) {
	clear(scratch)
	for i, f := range s.factors {
		axis := &s.axes[f.axis]
		length := floats.Norm(axis.weights, 1) * max(0, s.sites[i].precision)
		for k, d := range axis.core {
			scratch[d] += length * math.Abs(axis.weights[k])
		}
	}
	for d, precision := range scratch {
		dst[d] = max(dst[d], precision)
	}
}

// AxisGradient sets the derivative of the person's log-likelihood by the weights of an axis.
func (s *Solver[T]) AxisGradient(axis int, gradient []float64) {
	clear(gradient)
	if i, answered := s.factorOn(axis); answered {
		s.addAxisGradient(i, 1, gradient)
	}
}

// Draw sets theta to a draw from the normal posterior.
func (s *Solver[T]) Draw(random *rand.Rand, theta []float64) {
	s.draw(random, theta)
	floats.Add(theta, s.priorMean)
}

// Sampler draws persons from a population. It is not changed by use.
type Sampler struct{ gaussian }

// NewSampler prepares to draw from a population.
func NewSampler(population Normal) (*Sampler, error) {
	p, proper := newPrior(population)
	if !proper {
		return nil, ErrCovariance
	}
	s := &Sampler{newGaussian(population.Core.N, len(population.Testlets))}
	s.reset(&p)
	s.solve()
	return s, nil
}

// Draw sets theta to a new person's abilities.
func (s *Sampler) Draw(random *rand.Rand, theta []float64) {
	s.draw(random, theta)
	floats.Add(theta, s.prior.Mean)
}

// draw sets theta to a draw of the deviation from the prior mean.
func (g *gaussian) draw(random *rand.Rand, theta []float64) {
	// The covariance is L⁻ᵀ·D⁻¹·L⁻¹, so the rows of L⁻¹ take independent normal weights.
	core := theta[:g.n]
	copy(core, g.mean)
	for k, reciprocal := range g.reciprocals {
		floats.AddScaled(core, math.Sqrt(reciprocal)*random.NormFloat64(), g.work[k*g.workWidth+g.n:][:g.n])
	}
	for d := g.n; d < len(theta); d++ {
		if t := g.met(d); t != nil {
			pull := floats.Dot(t.coupling[:g.n], core)
			theta[d] = (t.linear-pull)/t.precision + random.NormFloat64()/math.Sqrt(t.precision)
		} else {
			theta[d] = math.Sqrt(g.prior.Testlets[d-g.n]) * random.NormFloat64()
		}
	}
}
