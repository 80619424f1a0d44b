package cdm

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// flagFlat flags the attributes that the answers do not bear out. A fit sorts persons by the noise in such an
// attribute's items, and with confidence, since they borrow the gap of the bank's others.
//
// An attribute is flat if its items' answers go together neither with each other nor with the person's other answers,
// and do so clearly less than those of modest items would. That spares an attribute on which there are few answers.
func (m *Model) flagFlat(job *work.Job, p *plan) {
	const (
		// Noise passes each of the two tests of association about once in 40 times.
		associatedZ = 2
		shortfallZ  = 2
		// On a modest item, masters do this much better than the others.
		modestGap = 0.4
		// Sound items do not go together either in a class of which nearly all, or nearly none, have the attribute.
		leastMinority = 0.2
	)
	if clearlyCohesive(job, p) {
		return
	}
	for attribute, c := range cohesions(job, p, 1) {
		place, fitted := m.index[p.names[attribute]]
		if !fitted || max(c.within.z(), c.across.z()) >= associatedZ {
			continue
		}
		a := &m.Population.Attributes[place]
		prevalence := float64(a.Prevalence)
		// Two items with the gap d have the covariance π(1 − π)d².
		expected := c.pairs * prevalence * (1 - prevalence) * modestGap * modestGap
		shortfall := pairSums{products: expected - c.within.products, variance: c.within.variance}
		a.Flags |= response.Flat.If(min(prevalence, 1-prevalence) >= leastMinority && shortfall.z() > shortfallZ)
	}
}

// clearlyCohesive reports whether a sample of the persons shows that no attribute is flat, which spares a large fit
// a pass over all its answers. Noise reaches this z less than once in a million times.
func clearlyCohesive(job *work.Job, p *plan) bool {
	const sampleSize, clearZ = 1000, 5
	stride := len(p.Data.Answers) / sampleSize
	inDoubt := func(c cohesion) bool { return max(c.within.z(), c.across.z()) < clearZ }
	return stride > 1 && !slices.ContainsFunc(cohesions(job, p, stride), inDoubt)
}

// cohesion has sums over pairs of one person's residuals: within an attribute's items, and across to all others.
type cohesion struct {
	within, across pairSums
	// pairs is the weighted number of those within.
	pairs float64
}

// cohesions returns each attribute's sums over every stride-th person.
func cohesions(job *work.Job, p *plan, stride int) []cohesion {
	means := p.stepMeans()
	sums := make([]cohesion, len(p.names))
	own := make([]runningSums, len(p.names))
	answered := make([]int, len(p.names))
	var met []int
	for person := 0; person < len(p.Data.Answers) && job.Err() == nil; person += stride {
		weight, varianceWeight := p.pairWeights(person)
		var all runningSums
		for _, answer := range p.Data.Answers[person] {
			residual := float64(answer.Score()) - means[answer.Item()]
			all.residuals += residual
			all.squares += residual * residual
			for _, attribute := range p.Items[answer.Item()].Needs {
				if answered[attribute] == 0 {
					met = append(met, attribute)
				}
				sums[attribute].within.add(&own[attribute], residual, weight, varianceWeight)
				sums[attribute].pairs += weight * float64(answered[attribute])
				answered[attribute]++
			}
		}
		for _, attribute := range met {
			r := own[attribute]
			sums[attribute].across.products += weight * r.residuals * (all.residuals - r.residuals)
			sums[attribute].across.variance += varianceWeight * r.squares * max(0, all.squares-r.squares)
			own[attribute] = runningSums{}
			answered[attribute] = 0
		}
		met = met[:0]
	}
	return sums
}
