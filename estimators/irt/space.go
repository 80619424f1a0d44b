package irt

import (
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Space is a model with one dimension on a grid of abilities.
type Space struct {
	Nodes  []float64
	Groups []Distribution // one for each group of the data
	model  *Model
}

// newSpace chooses a grid that resolves and contains every posterior.
func (m *Model) newSpace(job *work.Job, responses *scoring.Responses) (*Space, error) {
	groups, err := m.Population.Of(responses.Data.Groups)
	if err != nil {
		return nil, err
	}
	priors := make([]scoring.Prior, len(groups))
	for g, group := range groups {
		priors[g] = group.prior()
	}
	nodes, err := responses.CommonGrid(job, priors)
	return &Space{Nodes: nodes, Groups: groups, model: m}, err
}

// Points returns the number of nodes.
func (s *Space) Points() int { return len(s.Nodes) }

// Population sets each node's share of a group.
func (s *Space) Population(group int, dst []float64) { s.Groups[group].weigh(s.Nodes, dst) }

// Probabilities sets a row for each score of an item.
func (s *Space) Probabilities(item int, dst model.Table) {
	s.model.curves[item].Probabilities(s.Nodes, dst)
}

// Coordinates returns the nodes.
func (s *Space) Coordinates() (dimensions []int, values model.Table) {
	values = model.NewTable(1, len(s.Nodes))
	copy(values.Row(0), s.Nodes)
	return []int{0}, values
}
