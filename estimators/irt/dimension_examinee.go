package irt

import (
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
)

// dimensionExaminee is a simulated person with several abilities.
type dimensionExaminee struct {
	*dimensionSpace
	model      *Model
	population *propagation.Sampler
	theta      []float64 // in the order of the space
	evaluator  itemmodel.Evaluator
	chances    []float64
}

// dimensionExaminee is [Model.Examinee] for several dimensions.
func (m *Model) dimensionExaminee() (model.Examinee, error) {
	space, err := m.dimensionSpace([]Distribution{m.Population.Distribution})
	if err != nil {
		return nil, err
	}
	population, err := propagation.NewSampler(m.Population.normal(space.order))
	if err != nil {
		return nil, err
	}
	return &dimensionExaminee{
		dimensionSpace: space,
		model:          m,
		population:     population,
		theta:          make([]float64, len(space.order.Place)),
		evaluator:      itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)},
	}, nil
}

func (e *dimensionExaminee) Draw(random *rand.Rand) { e.population.Draw(random, e.theta) }

func (e *dimensionExaminee) Chance(item int) []float64 {
	e.evaluator.Nodes[0] = e.axes[e.axisOf[item]].At(e.theta)
	p := e.evaluator.Probabilities(e.model.compositeCurve(item))
	e.chances = e.chances[:0]
	for score := range p.Len() {
		e.chances = append(e.chances, p.Row(score)[0])
	}
	return e.chances
}

// Truth returns each dimension's ability by its name.
func (e *dimensionExaminee) Truth() any {
	truth := make(map[string]float64, len(e.theta))
	for d, name := range e.model.catalog.Dimensions {
		truth[name] = e.theta[e.order.Place[d]]
	}
	return truth
}
