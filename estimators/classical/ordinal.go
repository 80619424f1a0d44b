package classical

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/work"
)

// The predictors of an ordinal regression, in the order in which they enter.
const (
	standingTerm = iota
	groupTerm
	productTerm
	predictors
)

// ordinalRegression is McCullagh's (1980) proportional odds model:
//
//	P(score ≥ k) = σ(αₖ + β′x), for k from 1.
//
// With two scores it is logistic regression.
type ordinalRegression struct {
	observations []observation
	// parameters holds β, and then the falling αₖ.
	parameters []float64
}

// newOrdinalRegression returns the model with no predictors, whose αₖ are the logits of the shares at or above k.
func newOrdinalRegression(observations []observation, byScore []float64) *ordinalRegression {
	r := &ordinalRegression{observations: observations, parameters: make([]float64, predictors)}
	for k := 1; k < len(byScore); k++ {
		r.parameters = append(r.parameters, math.Log(floats.Sum(byScore[k:])/floats.Sum(byScore[:k])))
	}
	return r
}

func (o observation) predictors() [predictors]float64 {
	focal := float64(o.role)
	return [predictors]float64{standingTerm: o.standing, groupTerm: focal, productTerm: focal * o.standing}
}

// sigmoid returns σ(z) and σ(−z), each to full precision.
func sigmoid(z float64) (p, q float64) {
	odds := math.Exp(-math.Abs(z))
	larger := 1 / (1 + odds)
	if z < 0 {
		return odds * larger, larger
	}
	return larger, odds * larger
}

// chances returns P(score ≥ k) and P(score > k) for an observation's own score k, and their difference p.
func chances(parameters []float64, o observation) (atLeast, above, p float64) {
	linear := 0.0
	for i, x := range o.predictors() {
		linear += parameters[i] * x
	}
	alpha := parameters[predictors:]
	if o.score == len(alpha) {
		atLeast, _ = sigmoid(alpha[o.score-1] + linear)
		return atLeast, 0, atLeast
	}
	above, atMost := sigmoid(alpha[o.score] + linear)
	if o.score == 0 {
		return 1, above, atMost
	}
	atLeast, _ = sigmoid(alpha[o.score-1] + linear)
	// σ(u) − σ(l) = σ(u)·σ(−l)·(1 − e^(l − u)), which does not cancel in the tails.
	return atLeast, above, atLeast * atMost * -math.Expm1(alpha[o.score]-alpha[o.score-1])
}

// logLikelihood is NaN or −∞ where the αₖ are out of order.
func (r *ordinalRegression) logLikelihood(parameters []float64) (sum float64) {
	for _, o := range r.observations {
		_, _, p := chances(parameters, o)
		sum += o.weight * math.Log(p)
	}
	return sum
}

const (
	// The log-likelihood is concave, so Newton's method needs few steps, unless the scores are separated.
	mostNewtonSteps, mostHalvings = 60, 30
	// leastGain in log-likelihood is far below what a p-value shows, and above what rounding hides from the search.
	leastGain = 1e-10
	// ridge keeps the information invertible where a predictor never varies.
	ridge = 1e-9
)

// fit maximises the likelihood over the αₖ and the first so many predictors, and returns its logarithm.
func (r *ordinalRegression) fit(job *work.Job, used int) float64 {
	logLik := r.logLikelihood(r.parameters)
	for range mostNewtonSteps {
		gradient, information := r.derivatives(used)
		var factor mat.Cholesky
		if !factor.Factorize(information) || job.Err() != nil {
			break
		}
		var step mat.VecDense
		_ = factor.SolveVecTo(&step, gradient) // it only warns of a poor condition, and the search guards the step
		// Half of gradient · step is the gain that the quadratic model expects.
		if mat.Dot(gradient, &step)/2 < leastGain {
			break
		}
		gain := r.search(step.RawVector().Data, logLik)
		logLik += gain
		if gain == 0 {
			break
		}
	}
	return logLik
}

// search halves a step until it raises the log-likelihood, takes it, and returns the gain.
func (r *ordinalRegression) search(step []float64, logLik float64) float64 {
	trial := make([]float64, len(step))
	for range mostHalvings {
		floats.AddTo(trial, r.parameters, step)
		if gain := r.logLikelihood(trial) - logLik; gain >= 0 {
			r.parameters = trial
			return gain
		}
		floats.Scale(0.5, step)
	}
	return 0
}

// derivatives returns the gradient and the observed information. With u and l
// the logits of an observation's two cumulative chances, and f = σ(1 − σ),
//
//	∂log p/∂u = f(u)/p,  ∂²log p/∂u² = f(u)(1 − 2σ(u))/p − (f(u)/p)²,  ∂²log p/∂u∂l = f(u)f(l)/p²,
//
// and likewise for l with −f(l). Each of u and l is one αₖ plus β′x.
func (r *ordinalRegression) derivatives(used int) (*mat.VecDense, *mat.SymDense) {
	size := len(r.parameters)
	gradient := make([]float64, size)
	information := make([]float64, size*size) // its upper triangle
	for _, o := range r.observations {
		atLeast, above, p := chances(r.parameters, o)
		byUpper := atLeast * (1 - atLeast) / p
		byLower := -above * (1 - above) / p
		upperUpper := o.weight * byUpper * (byUpper - (1 - 2*atLeast))
		lowerLower := o.weight * byLower * (byLower - (1 - 2*above))
		upperLower := o.weight * byUpper * byLower
		x := o.predictors()
		for i, xi := range x[:used] {
			gradient[i] += o.weight * (byUpper + byLower) * xi
			for j := i; j < used; j++ {
				information[i*size+j] += (upperUpper + 2*upperLower + lowerLower) * xi * x[j]
			}
		}
		addThreshold := func(at int, slope, own float64) {
			gradient[at] += o.weight * slope
			information[at*size+at] += own
			for i, xi := range x[:used] {
				information[i*size+at] += (own + upperLower) * xi
			}
		}
		lower := predictors + o.score
		if o.score > 0 {
			addThreshold(lower-1, byUpper, upperUpper)
		}
		if lower < size {
			addThreshold(lower, byLower, lowerLower)
		}
		if o.score > 0 && lower < size {
			information[(lower-1)*size+lower] += upperLower
		}
	}
	for i := range size {
		information[i*size+i] += ridge
	}
	return mat.NewVecDense(size, gradient), mat.NewSymDense(size, information)
}
