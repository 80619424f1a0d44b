package cdm

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
)

// The methods that make a [Space] a [model.Differentiable].

// ItemDerivatives shows the derivatives of the scores' probabilities for each parameter of each step.
func (s *Space) ItemDerivatives(item int, see func(shared string, derivative model.Table)) {
	steps := s.model.stepsOf(item)
	derivative := model.NewTable(len(steps)+1, s.Points())
	ifPassed := make([]float64, len(steps)+1)
	ifFailed := make([]float64, len(steps)+1)
	for moved, step := range steps {
		r := rule.New(step.Kind, len(step.needs), false)
		x := make([]float64, r.Size())
		r.Start(x, step.Chance)
		gradients := model.NewTable(r.Cells(), r.Size())
		for cell := range r.Cells() {
			r.Gradient(x, cell, gradients.Row(cell))
		}
		// A score's probability is linear in the chance of passing one step.
		byChance := model.NewTable(len(steps)+1, s.Points())
		for point, profile := range s.Profiles {
			given := func(chance float64) func(int) float64 {
				return func(i int) float64 {
					if i == moved {
						return chance
					}
					return steps[i].Chance(steps[i].bits.Pattern(profile))
				}
			}
			scoreChances(ifPassed, given(1))
			scoreChances(ifFailed, given(0))
			for score := range ifPassed {
				byChance.Row(score)[point] = ifPassed[score] - ifFailed[score]
			}
		}
		for parameter := range r.Size() {
			for point, profile := range s.Profiles {
				gradient := gradients.Row(r.Cell(step.bits.Pattern(profile)))[parameter]
				for score := range ifPassed {
					derivative.Row(score)[point] = gradient * byChance.Row(score)[point]
				}
			}
			see("", derivative)
		}
	}
}

// PopulationDerivatives shows the derivatives of the profiles' shares for each parameter of a group's population.
func (s *Space) PopulationDerivatives(group int, see func(derivative []float64)) {
	shares := make([]float64, s.Points())
	derivative := make([]float64, s.Points())
	s.Population(group, shares)
	switch population := &s.model.Population; {
	case population.Classes == Uniform:
	case population.Kind == ByAbility:
		s.abilityDerivatives(group, see)
	case population.Classes == Independent:
		// By the logit of a prevalence: share·(α − prevalence).
		_, held := s.Coordinates()
		for bit := range s.Attributes {
			floats.MulTo(derivative, shares, held.Row(bit))
			floats.AddScaled(derivative, -floats.Sum(derivative), shares)
			see(derivative)
		}
	default:
		for point := range shares {
			floats.ScaleTo(derivative, -1, shares)
			derivative[point]++
			see(derivative)
		}
	}
}

// abilityDerivatives takes central differences in each slope and intercept.
func (s *Space) abilityDerivatives(group int, see func(derivative []float64)) {
	const step = 1e-5
	m := s.model
	ability, _ := m.Population.ability() // it was checked with the model
	weights := &m.pooled
	if own := s.groups[group]; own >= 0 {
		weights = &m.tables.Weights[own]
	}
	derivative := make([]float64, s.Points())
	for _, parameters := range [][]float64{ability.Slopes, ability.Intercepts} {
		for k, value := range slices.Clone(parameters) {
			sharesAt := func(moved float64) []float64 {
				parameters[k] = moved
				return higherorder.NewProfiles(m.hierarchy, ability.Tables()).Shares(weights)
			}
			above := sharesAt(value + step)
			below := sharesAt(value - step)
			parameters[k] = value
			for point, profile := range s.Profiles {
				derivative[point] = (above[profile] - below[profile]) / (2 * step)
			}
			see(derivative)
		}
	}
}
