package irt

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
)

// examinee is a simulated person with one ability, which is the evaluator's first node.
type examinee struct {
	model      *Model
	population Distribution
	cumulative []float64 // the running sums of a histogram's weights
	evaluator  itemmodel.Evaluator
	chances    []float64
}

// Examinee returns a source of persons from the population, or from its reference group.
func (m *Model) Examinee() (model.Examinee, error) {
	if m.Multidimensional() {
		return m.dimensionExaminee()
	}
	groups, err := m.Population.Of(nil)
	if err != nil {
		return nil, err
	}
	weights := groups[0].Weights
	return &examinee{
		model:      m,
		population: groups[0],
		cumulative: floats.CumSum(make([]float64, len(weights)), weights),
		evaluator:  itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)},
	}, nil
}

func (e *examinee) Draw(random *rand.Rand) {
	if e.population.Nodes != nil {
		e.evaluator.Nodes[0] = e.population.Nodes[model.Pick(e.cumulative, random)]
		return
	}
	mean, sd := e.population.moments()
	e.evaluator.Nodes[0] = mean + sd*random.NormFloat64()
}

func (e *examinee) Chance(item int) []float64 {
	p := e.evaluator.Probabilities(e.model.curves[item])
	e.chances = e.chances[:0]
	for score := range p.Len() {
		e.chances = append(e.chances, p.Row(score)[0])
	}
	return e.chances
}

func (e *examinee) Truth() any { return e.evaluator.Nodes[0] }
