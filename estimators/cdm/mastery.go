package cdm

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// tieMargin is the relative difference under which two probabilities count as equal.
const tieMargin = 1e-9

// Mastery is each person's posterior probability of having each attribute.
type Mastery struct {
	Attributes []Attribute
	p          []float64
}

// P returns one probability. It is the prevalence for a person with no answers.
func (m Mastery) P(person, attribute int) float64 { return m.p[person*len(m.Attributes)+attribute] }

// Mastered reports whether P is above one half, and whether it differs from that at all.
func (m Mastery) Mastered(person, attribute int) (mastered, decided bool) {
	p := m.P(person, attribute)
	return p > 0.5, math.Abs(p-0.5) > tieMargin
}

// Masteries works out the mastery of every person from responses matched to a diagnosis model.
func Masteries(job *work.Job, matched *model.Matched) (Mastery, error) {
	population := matched.Model.(*Model).Population
	k := len(population.Attributes)
	if err := job.Hold(8*float64(k)*float64(len(matched.N)), "the probabilities of mastery"); err != nil {
		return Mastery{}, err
	}
	places, _ := population.places()
	prevalences, columns := make([]float64, k), make([][MaxAttributes]int, len(population.Blocks))
	for i, attribute := range population.Attributes {
		at := places[attribute.Name]
		prevalences[i], columns[at.block][at.bit] = population.Blocks[at.block].prevalence(at.bit), i
	}
	m := Mastery{population.Attributes, slices.Repeat(prevalences, len(matched.N))}
	for b, block := range matched.Blocks {
		err := block.Means(job, block.Space.(*Space).Mastered(), func(person int, means []float64) {
			for bit, p := range means {
				m.p[person*k+columns[b][bit]] = min(p, 1)
			}
		})
		if err != nil {
			return m, err
		}
	}
	return m, nil
}
