package irt

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
)

type examinee struct {
	*Curves
	population Distribution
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
	return &examinee{Curves: m.Curves([]float64{0}), population: groups[0]}, nil
}

func (e *examinee) Draw(random *rand.Rand) {
	if p := e.population; p.Nodes != nil {
		e.sheet.nodes[0] = p.Nodes[model.Pick(floats.CumSum(make([]float64, len(p.Weights)), p.Weights), random)]
	} else {
		e.sheet.nodes[0] = float64(p.Mean) + float64(p.SD)*random.NormFloat64()
	}
}

func (e *examinee) Chance(item int) []float64 {
	e.sheet.evaluate(e.model.curves[item])
	e.chances = e.chances[:0]
	for at := 0; at < len(e.sheet.p.Values); at += kernel.Block {
		e.chances = append(e.chances, e.sheet.p.Values[at])
	}
	return e.chances
}

func (e *examinee) Truth() any { return e.sheet.nodes[0] }
