package propagation

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// logProduct is the logarithm of a product of many positive factors, for the price of few logarithms.
type logProduct struct{ log, rest float64 }

func newLogProduct() logProduct { return logProduct{rest: 1} }

func (p *logProduct) times(x float64) {
	p.rest *= x
	if p.rest > 1e100 || p.rest < 1e-100 {
		p.log += math.Log(p.rest)
		p.rest = 1
	}
}

func (p *logProduct) value() float64 { return p.log + math.Log(p.rest) }

// prior is a [Normal] in the form in which each person starts from it.
type prior struct {
	Normal
	// start is the inverter's work for the precision of the core.
	start          []float64
	logDeterminant float64 // of the core's covariance
}

// newPrior reports whether the covariance is positive definite.
func newPrior(n Normal) (prior, bool) {
	v := newInverter(n.Core.N)
	v.load(n.Core)
	if !v.invert() {
		return prior{}, false
	}
	p := prior{Normal: n}
	precision := engine.NewSymmetric(v.n)
	for i := range v.n {
		p.logDeterminant -= math.Log(v.reciprocals[i])
		copy(precision.Values[i*v.n:][:v.n], v.row(i))
	}
	v.load(precision)
	p.start = v.work
	return p, true
}

// standardAxis is an axis in the grid's standard units: t = weights·θ − centre.
type standardAxis struct {
	core    []uint32
	weights []float64
	// testlet counts from 0, and is −1 if there is none.
	testlet       int
	testletWeight float64
	centre        float64
}

func newStandardAxis(a Axis, core int, centre, radius float64) standardAxis {
	s := standardAxis{testlet: -1, centre: centre / radius}
	for k, d := range a.Dimensions {
		if d >= core {
			s.testlet = d - core
			s.testletWeight = a.Weights[k] / radius
			break
		}
		s.core = append(s.core, uint32(d))
		s.weights = append(s.weights, a.Weights[k]/radius)
	}
	return s
}

// gaussian is one person's normal posterior of η, the deviation of θ from its prior mean.
type gaussian struct {
	// The inverter's result is the covariance V of the core.
	inverter
	prior *prior
	// linear is the core's precision times its mean.
	linear, mean []float64
	// testlets are those that the person has met. Places holds 1 + each testlet's index among them, or 0.
	testlets []testlet
	places   []int32
}

// testlet is the posterior of a testlet's deviation u. Given the core η, it is
// normal with mean (linear − coupling·η)/precision.
type testlet struct {
	index             int
	precision, linear float64
	coupling          []float64
	// The moments of u, and its covariance with the core.
	mean, variance float64
	covariance     []float64
}

func newGaussian(core, testlets int) gaussian {
	return gaussian{
		inverter: newInverter(core),
		linear:   make([]float64, kernel.Pad(core)),
		mean:     make([]float64, kernel.Pad(core)),
		places:   make([]int32, testlets),
	}
}

// reset makes the distribution the prior.
func (g *gaussian) reset(p *prior) {
	g.prior = p
	copy(g.work, p.start)
	clear(g.linear)
	for i := range g.testlets {
		g.places[g.testlets[i].index] = 0
	}
	g.testlets = g.testlets[:0]
}

// meet returns a testlet's entry, which it makes if there is none.
func (g *gaussian) meet(index int) *testlet {
	if place := g.places[index]; place > 0 {
		return &g.testlets[place-1]
	}
	if len(g.testlets) == cap(g.testlets) {
		g.testlets = append(g.testlets, testlet{})
	} else {
		g.testlets = g.testlets[:len(g.testlets)+1]
	}
	g.places[index] = int32(len(g.testlets))
	t := &g.testlets[len(g.testlets)-1]
	if t.coupling == nil {
		t.coupling = make([]float64, g.width)
		t.covariance = make([]float64, g.width)
	}
	clear(t.coupling)
	t.index = index
	t.precision = 1 / g.prior.Testlets[index]
	t.linear = 0
	return t
}

// multiply takes in the factor exp(shift·x − precision·x²/2), where x = weights·η.
func (g *gaussian) multiply(a *standardAxis, shift, precision float64) {
	for j, d := range a.core {
		w := a.weights[j]
		g.linear[d] += shift * w
		row := g.work[int(d)*g.workWidth:]
		for k, e := range a.core {
			row[e] += precision * w * a.weights[k]
		}
	}
	if a.testlet < 0 {
		return
	}
	t := g.meet(a.testlet)
	w := a.testletWeight
	t.linear += shift * w
	t.precision += precision * w * w
	for k, e := range a.core {
		t.coupling[e] += precision * w * a.weights[k]
	}
}

// solve works out the moments, and reports whether the distribution is proper.
func (g *gaussian) solve() bool {
	// Integrating a testlet out leaves the Schur complement on the core.
	for i := range g.testlets {
		t := &g.testlets[i]
		if !(t.precision > 0) {
			return false
		}
		for d, c := range t.coupling[:g.n] {
			if c == 0 {
				continue
			}
			share := c / t.precision
			row := g.work[d*g.workWidth:]
			g.linear[d] -= share * t.linear
			for e, other := range t.coupling[:g.n] {
				row[e] -= share * other
			}
		}
	}
	if !g.invert() {
		return false
	}
	g.timesCovariance(g.mean, g.linear)
	for i := range g.testlets {
		t := &g.testlets[i]
		g.timesCovariance(t.covariance, t.coupling)
		conditional := 1 / t.precision
		pull := 0.0
		spread := 0.0
		for d, c := range t.coupling[:g.n] {
			t.covariance[d] *= -conditional
			pull += c * g.mean[d]
			spread -= c * t.covariance[d]
		}
		t.mean = (t.linear - pull) * conditional
		t.variance = (1 + spread) * conditional
	}
	return true
}

// timesCovariance sets dst = V·x.
func (g *gaussian) timesCovariance(dst, x []float64) {
	if g.n > 0 {
		clear(dst)
		kernel.Double.Combine(dst, g.inverse, g.width, g.sequence, x)
	}
}

// along returns the mean and variance of weights·η.
func (g *gaussian) along(a *standardAxis) (mean, variance float64) {
	for j, d := range a.core {
		w := a.weights[j]
		row := g.inverse[int(d)*g.width:]
		mean += w * g.mean[d]
		for k, e := range a.core {
			variance += w * a.weights[k] * row[e]
		}
	}
	if a.testlet < 0 {
		return mean, variance
	}
	w := a.testletWeight
	place := g.places[a.testlet]
	if place == 0 {
		return mean, variance + w*w*g.prior.Testlets[a.testlet]
	}
	t := &g.testlets[place-1]
	for k, e := range a.core {
		variance += 2 * w * a.weights[k] * t.covariance[e]
	}
	return mean + w*t.mean, variance + w*w*t.variance
}

// logIntegral returns the logarithm of the prior's expectation of the factors:
// with posterior precision P and linear term h, (hᵀ·P⁻¹·h − log|P| − log|Σ|)/2.
// The caller's volume is a further factor of |P|⁻¹, which saves it a logarithm.
func (g *gaussian) logIntegral(volume logProduct) float64 {
	quadratic := 0.0
	for d, reciprocal := range g.reciprocals {
		quadratic += g.linear[d] * g.mean[d]
		volume.times(reciprocal)
	}
	for i := range g.testlets {
		t := &g.testlets[i]
		quadratic += t.linear * t.linear / t.precision
		volume.times(1 / (t.precision * g.prior.Testlets[t.index]))
	}
	return (quadratic + volume.value() - g.prior.logDeterminant) / 2
}
