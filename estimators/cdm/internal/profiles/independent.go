package profiles

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
)

// Independent has each attribute's prevalence in each group as a parameter. Every profile is a class of its own.
type Independent struct {
	Attributes, Groups int
	// PriorPersons is the imaginary persons with each attribute, and as many without.
	PriorPersons float64
}

func (p Independent) Size() int { return p.Groups * p.Attributes }
func (p Independent) Free() int { return p.Size() }

func (p Independent) prevalences(x []float64, group int) []float64 {
	return x[group*p.Attributes:][:p.Attributes]
}

func (p Independent) Start(x []float64, share func(profile uint32) float64) {
	shares := make([]float64, 1<<p.Attributes)
	for profile := range shares {
		shares[profile] = share(uint32(profile))
	}
	for group := range p.Groups {
		estimatePrevalences(p.prevalences(x, group), shares, 0)
	}
}

func (p Independent) Weigh(x []float64, shares engine.Table) (logPrior float64) {
	for group := range p.Groups {
		copy(shares.Row(group), p.Shares(x, group))
	}
	for _, prevalence := range x {
		logPrior += p.PriorPersons * math.Log(prevalence*(1-prevalence))
	}
	return logPrior
}

func (p Independent) Shares(x []float64, group int) []float64 {
	shares := make([]float64, 1<<p.Attributes)
	shares[0] = 1
	for bit, prevalence := range p.prevalences(x, group) {
		without := shares[:1<<bit]
		with := shares[1<<bit : 2<<bit]
		floats.ScaleTo(with, prevalence, without)
		floats.Scale(1-prevalence, without)
	}
	return shares
}

func (p Independent) Maximise(x []float64, persons engine.Table) {
	for group := range p.Groups {
		estimatePrevalences(p.prevalences(x, group), persons.Row(group), p.PriorPersons)
	}
}

func estimatePrevalences(prevalences, persons []float64, priorPersons float64) {
	total := floats.Sum(persons) + 2*priorPersons
	for bit := 0; total > 0 && bit < len(prevalences); bit++ {
		prevalence := (Holders(persons, bit) + priorPersons) / total
		prevalences[bit] = min(max(prevalence, rule.Margin), 1-rule.Margin)
	}
}

// Holders sums the amounts of the profiles that have an attribute. It adds them in
// rising order, so that a stored prevalence is worked out again to the last digit.
func Holders(byProfile []float64, bit int) (sum float64) {
	for profile := 1 << bit; profile < len(byProfile); profile = (profile + 1) | 1<<bit {
		sum += byProfile[profile]
	}
	return sum
}

// Confine treats the prevalences as the free probabilities of an item.
func (Independent) Confine(x, plain []float64) { rule.New(rule.GDINA, 0, false).Confine(x, plain) }

func (Independent) Distance(x, y []float64) float64 { return largestDifference(x, y) }
