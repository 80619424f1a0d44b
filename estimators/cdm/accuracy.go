package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Accuracy is the expected share of persons who are classified rightly, and who
// would be classified alike twice (Wang, Song, Chen, Meng & Ding 2015). Both are
// among the N persons who met the attribute, and are NaN if it is flat or the model measures nothing.
type Accuracy struct {
	// Prevalence is among all persons with an answer.
	Prevalence            float64
	Accuracy, Consistency float64
	N                     float64
	Flags                 response.Flags
}

// Accuracies returns the figures for each attribute and, last, for the whole profile.
func Accuracies(job *work.Job, matched *model.Matched) ([]Accuracy, error) {
	respondents := matched.Respondents()
	if respondents == 0 {
		return nil, model.ErrNoResponses
	}
	mastery, err := Masteries(job, matched)
	if err != nil {
		return nil, err
	}
	profiles, err := Classify(job, matched)
	if err != nil {
		return nil, err
	}
	k := len(mastery.Attributes)
	all := make([]Accuracy, k+1)
	for person, n := range matched.N {
		if n == 0 {
			continue
		}
		weight := matched.Data.Weight(person)
		for attribute := range k {
			p := mastery.P(person, attribute)
			all[attribute].Prevalence += weight * p / respondents
			if mastery.N(person, attribute) > 0 {
				all[attribute].add(weight, max(p, 1-p), p*p+(1-p)*(1-p))
			}
		}
		all[k].add(weight, profiles[person].P, profiles[person].Repeat)
	}
	for attribute := range k {
		all[attribute].average(mastery.Attributes[attribute].Flags)
	}
	all[k].average(matched.Model.(*Model).flags())
	for _, attribute := range all[:k] {
		all[k].Flags |= attribute.Flags.If(attribute.N > 0) & response.Flat
	}
	all[k].Prevalence = math.NaN()
	return all, nil
}

func (a *Accuracy) add(weight, accuracy, consistency float64) {
	a.N += weight
	a.Accuracy += weight * accuracy
	a.Consistency += weight * consistency
}

func (a *Accuracy) average(flags response.Flags) {
	a.Flags = flags | response.NoEvidence.If(a.N == 0)
	a.Accuracy /= a.N
	a.Consistency /= a.N
	if flags.Has(response.NoSignal | response.Flat) {
		a.Accuracy = math.NaN()
		a.Consistency = math.NaN()
	}
}
