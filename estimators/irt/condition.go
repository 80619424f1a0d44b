package irt

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Condition lists the abilities on a grid.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	return model.List(job, matched, m.Space)
}

// Coordinates returns the nodes.
func (s *Space) Coordinates() (dimensions []int, values model.Table) {
	values = model.NewTable(1, len(s.Nodes))
	copy(values.Row(0), s.Nodes)
	return []int{0}, values
}
