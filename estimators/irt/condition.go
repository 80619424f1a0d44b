package irt

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Condition lists a single ability on a grid, and passes messages between several.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	if m.Multidimensional() {
		return m.conditionDimensions(job, matched)
	}
	return model.List(job, matched, m.Space)
}

// Coordinates returns the nodes.
func (s *Space) Coordinates() (dimensions []int, values model.Table) {
	values = model.NewTable(1, len(s.Nodes))
	copy(values.Row(0), s.Nodes)
	return []int{0}, values
}
