package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The path has pathLength values of λ, evenly spaced in logarithms from the
// least that keeps every slope at zero down to pathEnd times that.
const (
	pathLength = 100
	pathEnd    = 0.001
	scadA      = 3.7 // Fan & Li (2001)
)

// bySCAD is SCADOCM (Tan, Cai, Wang, Luo & Tu 2024): regress the answers on the
// probabilities of mastery under the SCAD penalty, choose λ by BIC, and take the
// attributes whose slopes are not zero. Each block has a regression of its own.
func (c *calibration) bySCAD(s *sample, blocks []*block) vector {
	var chosen []candidate
	for _, b := range blocks {
		chosen = append(chosen, c.followPath(newRegression(s, b), b))
	}
	return slices.MinFunc(chosen, ranking).vector
}

func (c *calibration) followPath(r *regression, b *block) candidate {
	null := r.logLikelihood()
	best := candidate{vector{block: b.index}, null}
	top := floats.Norm(r.gradient[1:], math.Inf(1))
	for step := 1; step < pathLength && c.job.Err() == nil; step++ {
		r.solve(top * math.Pow(pathEnd, float64(step)/(pathLength-1)))
		q, loglik := vector{b.index, r.active()}, r.logLikelihood()
		if score := loglik - r.charge(q.size()); score > best.score && q.size() <= b.largest {
			best = candidate{q, score}
		}
		// Where the attributes separate the answers, the slopes would grow without end.
		if loglik > null/100 {
			break
		}
	}
	if best.mask == 0 {
		// An item needs some attribute, so take the largest slope at the last λ.
		// The score stays below any slope that BIC kept, and ranks such blocks by their fit.
		best = candidate{vector{b.index, 1 << strongest(r.beta[1:])}, null - 1/(1+r.logLikelihood()-null)}
	}
	return best
}

// strongest returns the index of the first value whose size is the largest, up to rounding.
func strongest(values []float64) int {
	top := floats.Norm(values, math.Inf(1))
	return max(0, slices.IndexFunc(values, func(x float64) bool { return math.Abs(x) >= top*(1-1e-9) }))
}

// threshold minimises (β − z)²/2 + SCAD(β; λ).
func threshold(z, lambda float64) float64 {
	size := math.Abs(z)
	switch {
	case size <= lambda:
		return 0
	case size <= 2*lambda:
		size -= lambda
	case size <= scadA*lambda:
		size = ((scadA-1)*size - scadA*lambda) / (scadA - 2)
	}
	return math.Copysign(size, z)
}
