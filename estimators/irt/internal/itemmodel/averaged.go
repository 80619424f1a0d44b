package itemmodel

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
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
	if c.TwoParameter() {
		e.TwoParameterLogs(c.Parameters[0], c.Parameters[1], s)
	} else {
		e.Probabilities(c).Log()
	}
	return e.P
}

// mostLogit keeps both probabilities normal numbers.
const mostLogit = 575

// logistic returns a·θ + d at the nodes, and the two rows of P, which it sets for σ(a·θ + d).
func (e *Evaluator) logistic(a, d float64) (logits, wrong, right []float64) {
	n := len(e.Nodes)
	if e.P.Width != n || len(e.P.Values) != 2*n {
		Resize(&e.P, 2, n)
	}
	if len(e.logits) != n {
		e.logits = make([]float64, n)
	}
	logits = e.logits[:n]
	for q, theta := range e.Nodes {
		logit := a*theta + d
		if math.Abs(logit) > mostLogit {
			logit = math.Copysign(mostLogit, logit)
		}
		logits[q] = logit
	}
	wrong = e.P.Values[:n]
	right = e.P.Values[n:]
	kernel.Double.Logistic(right, wrong, logits)
	return logits, wrong, right
}

// TwoParameterLogs is [Evaluator.LogProbabilities] for σ(a·θ + d). It takes one logarithm at each node, since
// log P(0) = log P(1) − (a·θ + d).
func (e *Evaluator) TwoParameterLogs(a, d float64, s Spread) {
	logits, wrong, right := e.logistic(a, d)
	nodes := e.Nodes[:len(logits)]
	costs := wrong[:len(logits)]
	right = right[:len(logits)]
	for q, theta := range nodes {
		costs[q] *= right[q] * s.at(theta) / 2
	}
	kernel.Double.Log(right)
	for q, logit := range logits {
		right[q] -= costs[q]
		wrong[q] = right[q] - logit
	}
}

// TwoParameterDerivatives is [Evaluator.Derivatives] for σ(a·θ + d), given the two rows of counts. It sets P.
func (e *Evaluator) TwoParameterDerivatives(a, d float64, counts, gradient, information []float64) {
	e.logistic(a, d)
	e.twoParameterDerivatives(e.P.Values, counts, gradient, information)
}

// twoParameterDerivatives is [Evaluator.Derivatives] in one pass. With n answers at a node of which r are right,
// the intercept's gradient is Σ [r − n·P − ½·v·n·P·(1 − P)·(1 − 2P)] and its information Σ n·P·(1 − P); the slope's
// terms have a further θ.
func (e *Evaluator) twoParameterDerivatives(p, counts, gradient, information []float64) {
	nodes := e.Nodes
	s := e.Spread
	n := len(nodes)
	pWrong := p[:n]
	pRight := p[n:][:n]
	wrong := counts[:n]
	right := counts[n:][:n]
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
