package calibrate

import (
	"math"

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

	anchor      []float64 // where the expansion was made
	atAnchor    float64   // the log-likelihood there
	slope       []float64 // the gradient there
	information engine.Symmetric
	gradient    []float64 // at beta, by the expansion
}

func newRegression(s *sample, b *block) *regression {
	sets := []uint32{0}
	for bit := range b.Attributes {
		sets = append(sets, 1<<bit)
	}
	r := &regression{sample: s, x: s.gather(b, b.posterior, sets)}
	for j := 1; j < len(sets); j++ {
		s.standardise(r.x.Row(j))
	}
	r.beta, r.slope = make([]float64, len(sets)), make([]float64, len(sets))
	r.beta[0] = math.Log(floats.Sum(s.weights[s.wrong:]) / floats.Sum(s.weights[:s.wrong]))
	r.expand()
	return r
}

// standardise gives a predictor mean 0 and variance 1, or makes it 0 if it does not vary.
func (s *sample) standardise(x []float64) {
	weights := s.weights[:len(x)]
	floats.AddConst(-floats.Dot(weights, x)/s.total, x)
	if variance := floats.Dot(weights, floats.MulTo(s.scaled[:len(x)], x, x)) / s.total; variance > 1e-12 {
		floats.Scale(1/math.Sqrt(variance), x)
	} else {
		clear(x)
	}
}

func (r *regression) expand() {
	logit, residual, variance := r.scaled, r.first, r.second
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
	r.atAnchor, r.anchor, r.gradient = r.sample.logLikelihood(), append(r.anchor[:0], r.beta...), append(r.gradient[:0], r.slope...)
}

// solve moves the coefficients from where they are to the solution for λ.
func (r *regression) solve(lambda float64) {
	const mostExpansions, mostSweeps, precision, longestMove = 25, 200, 1e-5, 1.0
	// The expansion's error in the log-likelihood grows as n·distance³.
	reach := min(0.05, 0.4/math.Cbrt(r.total))
	for range mostExpansions {
		for sweep := 0; sweep < mostSweeps && r.sweep(lambda) > precision; sweep++ {
		}
		distance := floats.Distance(r.beta, r.anchor, 2)
		if distance <= reach {
			return
		}
		for j := 0; distance > longestMove && j < len(r.beta); j++ {
			r.beta[j] = r.anchor[j] + (r.beta[j]-r.anchor[j])*longestMove/distance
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
		if v < 1e-12 {
			continue
		}
		z := r.gradient[j] + v*before
		if j > 0 {
			z = threshold(z, lambda)
		}
		if r.beta[j] = z / v; r.beta[j] != before {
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
		gain += (beta - r.anchor[j]) * (r.slope[j] + r.gradient[j]) / 2
	}
	return r.atAnchor + r.total*gain
}

// active returns the attributes that have a slope.
func (r *regression) active() (mask uint32) {
	for bit, slope := range r.beta[1:] {
		if math.Abs(slope) > 1e-9 {
			mask |= 1 << bit
		}
	}
	return mask
}
