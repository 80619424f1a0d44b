package cdm

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Accuracy is the expected share of persons who are classified rightly, and
// who would be classified alike twice (Wang, Song, Chen, Meng & Ding 2015).
type Accuracy struct{ Prevalence, Accuracy, Consistency float64 }

// Accuracies returns the figures for each attribute and, last, for the whole profile.
func Accuracies(job *work.Job, matched *model.Matched) ([]Accuracy, error) {
	mastery, err := Masteries(job, matched)
	if err != nil {
		return nil, err
	}
	profiles, err := Classify(job, matched)
	if err != nil {
		return nil, err
	}
	k, total := len(mastery.Attributes), 0.0
	all := make([]Accuracy, k+1)
	for person, n := range matched.N {
		if n == 0 {
			continue
		}
		w := matched.Data.Weight(person)
		for attribute := range k {
			p := mastery.P(person, attribute)
			all[attribute].add(w, Accuracy{p, max(p, 1-p), p*p + (1-p)*(1-p)})
		}
		all[k].add(w, Accuracy{math.NaN(), profiles[person].P, profiles[person].Repeat})
		total += w
	}
	if total == 0 {
		return nil, model.ErrNoResponses
	}
	for i, sum := range all {
		all[i] = Accuracy{sum.Prevalence / total, sum.Accuracy / total, sum.Consistency / total}
	}
	return all, nil
}

func (a *Accuracy) add(weight float64, b Accuracy) {
	*a = Accuracy{a.Prevalence + weight*b.Prevalence, a.Accuracy + weight*b.Accuracy, a.Consistency + weight*b.Consistency}
}
