package propagation

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The true posterior is the normal times Π(1 + εₛ), where 1 + εₛ is the ratio of
// a tilted distribution to the normal's marginal. Single terms have mean 0, so
// the leading error of the log-likelihood is R = Σ E[εₛ·εₜ] over the pairs of
// factors (Opper, Paquet & Winther 2013). For a pair whose axes have the
// posterior correlation ρ, Mehler's formula gives E[εₛ·εₜ] = Σₖ ρᵏ·hₛₖ·hₜₖ, where
// hₛₖ is the tilted mean of the k-th normalised Hermite polynomial.
//
// Every posterior expectation is a derivative of the log-likelihood, so adding R
// corrects them all: through ρ it changes the covariance of the normal, and
// through h it multiplies each tilted distribution by a polynomial.

// The degrees of the polynomials. Those below are matched by the sites.
const firstDegree, lastDegree = 3, 6

// shape holds h from the first degree on: the skewness over √6, the excess kurtosis over √24, and so on.
type shape [lastDegree - firstDegree + 1]float64

// The norms of the Hermite polynomials, √k!.
var norm3, norm4, norm5, norm6 = math.Sqrt(6), math.Sqrt(24), math.Sqrt(120), math.Sqrt(720)

// correction is one person's R and its derivatives.
type correction struct {
	loglik float64
	// longestPull says how large the correction is.
	longestPull float64
	factors     []correctedFactor
	// core is the change in the covariance of the core, in rows of the gaussian's width.
	core     []float64
	testlets []correctedTestlet
	// vectors is the memory of all the slices in factors and testlets.
	vectors []float64
}

// correctedFactor describes a factor's standardised axis x = effective·η + own·r,
// where r is what the core η leaves unexplained of the factor's testlet.
type correctedFactor struct {
	effective []float64
	own       float64
	testlet   int       // its place among those met, or −1
	variance  float64   // of r
	withCore  []float64 // Cov(η, x)

	shape shape
	// pull is ∂R/∂h, and polynomial the factor on the tilted distribution, in powers of x from 0 up.
	pull       shape
	polynomial [lastDegree + 1]float64
	// With Γ = 2·∂R/∂Cov(x), these are the covariances of η and of r with Σₜ Γₛₜ·xₜ.
	corePartner    []float64
	testletPartner float64
	diagonal       float64 // Γₛₛ
}

// correctedTestlet is the change in a testlet's variance, and in its covariance with the core.
type correctedTestlet struct {
	variance   float64
	covariance []float64
}

// correct works out the correction from the normal and the tilted distributions as they stand.
func (s *Solver[T]) correct() {
	s.leadingError()
	for i := range s.correction.factors {
		s.correction.factors[i].setPolynomial()
	}
	s.correction.setCovariances(&s.gaussian)
}

// leadingError returns R, for a posterior that is not corrected.
func (s *Solver[T]) leadingError() float64 {
	c := &s.correction
	c.allocate(len(s.factors), len(s.testlets), s.n, s.width)
	for i, f := range s.factors {
		s.standardise(&s.axes[f.axis], math.Sqrt(s.tilts[i].variance), &c.factors[i])
		c.factors[i].shape = s.shapeOf(i)
	}
	c.addPairs()
	c.moderate()
	return c.loglik
}

func (c *correction) allocate(factors, testlets, core, width int) {
	c.vectors = resized(c.vectors, core*(3*factors+testlets+width))
	clear(c.vectors)
	rest := c.vectors
	take := func(n int) (taken []float64) {
		taken = rest[:n]
		rest = rest[n:]
		return taken
	}
	c.loglik = 0
	c.core = take(core * width)
	c.factors = resized(c.factors, factors)
	for i := range c.factors {
		c.factors[i] = correctedFactor{effective: take(core), withCore: take(core), corePartner: take(core)}
	}
	c.testlets = resized(c.testlets, testlets)
	for i := range c.testlets {
		c.testlets[i] = correctedTestlet{covariance: take(core)}
	}
}

// standardise describes an axis whose posterior SD is given.
func (g *gaussian) standardise(a *standardAxis, sd float64, f *correctedFactor) {
	for k, d := range a.core {
		f.effective[d] = a.weights[k] / sd
		floats.AddScaled(f.withCore, f.effective[d], g.row(int(d))[:g.n])
	}
	f.testlet = -1
	if a.testlet >= 0 {
		f.testlet = int(g.places[a.testlet]) - 1
		t := &g.testlets[f.testlet]
		f.own = a.testletWeight / sd
		f.variance = 1 / t.precision
		floats.AddScaled(f.effective, -f.own*f.variance, t.coupling[:g.n])
		floats.AddScaled(f.withCore, f.own, t.covariance[:g.n])
	}
}

func (s *Solver[T]) shapeOf(i int) shape {
	t := &s.tilts[i]
	weights, nodes := s.liveRange(i)
	scale := 1 / math.Sqrt(t.tiltedVariance)
	var m3, m4, m5, m6 float64
	for q, weight := range weights {
		x := (nodes[q] - t.tiltedMean) * scale
		term := float64(weight) * x * x * x
		m3 += term
		m4 += term * x
		m5 += term * (x * x)
		m6 += term * (x * x * x)
	}
	m3 = m3 / t.total
	m4 = m4 / t.total
	m5 = m5 / t.total
	m6 = m6 / t.total
	// With a mean of 0 and a variance of 1, the polynomials have these means.
	return shape{m3 / norm3, (m4 - 3) / norm4, (m5 - 10*m3) / norm5, (m6 - 15*m4 + 30) / norm6}
}

// mostPaired is the number of factors up to which every pair is taken. With more, the core is known so well that
// factors are nearly normal along it, and only those of one small testlet are still joined.
const mostPaired = 64

// addPairs sums R and its derivatives over the pairs of factors.
func (c *correction) addPairs() {
	if len(c.factors) <= mostPaired {
		for i := range c.factors {
			for j := range i {
				c.factors[i].addPair(&c.factors[j])
			}
		}
	} else {
		c.addPairsInTestlets()
	}
	for i := range c.factors {
		f := &c.factors[i]
		c.loglik += floats.Dot(f.shape[:], f.pull[:]) / 2
		floats.AddScaled(f.corePartner, f.diagonal, f.withCore)
		f.testletPartner += f.diagonal * f.own * f.variance
	}
}

func (c *correction) addPairsInTestlets() {
	members := make([][]*correctedFactor, len(c.testlets))
	for i := range c.factors {
		if f := &c.factors[i]; f.testlet >= 0 {
			members[f.testlet] = append(members[f.testlet], f)
		}
	}
	for _, factors := range members {
		for i := 0; i < len(factors) && len(factors) <= mostPaired; i++ {
			for _, other := range factors[:i] {
				factors[i].addPair(other)
			}
		}
	}
}

// addPair adds the derivatives of one pair's term of R to both factors.
func (f *correctedFactor) addPair(g *correctedFactor) {
	rho := 0.0
	for d, e := range f.effective {
		rho += e * g.withCore[d]
	}
	sameTestlet := f.testlet >= 0 && f.testlet == g.testlet
	if sameTestlet {
		rho += f.own * g.own * f.variance
	}
	// The derivative by ρ is Σₖ k·ρᵏ⁻¹·h·h′.
	power := rho * rho
	degree := float64(firstDegree)
	derivative := 0.0
	for k := range f.shape {
		derivative += degree * power * f.shape[k] * g.shape[k]
		power *= rho
		degree++
		f.pull[k] += power * g.shape[k]
		g.pull[k] += power * f.shape[k]
	}
	f.diagonal -= derivative * rho
	g.diagonal -= derivative * rho
	for d := range f.corePartner {
		f.corePartner[d] += derivative * g.withCore[d]
		g.corePartner[d] += derivative * f.withCore[d]
	}
	if sameTestlet {
		f.testletPartner += derivative * g.own * f.variance
		g.testletPartner += derivative * f.own * f.variance
	}
}

// moderate scales the correction down where it is not small, as for a posterior
// with two modes. The first term of a series is then no guide to its sum.
func (c *correction) moderate() {
	// A pull of this length is halved.
	const large = 1.0
	longest := 0.0
	for i := range c.factors {
		longest = max(longest, floats.Dot(c.factors[i].pull[:], c.factors[i].pull[:]))
	}
	c.longestPull = math.Sqrt(longest)
	scale := 1 / (1 + longest/(large*large))
	c.loglik *= scale
	for i := range c.factors {
		f := &c.factors[i]
		floats.Scale(scale, f.pull[:])
		floats.Scale(scale, f.corePartner)
		f.testletPartner *= scale
	}
}

// setPolynomial expands 1 + Σₖ pullₖ·Iₖ(x), where Iₖ is the influence function of
// hₖ: the Hermite polynomial Hₖ(x) − hₖ, less what standardising x takes away,
// x·E[Hₖ′] + (x² − 1)·E[x·Hₖ′]/2.
func (f *correctedFactor) setPolynomial() {
	h := &f.shape
	pull := &f.pull
	c3 := pull[0] / norm3
	c4 := pull[1] / norm4
	c5 := pull[2] / norm5
	c6 := pull[3] / norm6
	// These are the means of the polynomials before they are normalised, for which He′ₖ = k·Heₖ₋₁.
	m3 := h[0] * norm3
	m4 := h[1] * norm4
	m5 := h[2] * norm5
	m6 := h[3] * norm6
	level := c3*m3 + c4*m4 + c5*m5 + c6*m6
	shift := 4*c4*m3 + 5*c5*m4 + 6*c6*m5
	spread := (3*c3*m3 + 4*c4*m4 + c5*(5*m5+20*m3) + c6*(6*m6+30*m4)) / 2
	f.polynomial = [...]float64{
		1 + 3*c4 - 15*c6 - level + spread,
		-3*c3 + 15*c5 - shift,
		-6*c4 + 45*c6 - spread,
		c3 - 10*c5,
		c4 - 15*c6,
		c5,
		c6,
	}
}

// setCovariances applies ΔCov(a, b) = Σₛₜ Cov(a, xₛ)·Γₛₜ·Cov(xₜ, b).
func (c *correction) setCovariances(g *gaussian) {
	for i := range c.factors {
		f := &c.factors[i]
		for d, covariance := range f.withCore {
			floats.AddScaled(c.core[d*g.width:][:g.n], covariance, f.corePartner)
		}
		if f.testlet >= 0 {
			t := &c.testlets[f.testlet]
			t.variance += f.own * f.variance * f.testletPartner
			floats.AddScaled(t.covariance, f.own*f.variance, f.corePartner)
		}
	}
	// So far those are of r. The testlet itself is r − coupling·η/precision.
	for i := range c.testlets {
		t := &c.testlets[i]
		coupling := g.testlets[i].coupling[:g.n]
		conditional := 1 / g.testlets[i].precision
		t.variance -= conditional * floats.Dot(coupling, t.covariance)
		for d := range t.covariance {
			t.covariance[d] -= conditional * floats.Dot(coupling, c.core[d*g.width:][:g.n])
		}
		t.variance -= conditional * floats.Dot(coupling, t.covariance)
	}
}

// addTo corrects the covariances of a normal that has just been solved.
func (c *correction) addTo(g *gaussian) {
	floats.Add(g.inverse, c.core)
	for i := range c.testlets {
		g.testlets[i].variance += c.testlets[i].variance
		floats.Add(g.testlets[i].covariance[:g.n], c.testlets[i].covariance)
	}
}

// reshape multiplies a tilted distribution by its polynomial, and finds its moments anew.
func (s *Solver[T]) reshape(i int) {
	t := &s.tilts[i]
	p := &s.correction.factors[i].polynomial
	weights, nodes := s.liveRange(i)
	sd := math.Sqrt(t.tiltedVariance)
	scale := 1 / sd
	var total, first, second float64
	for q, weight := range weights {
		x := (nodes[q] - t.tiltedMean) * scale
		square := x * x
		factor := p[0] + p[1]*x + square*(p[2]+p[3]*x+square*(p[4]+p[5]*x+square*p[6]))
		// Far in a tail the polynomial may be negative.
		if factor < 0 {
			factor = 0
		}
		reshaped := float64(weight) * factor
		weights[q] = T(reshaped)
		total += reshaped
		first += reshaped * x
		second += reshaped * square
	}
	first /= total
	t.reshapedTotal = total
	t.tiltedMean += sd * first
	t.tiltedVariance = max(s.leastVariance(), t.tiltedVariance*(second/total-first*first))
}

// addAxisGradient adds the derivative of R by the weights of a factor's axis,
// but for the part that the corrected covariance already holds.
func (c *correction) addAxisGradient(g *gaussian, a *standardAxis, i int, scale float64, gradient []float64) {
	f := &c.factors[i]
	for k, d := range a.core {
		gradient[k] += scale * f.corePartner[d]
	}
	if f.testlet >= 0 {
		throughCore := f.variance * floats.Dot(g.testlets[f.testlet].coupling[:g.n], f.corePartner)
		gradient[len(a.core)] += scale * (f.testletPartner - throughCore)
	}
}
