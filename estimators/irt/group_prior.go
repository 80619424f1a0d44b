package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// groupPrior is the weak prior on one group's distribution: some imaginary
// persons from a normal one. With none, there is no prior.
type groupPrior struct {
	persons float64
	from    Distribution
}

const (
	// A small group gets these from the standard normal, which is the reference's.
	smallGroupPersons = 2
	// A histogram gets these from its normal fit. Left alone it ends as a few
	// spikes, which the data barely place and which make scores too certain.
	histogramPersons = 20
)

func (p groupPrior) counts(nodes []float64) []float64 {
	counts := make([]float64, len(nodes))
	if p.persons > 0 {
		p.from.weigh(nodes, counts)
		floats.Scale(p.persons, counts)
	}
	return counts
}

// groupLogPrior is the imaginary persons' log-likelihood.
func (f *fit) groupLogPrior(logP engine.Table) (sum float64) {
	for g, prior := range f.groupPriors {
		sum += floats.Dot(prior.counts(f.nodes), logP.Row(g))
	}
	return sum
}

// restrainGroups gives the prior, for good, to the groups that are small or run
// away from the reference, and reports whether any is new.
func (f *fit) restrainGroups(x, sizes []float64) (changed bool) {
	const runawayMean = 8
	for g, group := range f.groups(x) {
		loose := f.Prior == model.Weak || sizes != nil && sizes[g] < priorBelow || math.Abs(float64(group.Mean)) > runawayMean
		if loose && g != f.reference && f.Prior != model.None && f.groupPriors[g].persons == 0 {
			f.groupPriors[g], changed = groupPrior{smallGroupPersons, Normal(0, 1).Distribution}, true
		}
	}
	return changed
}
