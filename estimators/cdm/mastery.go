package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// tieMargin is the relative difference under which two probabilities count as equal.
const tieMargin = 1e-9

// Mastery is each person's posterior probability of having each attribute.
type Mastery struct {
	Attributes []Attribute

	moments  model.Moments
	evidence []int32
}

// P returns one probability. For a person with no answers it is the prevalence.
func (m Mastery) P(person, attribute int) float64 {
	return min(max(m.moments.Means(person)[attribute], 0), 1)
}

// N returns the number of the person's answers that need the attribute.
func (m Mastery) N(person, attribute int) int {
	return int(m.evidence[person*len(m.Attributes)+attribute])
}

// Flags returns the warnings about one probability.
func (m Mastery) Flags(person, attribute int) response.Flags {
	return m.Attributes[attribute].Flags | response.NoEvidence.If(m.N(person, attribute) == 0)
}

// Mastered reports whether P is above one half. There is no verdict on a tie,
// on an attribute that the person never met or that is flat, or from a model that measures nothing.
func (m Mastery) Mastered(person, attribute int) (mastered, decided bool) {
	p := m.P(person, attribute)
	unfounded := m.Flags(person, attribute).Has(response.NoEvidence | response.NoSignal | response.Flat)
	return p > 0.5, math.Abs(p-0.5) > tieMargin && !unfounded
}

// Masteries works out the mastery of every person from responses matched to a diagnosis model.
func Masteries(job *work.Job, matched *model.Matched) (mastery Mastery, err error) {
	m := matched.Model.(*Model)
	k := len(m.Population.Attributes)
	if err := job.Hold(4*float64(k)*float64(len(matched.N)), "the probabilities of mastery"); err != nil {
		return mastery, err
	}
	mastery.Attributes = m.Population.Attributes
	mastery.moments, err = matched.Moments(job)
	if err != nil {
		return mastery, err
	}
	mastery.evidence = make([]int32, k*len(matched.N))
	const personsPerTask = 2048
	return mastery, job.Ranges(len(matched.N), personsPerTask, func(_, from, to int) {
		for person := from; person < to; person++ {
			m.countEvidence(mastery.evidence[person*k:][:k], matched, person)
		}
	})
}
