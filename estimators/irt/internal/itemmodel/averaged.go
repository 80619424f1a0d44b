package itemmodel

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Spread is the posterior covariance of a slope a and an intercept d. It is for the curves that
// [Curve.TwoParameter] accepts, and is zero for any other, and for one that is taken as known.
//
// With v(θ) the variance of the logit a·θ + d, the mean of a log-probability over that posterior is
// log P − ½·v·P(0)·P(1) to second order.
type Spread struct{ AA, AD, DD float64 }

// TwoParameter reports whether the curve is σ(a·θ + d).
func (c Curve) TwoParameter() bool { return len(c.Parameters) == 2 }

func (s Spread) at(theta float64) float64 { return (s.AA*theta+2*s.AD)*theta + s.DD }

// Substitute follows [Curve.Substitute].
func (s Spread) Substitute(origin, unit float64) Spread {
	return Spread{AA: s.AA * unit * unit, AD: (s.AD + s.AA*origin) * unit, DD: s.at(origin)}
}

// Cost returns what the spread takes from the expected log-likelihood of counts with this information.
func (s Spread) Cost(information engine.Symmetric) float64 {
	h := information.Values
	return (s.AA*h[0] + 2*s.AD*h[2] + s.DD*h[3]) / 2
}

// Attenuation returns the factor by which a logit of variance v is flatter on average: the mean of σ(η) is about
// σ(κ·mean η), with κ = 1/√(1 + π·v/8) (MacKay 1992).
func Attenuation(variance float64) float64 { return 1 / math.Sqrt(1+math.Pi*variance/8) }

// LogProbabilities sets and returns P as the logarithms of the probabilities, averaged over a spread.
func (e *Evaluator) LogProbabilities(c Curve, s Spread) engine.Table {
	p := e.Probabilities(c)
	if s == (Spread{}) {
		p.Log()
		return p
	}
	n := len(e.Nodes)
	e.weights = append(e.weights[:0], p.Values[:n]...)
	costs := e.weights[:n]
	wrong := p.Values[:n]
	right := p.Values[n:][:n]
	for q, theta := range e.Nodes {
		costs[q] *= right[q] * s.at(theta) / 2
	}
	p.Log()
	for q, cost := range costs {
		wrong[q] -= cost
		right[q] -= cost
	}
	return p
}

// twoParameterDerivatives is [Evaluator.Derivatives] in one pass. With n answers at a node of which r are right,
// the intercept's gradient is Σ [r − n·P − ½·v·n·P·(1 − P)·(1 − 2P)] and its information Σ n·P·(1 − P); the slope's
// terms have a further θ.
func twoParameterDerivatives(nodes []float64, s Spread, p, counts engine.Table, gradient, information []float64) {
	n := len(nodes)
	pWrong := p.Values[:n]
	pRight := p.Values[p.Width:][:n]
	wrong := counts.Values[:n]
	right := counts.Values[counts.Width:][:n]
	var ga, gd, iaa, iad, idd float64
	for q, theta := range nodes {
		weight := (right[q] + wrong[q]) * pRight[q] * pWrong[q]
		residual := right[q]*pWrong[q] - wrong[q]*pRight[q] - s.at(theta)*weight*(0.5-pRight[q])
		gd += residual
		ga += residual * theta
		idd += weight
		iad += weight * theta
		iaa += weight * theta * theta
	}
	gradient[0] = ga
	gradient[1] = gd
	information[0] = iaa
	information[2] = iad
	information[3] = idd
}
