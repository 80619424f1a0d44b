package cdm

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
)

type examinee struct {
	model *Model
	// cumulative holds the running sums of each block's proportions, or else of the distribution of θ.
	cumulative [][]float64
	held       []bool // by attribute
	chances    []float64
}

// Examinee returns a source of persons from the population.
func (m *Model) Examinee() (model.Examinee, error) {
	if !m.Population.Stated() {
		return nil, ErrNoPopulation
	}
	e := &examinee{model: m, held: make([]bool, len(m.Population.Attributes))}
	add := func(shares []float64) {
		e.cumulative = append(e.cumulative, floats.CumSum(make([]float64, len(shares)), shares))
	}
	for _, block := range m.Population.Blocks {
		add(block.Proportions)
	}
	if m.Population.Route == Propagation {
		add(m.pooled[:])
	}
	return e, nil
}

func (e *examinee) Draw(random *rand.Rand) {
	m := e.model
	for b, block := range m.Population.Blocks {
		profile := model.Pick(e.cumulative[b], random)
		for bit, name := range block.Attributes {
			e.held[m.index[name]] = profile>>bit&1 == 1
		}
	}
	if m.Population.Route != Propagation {
		return
	}
	node := model.Pick(e.cumulative[0], random)
	for _, attribute := range m.hierarchy.Order {
		barred := slices.ContainsFunc(m.hierarchy.Parents[attribute], func(parent int) bool { return !e.held[parent] })
		e.held[attribute] = random.Float64() < m.tables.Mastery[attribute][node] && !barred
	}
}

func (e *examinee) Chance(item int) []float64 {
	steps := e.model.stepsOf(item)
	e.chances = slices.Grow(e.chances[:0], len(steps)+1)[:len(steps)+1]
	scoreChances(e.chances, func(step int) float64 {
		pattern := 0
		for i, attribute := range steps[step].needs {
			if e.held[attribute] {
				pattern |= 1 << i
			}
		}
		return steps[step].Chance(pattern)
	})
	return e.chances
}

func (e *examinee) Truth() any {
	names := []string{}
	for attribute, held := range e.held {
		if held {
			names = append(names, e.model.Population.Attributes[attribute].Name)
		}
	}
	return names
}
