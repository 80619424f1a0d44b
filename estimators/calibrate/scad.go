package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/beam"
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
// attributes whose slopes are not zero. Each set of attributes has a regression of its own.
func (c *calibration) bySCAD(s *sample, space searchSpace) []int {
	var chosen []beam.Candidate
	for _, m := range space.sets {
		chosen = append(chosen, c.followPath(newRegression(s, m), m))
	}
	return slices.MinFunc(chosen, beam.Compare).Attributes
}

// followPath returns the attributes that have slopes at the λ with the lowest BIC.
func (c *calibration) followPath(r *regression, m *marginals) beam.Candidate {
	null := r.logLikelihood()
	best := beam.Candidate{Score: null}
	largestLambda := floats.Norm(r.gradient[1:], math.Inf(1))
	for step := 1; step < pathLength && c.job.Err() == nil; step++ {
		r.solve(largestLambda * math.Pow(pathEnd, float64(step)/(pathLength-1)))
		q := r.active(m.attributes)
		loglik := r.logLikelihood()
		if score := loglik - r.penalty(len(q)); score > best.Score && len(q) <= m.largest {
			best = beam.Candidate{Attributes: q, Score: score}
		}
		// Where the attributes separate the answers, the slopes would grow without end.
		if loglik > null/100 {
			break
		}
	}
	if best.Attributes == nil {
		// An item needs some attribute, so take the largest slope at the last λ.
		// The score stays below that of any slope that BIC kept, and ranks such sets by their fit.
		best.Attributes = []int{m.attributes[strongest(r.beta[1:])]}
		best.Score = null - 1/(1+r.logLikelihood()-null)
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
