package irt

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// scoreDimensions is [Score] for several dimensions.
func (m *Model) scoreDimensions(job *work.Job, matched *model.Matched, method Method) ([]Ability, error) {
	dimensions := len(m.catalog.Dimensions)
	if err := job.Hold(16*float64(len(matched.N))*float64(dimensions), "the persons' estimates"); err != nil {
		return nil, err
	}
	abilities := slices.Repeat([]Ability{noAbility}, len(matched.N)*dimensions)
	if method == ML || method == WLE {
		return abilities, m.scoreApart(job, matched, objectives[method], abilities)
	}
	if matched.Posterior == nil {
		var err error
		matched.Posterior, err = m.Condition(job, matched)
		if err != nil {
			return nil, err
		}
	}
	posterior := matched.Posterior.(*dimensionPosterior)
	solvers := work.NewPerWorker(job, posterior.newView)
	const personsPerTask = 256
	return abilities, job.Ranges(len(matched.N), personsPerTask, func(worker, from, to int) {
		view := solvers.Get(worker)
		for person := from; person < to && job.Err() == nil; person++ {
			if matched.N[person] == 0 {
				continue
			}
			if method == MAP {
				view.solver.SolveMode(person, posterior.curve)
			} else {
				view.solved(person)
			}
			for d, place := range view.order.Place {
				theta := view.solver.Mean(place)
				variance := view.solver.Covariance(place, place)
				abilities[person*dimensions+d] = Ability{
					Theta: model.Number(theta),
					SE:    model.Number(math.Sqrt(variance)),
				}
			}
		}
	})
}

// scoreApart scores each dimension from its own items. Without a prior nothing joins the dimensions, unless an item
// does.
func (m *Model) scoreApart(
	job *work.Job, matched *model.Matched, objective scoring.Objective, abilities []Ability,
) error {
	for _, item := range matched.Bank {
		if item >= 0 && len(m.catalog.Measures[item]) > 1 {
			return fmt.Errorf("method=ml and method=wle need items that each measure one dimension, "+
				"and item %s measures %d; use method=eap or method=map", m.Items[item].ID,
				len(m.catalog.Measures[item]))
		}
	}
	dimensions := len(m.catalog.Dimensions)
	for d := range dimensions {
		own := *matched
		own.Bank = slices.Clone(matched.Bank)
		for i, item := range own.Bank {
			if item >= 0 && m.catalog.Measures[item][0] != d {
				own.Bank[i] = -1
			}
		}
		responses, err := m.responses(job, &own)
		if err != nil {
			return err
		}
		estimates, err := responses.Modes(job, objective, nil)
		if err != nil {
			return err
		}
		for person, answers := range matched.Data.Answers {
			for _, cell := range answers {
				if own.Bank[cell.Item()] >= 0 {
					abilities[person*dimensions+d] = abilityOf(estimates[person])
					break
				}
			}
		}
	}
	return nil
}
