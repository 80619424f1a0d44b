package irt

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/multidim"
	"github.com/psyql/psyql/estimators/irt/internal/multiregression"
	"github.com/psyql/psyql/estimators/irt/internal/regression"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// dimensionRegression is a [latentFit] of several abilities.
type dimensionRegression struct {
	*multiregression.Fit
	// places gives that of each of the catalog's dimensions in the fit, or −1 for one on which nobody answered.
	places []int
}

// regressedDimensions lists the catalog's dimensions that a regression is of. It leaves out those on which nobody
// answered, and testlets and the like, whose coefficients could not be told from those of the dimension that holds
// them.
func (m *Model) regressedDimensions(matched *model.Matched) (regressed []int, testlets []bool) {
	if !m.Multidimensional() {
		return []int{0}, nil
	}
	answered := make([]bool, len(m.catalog.Dimensions))
	for i, item := range matched.Bank {
		for k := 0; item >= 0 && matched.Data.Tallies[i].N > 0 && k < len(m.catalog.Measures[item]); k++ {
			answered[m.catalog.Measures[item][k]] = true
		}
	}
	testlets = multidim.FindNested(m.catalog.Measures, len(answered))
	correlated := m.Population.correlatedNames()
	for d, name := range m.catalog.Dimensions {
		testlets[d] = testlets[d] && !correlated[name]
		if answered[d] && !testlets[d] {
			regressed = append(regressed, d)
		}
	}
	return regressed, testlets
}

func (m *Model) regressDimensions(
	job *work.Job, matched *model.Matched, design *regression.Design, weights []float64, priorSD float64,
) (latentFit, error) {
	regressed, testlets := m.regressedDimensions(matched)
	population := m.Population.Pooled()
	index := population.DimensionIndex()
	population.Correlations = slices.DeleteFunc(slices.Clone(population.Correlations), func(c Correlation) bool {
		return !slices.Contains(regressed, index[c.Dimension]) || !slices.Contains(regressed, index[c.Other])
	})
	apart := slices.Repeat([]bool{true}, len(testlets))
	for _, d := range regressed {
		apart[d] = false
	}
	space, err := m.dimensionSpaceApart(apart)
	if err != nil {
		return nil, err
	}
	answers, err := m.layAnswers(job, matched, space)
	if err != nil {
		return nil, err
	}
	problem := multiregression.Problem{
		Layout: answers.layout, Axes: space.axes, Curves: answers.curve,
		Population: population.normal(space.order), Design: design, PriorSD: priorSD,
	}
	r := &dimensionRegression{places: slices.Clone(space.order.Place)}
	for d, place := range space.order.Place {
		if !apart[d] {
			problem.Regressed = append(problem.Regressed, place)
		} else if !testlets[d] {
			r.places[d] = -1
		}
	}
	r.Fit, err = multiregression.NewFit(job, problem, weights)
	if err != nil {
		return nil, err
	}
	// Plausible values, which shrink the coefficients, need no standard errors.
	if priorSD == regression.NoShrinkage {
		err = r.Invert()
	}
	return r, err
}

// Plausible has NaN on a dimension on which nobody answered.
func (r *dimensionRegression) Plausible(
	job *work.Job, persons []response.ID, draws int, seed uint64,
) ([]float64, error) {
	if err := job.Hold(8*float64(len(persons))*float64(len(r.places))*float64(draws),
		"the plausible values"); err != nil {
		return nil, err
	}
	values := slices.Repeat([]float64{math.NaN()}, len(persons)*len(r.places)*draws)
	return values, r.Draw(persons, draws, seed, func(person, draw int, theta []float64) {
		for d, place := range r.places {
			if place >= 0 {
				values[(person*len(r.places)+d)*draws+draw] = theta[place]
			}
		}
	})
}
