package cdm

import (
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Condition lists the profiles of each block.
func (m *Model) Condition(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	return model.List(job, matched, m.Space)
}

// Coordinates returns 1 where a profile has an attribute, and 0 elsewhere.
func (s *Space) Coordinates() (dimensions []int, values model.Table) {
	for _, name := range s.Attributes {
		dimensions = append(dimensions, slices.Index(s.model.catalog.Dimensions, name))
	}
	return dimensions, s.Mastered()
}
