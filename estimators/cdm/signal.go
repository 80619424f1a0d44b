package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/work"
)

// hasSignal reports whether a fit is better than unrelated items: by BIC, or because a person's answers go together.
// BIC alone would deny it to a small class, and a test of the likelihood ratio has no known distribution in a mixture.
func hasSignal(job *work.Job, p *plan, o *outcome) bool {
	unrelated := 0.0
	parameters := 0
	for _, tally := range p.Data.Tallies {
		for _, n := range tally.Scores {
			if n > 0 {
				unrelated += n * math.Log(n/tally.Total())
			}
		}
		parameters += min(1, tally.N)
	}
	charge := float64(o.parameters-parameters) * math.Log(p.Data.Respondents()) / 2
	// Unrelated items pass this about once in 300 times, by the normal tail of two statistics.
	const criticalZ = 3
	return o.loglik-unrelated > max(charge, criticalZ*criticalZ) || association(job, p) > criticalZ
}

// association is a score test that a person's residuals r = answer − item mean
// go together: Σ rᵢrⱼ / √Σ rᵢ²rⱼ² over pairs of one person's answers. It returns the
// larger of that over all pairs, and over the pairs that share an attribute.
func association(job *work.Job, p *plan) float64 {
	means := p.stepMeans()
	var anyPair, sharing pairSums
	byAttribute := make([]runningSums, len(p.names))
	for person := 0; person < len(p.Data.Answers) && job.Err() == nil; person++ {
		answers := p.Data.Answers[person]
		weight, varianceWeight := p.pairWeights(person)
		if weight == 0 {
			continue
		}
		var all runningSums
		for _, answer := range answers {
			residual := float64(answer.Score()) - means[answer.Item()]
			anyPair.add(&all, residual, weight, varianceWeight)
			// A pair that shares several attributes counts once for each, which the variance allows for at most.
			needs := p.Items[answer.Item()].Needs
			for _, attribute := range needs {
				sharing.add(&byAttribute[attribute], residual/math.Sqrt(float64(len(needs))), weight,
					varianceWeight*float64(len(needs)))
			}
		}
		for _, answer := range answers {
			for _, attribute := range p.Items[answer.Item()].Needs {
				byAttribute[attribute] = runningSums{}
			}
		}
	}
	return max(anyPair.z(), sharing.z())
}

func (p *plan) stepMeans() []float64 {
	means := make([]float64, len(p.Items))
	for step, tally := range p.Data.Tallies {
		means[step] = tally.Mean()
	}
	return means
}

// pairWeights returns a person's weight in a sum, and in its variance:
// sampling weights enter that as squares, and counts as they are.
func (p *plan) pairWeights(person int) (weight, varianceWeight float64) {
	weight = p.Data.Weight(person)
	if p.Data.Sampled {
		return weight, weight * weight
	}
	return weight, weight
}

// runningSums is Σ r and Σ r² over a person's answers so far.
type runningSums struct{ residuals, squares float64 }

// pairSums is Σ rᵢrⱼ and its variance.
type pairSums struct{ products, variance float64 }

// add pairs an answer with the earlier ones.
func (p *pairSums) add(earlier *runningSums, residual, weight, varianceWeight float64) {
	p.products += weight * residual * earlier.residuals
	p.variance += varianceWeight * residual * residual * earlier.squares
	earlier.residuals += residual
	earlier.squares += residual * residual
}

func (p *pairSums) z() float64 {
	if p.variance == 0 {
		return 0
	}
	return p.products / math.Sqrt(p.variance)
}
