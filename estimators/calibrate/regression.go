package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// regression is a logistic regression of an item's answers on an intercept and
// the standardised probabilities of mastery, under the SCAD penalty.
//
// Coordinate descent (Breheny & Huang 2011) runs on a quadratic expansion of the
// mean log-likelihood, which is renewed only when the coefficients have moved
// away. So most values of λ need no pass over the answers.
type regression struct {
	*sample
	x    engine.Table
	beta []float64

	origin      []float64 // where the expansion was made
	atOrigin    float64   // the log-likelihood there
	slope       []float64 // the gradient there
	information engine.Symmetric
	gradient    []float64 // at beta, by the expansion
}

func newRegression(s *sample, m *marginals) *regression {
	// The moment of the empty subset is 1, which makes the intercept.
	subsets := []uint32{0}
	for bit := range m.attributes {
		subsets = append(subsets, 1<<bit)
	}
	r := &regression{
		sample: s,
		x:      s.gather(m, subsets, false),
		beta:   make([]float64, len(subsets)),
		slope:  make([]float64, len(subsets)),
	}
	for j := 1; j < len(subsets); j++ {
		s.standardise(r.x.Row(j))
	}
	r.beta[0] = math.Log(floats.Sum(s.weights[s.wrong:]) / floats.Sum(s.weights[:s.wrong]))
	r.expand()
	return r
}

// noVariance is the variance that rounding can leave in a constant.
const noVariance = 1e-12

// standardise gives a predictor mean 0 and variance 1, or makes it 0 if it does not vary.
func (s *sample) standardise(x []float64) {
	weights := s.weights[:len(x)]
	floats.AddConst(-floats.Dot(weights, x)/s.total, x)
	squares := floats.MulTo(s.scaled[:len(x)], x, x)
	if variance := floats.Dot(weights, squares) / s.total; variance > noVariance {
		floats.Scale(1/math.Sqrt(variance), x)
	} else {
		clear(x)
	}
}

// expand takes the gradient Σ w(y − p)x and the information Σ w·p(1 − p)xxᵀ, both per answer, at the coefficients.
func (r *regression) expand() {
	logit := r.scaled
	residual := r.first
	variance := r.second
	combine(logit, r.x, r.beta)
	floats.Scale(-1, logit[:r.wrong])
	kernel.Double.Logistic(r.likelihood, residual, logit)
	share := 1 / r.total
	for i, weight := range r.weights {
		residual[i] *= weight * share
		variance[i] = residual[i] * r.likelihood[i]
	}
	floats.Scale(-1, residual[:r.wrong])
	dots(r.slope, r.x, residual)
	r.gram(&r.information, r.x, variance)
	r.atOrigin = r.sample.logLikelihood()
	r.origin = append(r.origin[:0], r.beta...)
	r.gradient = append(r.gradient[:0], r.slope...)
}

// solve moves the coefficients from where they are to the solution for λ.
func (r *regression) solve(lambda float64) {
	const (
		mostExpansions = 25
		mostSweeps     = 200
		precision      = 1e-5
		// A longer step, in logits for each SD, would leave the region where the expansion is any guide.
		longestMove = 1.0
	)
	// The expansion's error in the log-likelihood grows as n·distance³, and this keeps it under about 0.06.
	reach := min(0.05, 0.4/math.Cbrt(r.total))
	for range mostExpansions {
		for range mostSweeps {
			change := r.sweep(lambda)
			if change <= precision {
				break
			}
		}
		distance := floats.Distance(r.beta, r.origin, 2)
		if distance <= reach {
			return
		}
		for j := 0; distance > longestMove && j < len(r.beta); j++ {
			r.beta[j] = r.origin[j] + (r.beta[j]-r.origin[j])*longestMove/distance
		}
		r.expand()
	}
}

// sweep updates each coefficient and returns the largest change. The penalty
// falls on v·β, where v is the curvature: Breheny and Huang's adaptive
// rescaling, without which the logistic's v ≤ 1/4 leaves the update non-convex.
func (r *regression) sweep(lambda float64) (change float64) {
	for j, before := range r.beta {
		row := r.information.Values[j*len(r.beta):][:len(r.beta)]
		v := row[j]
		if v < noVariance {
			continue
		}
		z := r.gradient[j] + v*before
		if j > 0 {
			z = threshold(z, lambda)
		}
		r.beta[j] = z / v
		if r.beta[j] != before {
			floats.AddScaled(r.gradient, before-r.beta[j], row)
			change = max(change, math.Abs(r.beta[j]-before))
		}
	}
	return change
}

// logLikelihood follows from the expansion, on which the trapezium rule is exact.
func (r *regression) logLikelihood() float64 {
	gain := 0.0
	for j, beta := range r.beta {
		gain += (beta - r.origin[j]) * (r.slope[j] + r.gradient[j]) / 2
	}
	return r.atOrigin + r.total*gain
}

// active returns those of the predictors' attributes that have a slope, in rising order.
func (r *regression) active(attributes []int) (q []int) {
	for i, slope := range r.beta[1:] {
		if math.Abs(slope) > negligible {
			q = append(q, attributes[i])
		}
	}
	slices.Sort(q)
	return q
}
