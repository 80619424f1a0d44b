package report

import (
	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
)

// practiceItem is an item to do next, and why.
type practiceItem struct{ Name, Reason string }

// mostPractice is about one sitting's work.
const mostPractice = 5

// choosePractice returns the items that psyql_next gives each person of the data under goal=practice.
func (w *writer) choosePractice() ([][]practiceItem, error) {
	practice := make([][]practiceItem, len(w.data.Persons))
	eligible := those(w.catalog.Usable(), w.ordered)
	if len(eligible) == 0 || w.noSignal() {
		return practice, nil
	}
	selection := assess.Selection{Goal: assess.Practice, Top: mostPractice, Eligible: eligible}
	if w.matched.Model.Head().Family == model.Diagnosis {
		// A skill that the page calls mastered must not be offered as still to learn.
		selection.Study.Mastery = sure
	}
	choices, err := assess.Next(w.job, w.matched, selection)
	for _, choice := range choices {
		reason := w.Say("reason." + string(choice.Reason))
		if choice.Skill >= 0 && w.catalog.Measures != nil {
			reason = w.Say("practice.skill", w.dimensionNames[choice.Skill], reason)
		}
		practice[choice.Person] = append(practice[choice.Person], practiceItem{w.itemNames[choice.Item], reason})
	}
	return practice, err
}
