package cdm

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
)

type examinee struct {
	model      *Model
	cumulative [][]float64 // each block's proportions
	profiles   []uint32
	chances    [2]float64
}

// Examinee returns a source of persons from the population.
func (m *Model) Examinee() (model.Examinee, error) {
	if len(m.Population.Blocks) == 0 {
		return nil, ErrNoPopulation
	}
	e := &examinee{model: m, profiles: make([]uint32, len(m.Population.Blocks))}
	for _, block := range m.Population.Blocks {
		e.cumulative = append(e.cumulative, floats.CumSum(make([]float64, len(block.Proportions)), block.Proportions))
	}
	return e, nil
}

func (e *examinee) Draw(random *rand.Rand) {
	for b, cumulative := range e.cumulative {
		e.profiles[b] = uint32(model.Pick(cumulative, random))
	}
}

func (e *examinee) Chance(item int) []float64 {
	p := e.model.Items[item].Chance(e.model.bits[item].Pattern(e.profiles[e.model.catalog.Block[item]]))
	e.chances = [2]float64{1 - p, p}
	return e.chances[:]
}

func (e *examinee) Truth() any { return e.model.Names(Classification{Profiles: e.profiles}) }
