package propagation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// A normal prior is exactly a mixture of normals that are narrow along one direction d, which is one SD long:
//
//	N(0, Σ) = ∫ N(c·d, Σ − (1 − w²)·d·dᵀ) · N(c; 0, 1 − w²) dc.
//
// With d the way in which guesses turn into knowledge, no component has room for two modes, and expectation
// propagation holds for each. The posterior is the mixture of their posteriors, weighted by their likelihoods.
const (
	// componentSD is w. Its precision outweighs the negative curvature of a dozen steep items' guesses.
	componentSD = 0.35
	// centreVariance is that of c.
	centreVariance = 1 - componentSD*componentSD
	// centreSpacing gives the trapezoidal rule in c a relative error of at most 0.0004.
	centreSpacing = 0.5
	// componentMismatch is the accuracy of a component, in its own SDs.
	componentMismatch = 1e-4
)

// needsMixture reports whether guessing may have left the posterior too far from normal for its sites.
func (s *Solver[T]) needsMixture(settled bool) bool {
	// Up to this pull, the correction leaves errors of a few hundredths of an SD.
	const mostPull = 0.2
	// One factor's tilted distribution is the posterior itself.
	if !s.guessing || len(s.factors) < 2 || s.n+len(s.testlets) > MostCore {
		return false
	}
	// The components of more factors than are paired would go without a correction.
	strained := s.corrected && s.correction.longestPull > mostPull && len(s.factors) <= mostPaired
	return !settled || strained || s.sectionDeparts()
}

// mixture is the sums over a posterior's components, each weighted by its likelihood over exp(top).
type mixture struct {
	top, total float64
	// first and second are the moments of η, and marginals has a row of weights for each factor.
	first     []float64
	second    engine.Symmetric
	marginals []float64
}

// solveMixture replaces the normal's moments, the tilted distributions and the log-likelihood by the mixture's.
func (s *Solver[T]) solveMixture() {
	part := s.componentSolver()
	narrow, direction := part.narrow(s.metCovariance())
	p, proper := newPrior(Normal{Core: narrow})
	if !proper {
		return
	}
	m := mixture{
		top: math.Inf(-1), first: make([]float64, part.n), second: engine.NewSymmetric(part.n),
		marginals: make([]float64, len(s.weights)),
	}
	centres := distuv.Normal{Sigma: math.Sqrt(centreVariance)}
	sites := make([]site, len(s.factors))
	last := int(s.grid.Reach / centreSpacing)
	for node := -last; node <= last; node++ {
		c := float64(node) * centreSpacing
		floats.ScaleTo(part.priorMean, c, direction)
		for i := range part.tilts {
			part.tilts[i].offset = s.tilts[i].offset + part.offset(&part.axes[i])
		}
		part.sites = sites
		part.approximate(&p, Accuracy{Absolute: componentMismatch, Corrections: EnoughCorrections})
		part.addComponent(&m, math.Log(centreSpacing)+centres.LogProb(c)+part.logLikelihood)
	}
	s.adopt(&m)
}

// narrow returns the components' covariance, and d. It is the direction that the prior associates with the sum of
// the factors' axes, each weighted by how much its factor rests on guesses.
func (s *Solver[T]) narrow(covariance engine.Symmetric) (narrow engine.Symmetric, direction []float64) {
	sum := make([]float64, s.n)
	for i, a := range s.axes {
		rise := s.convexRise(i)
		for k, d := range a.core {
			sum[d] += rise * a.weights[k]
		}
	}
	direction = make([]float64, s.n)
	for d := range direction {
		for e, weight := range sum {
			direction[d] += *covariance.At(d, e) * weight
		}
	}
	floats.Scale(1/math.Sqrt(floats.Dot(direction, sum)), direction)
	narrow = engine.NewSymmetric(s.n)
	for d := range direction {
		for e := range d + 1 {
			*narrow.At(d, e) = *covariance.At(d, e) - centreVariance*direction[d]*direction[e]
		}
	}
	return narrow, direction
}

// convexRise returns the root of the greatest second difference of a factor's logarithm, with the sign of its slope
// there. It is 0 for a log-concave factor.
func (s *Solver[T]) convexRise(i int) (rise float64) {
	curve := s.curve(i)
	for q := 1; q+1 < len(curve); q++ {
		if second := float64(curve[q-1] - 2*curve[q] + curve[q+1]); second > rise*rise {
			rise = math.Copysign(math.Sqrt(second), float64(curve[q+1]-curve[q-1]))
		}
	}
	return rise
}

// metCovariance returns the prior covariance of the core, and then of the testlets that the person has met.
func (g *gaussian) metCovariance() engine.Symmetric {
	covariance := engine.NewSymmetric(g.n + len(g.testlets))
	for d := range g.n {
		for e := range d + 1 {
			*covariance.At(d, e) = *g.prior.Core.At(d, e)
		}
	}
	for i, t := range g.testlets {
		*covariance.At(g.n+i, g.n+i) = g.prior.Testlets[t.index]
	}
	return covariance
}

// componentSolver returns a solver of the person's factors, each on an axis of its own number. A component correlates
// the testlets, so all the dimensions met are its core. They are deviations from the prior mean.
func (s *Solver[T]) componentSolver() *Solver[T] {
	n := s.n + len(s.testlets)
	part := &Solver[T]{
		Tables:    &Tables[T]{grid: s.grid},
		gaussian:  newGaussian(n, 0),
		kernels:   s.kernels,
		priorMean: make([]float64, n),
		tilts:     make([]tilt, len(s.factors)),
		curves:    s.curves,
		weights:   make([]T, len(s.weights)),
		live:      make([]uint32, len(s.live)),
		terms:     s.terms,
	}
	for i, f := range s.factors {
		a := s.axes[f.axis]
		if a.testlet >= 0 {
			a.core = append(slices.Clip(a.core), uint32(s.n+int(s.places[a.testlet])-1))
			a.weights = append(slices.Clip(a.weights), a.testletWeight)
		}
		part.axes = append(part.axes, standardAxis{core: a.core, weights: a.weights, testlet: -1})
		part.factors = append(part.factors, factor{axis: int32(i)})
	}
	return part
}

// addComponent adds a component's posterior to the sums.
func (s *Solver[T]) addComponent(m *mixture, logWeight float64) {
	if logWeight > m.top {
		m.scale(math.Exp(m.top - logWeight))
		m.top = logWeight
	}
	weight := math.Exp(logWeight - m.top)
	if !(weight > 0) {
		return
	}
	m.total += weight
	for d := range m.first {
		m.first[d] += weight * s.Mean(d)
		for e := range d + 1 {
			*m.second.At(d, e) += weight * (s.Covariance(d, e) + s.Mean(d)*s.Mean(e))
		}
	}
	points := s.grid.Points
	for i, t := range s.tilts {
		for k := i * points; k < (i+1)*points; k++ {
			m.marginals[k] += weight / t.reshapedTotal * float64(s.weights[k])
		}
	}
}

func (m *mixture) scale(by float64) {
	m.total *= by
	floats.Scale(by, m.first)
	floats.Scale(by, m.second.Values)
	floats.Scale(by, m.marginals)
}

func (m *mixture) covariance(d, e int) float64 { return *m.second.At(d, e) - m.first[d]*m.first[e] }

// adopt makes a mixture the person's posterior. The testlets stay independent, given the core.
func (s *Solver[T]) adopt(m *mixture) {
	s.logLikelihood = m.top + math.Log(m.total)
	m.scale(1 / m.total)
	s.kernels.Round(s.weights, m.marginals)
	for i := range s.tilts {
		s.tilts[i].reshapedTotal = 1
	}
	core := engine.NewSymmetric(s.n)
	for d := range s.n {
		for e := range d + 1 {
			*core.At(d, e) = m.covariance(d, e)
		}
	}
	copy(s.mean, m.first[:s.n])
	s.inverter.load(core)
	s.invert() // which gives the precision
	for i := range s.testlets {
		t := &s.testlets[i]
		t.mean = m.first[s.n+i]
		t.variance = m.covariance(s.n+i, s.n+i)
		for d := range s.n {
			t.covariance[d] = m.covariance(s.n+i, d)
		}
		// The regression of the testlet on the core gives its conditional distribution.
		s.timesCovariance(t.coupling, t.covariance)
		t.precision = 1 / (t.variance - floats.Dot(t.coupling, t.covariance))
		floats.Scale(-t.precision, t.coupling)
		t.linear = t.precision*t.mean + floats.Dot(t.coupling, s.mean)
	}
	// Draws need the factors of the precision, which inverting it again leaves.
	for d := range s.n {
		copy(core.Values[d*s.n:][:s.n], s.row(d))
	}
	s.inverter.load(core)
	s.invert()
}
