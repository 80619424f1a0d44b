package irt

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Condition lists a single ability on a grid, and passes messages between several.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	m.flagPersons(matched)
	if m.Multidimensional() {
		return m.conditionDimensions(job, matched)
	}
	responses, err := m.responses(job, matched)
	if err != nil {
		return nil, err
	}
	space, err := m.newSpace(job, responses)
	if err != nil {
		return nil, err
	}
	if responses.Severities != nil {
		return newRatedPosterior(job, space, responses, matched.Bank)
	}
	return model.List(job, matched, func(*work.Job, *model.Block) (model.Space, error) { return space, nil })
}
