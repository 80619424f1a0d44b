package irt

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// EAPs returns each person's estimate, as [Score] gives it.
func (m *Model) EAPs(job *work.Job, matched *model.Matched) ([]float64, error) {
	abilities, err := Score(job, matched, EAP)
	thetas := make([]float64, len(abilities))
	for person, ability := range abilities {
		thetas[person] = float64(ability.Theta)
	}
	return thetas, err
}

// Information shows see each item's Fisher information at some abilities, in the order of items.
func (m *Model) Information(thetas []float64, items []int, see func(item int, information []float64)) {
	m.Curves(thetas).EachInformation(items, see)
}

// RawAnswers returns the categories of a nominal item, and nil for any other.
func (m *Model) RawAnswers(item int) (answers []response.ID) {
	for _, category := range m.Items[item].Answers {
		answers = append(answers, category.Answer)
	}
	return answers
}
