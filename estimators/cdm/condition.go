package cdm

import (
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Condition returns the persons' posterior, by the population's route.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	if !m.Population.Stated() {
		return nil, ErrNoPopulation
	}
	groups, err := m.groupsOf(matched.Data)
	if err != nil {
		return nil, err
	}
	if m.Population.Route == Exact {
		return model.List(job, matched, func(_ *work.Job, block *model.Block) (model.Space, error) {
			return m.newSpace(block.Index, groups), nil
		})
	}
	if err := m.checkScores(matched.Data, matched.Bank); err != nil {
		return nil, err
	}
	return &propagated{network: m.network(), model: m, matched: matched, groups: groups}, nil
}

// checkScores fails on a score that its item cannot have. InBank is the model's index of each item of the data, or −1.
func (m *Model) checkScores(data *response.Data, inBank []int) error {
	return data.CheckRange(func(item int) int {
		if inBank[item] < 0 {
			return response.MaxCategories
		}
		return m.catalog.Categories[inBank[item]]
	}, "the model", "")
}

// stepAnswers appends a person's answers to the model's steps.
func (m *Model) stepAnswers(cells []response.Cell, matched *model.Matched, person int) []response.Cell {
	for _, answer := range matched.Data.Answers[person] {
		if item := matched.Bank[answer.Item()]; item >= 0 {
			cells = appendSteps(cells, answer.Score(), m.firstStep[item], m.firstStep[item+1])
		}
	}
	return cells
}

// countEvidence adds to each attribute's count the person's answers that need
// it. A step that the person did not reach is no evidence.
func (m *Model) countEvidence(counts []int32, matched *model.Matched, person int) {
	for _, answer := range matched.Data.Answers[person] {
		item := matched.Bank[answer.Item()]
		if item < 0 {
			continue
		}
		steps := m.stepsOf(item)
		for _, attribute := range m.catalog.Measures[item] {
			needs := func(s step) bool { return slices.Contains(s.needs, attribute) }
			if answer.Score()+1 >= len(steps) || slices.ContainsFunc(steps[:answer.Score()+1], needs) {
				counts[attribute]++
			}
		}
	}
}
