package main

import (
	"errors"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// newPersons is the size of the fresh sample that each fit scores.
const newPersons = 500

func (c cell) run(job *work.Job, seeds int) (*result, error) {
	r := &result{}
	for seed := range seeds {
		truth, sample := c.Draw(seed)
		options, err := c.options(truth)
		if err != nil {
			return nil, err
		}
		m, err := irt.Fit(job, sample.Data, options)
		if err != nil {
			return nil, err
		}
		if !*m.Converged && !c.mcmc {
			return nil, errors.New("a fit did not converge")
		}
		c.judgeParameters(r, m, truth)
		later := c.Scenario
		later.Persons = newPersons
		if err := r.own.judge(job, m, sample); err != nil {
			return nil, err
		}
		if err := r.later.judge(job, m, later.Respond(scenario.Random(-1-seed), truth)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (c cell) options(truth scenario.Truth) (options irt.FitOptions, err error) {
	options.Models, err = irt.ParseModels(c.Model.Name)
	if err != nil {
		return options, err
	}
	if len(c.Means) > 1 {
		options.Reference = response.IntegerID(0)
	}
	if c.mcmc {
		options.MCMC = &irt.Sampling{Chains: 2, Draws: 1000, Warmup: 200}
	}
	var anchors []irt.Item
	for i, curve := range truth.Curves[:c.anchors] {
		anchor := irt.NewItem(response.IntegerID(int64(i)), irt.Kind(c.Model.Name), 1)
		anchor.A = model.Number(curve.Report().A)
		anchor.B = model.Number(curve.Report().B)
		anchors = append(anchors, anchor)
	}
	if anchors != nil {
		options.Anchor, err = irt.NewModel(anchors, irt.Normal(0, 1))
	}
	return options, err
}

func (c cell) judgeParameters(r *result, m *irt.Model, truth scenario.Truth) {
	for i, it := range m.Items {
		want := truth.Curves[i].Report()
		if i == 0 || c.Model.Slope == itemmodel.Own {
			r.slopes.add(it.A, it.SEA, want.A)
		}
		if it.Steps == nil {
			r.difficulties.add(it.B, it.SEB, want.B)
		}
		for k := range min(len(it.SESteps), len(want.Steps)) {
			r.difficulties.add(it.Steps[k], it.SESteps[k], want.Steps[k])
		}
		for k := 0; k < len(it.Answers) && len(it.Answers) == len(want.Slopes); k++ {
			r.slopes.add(it.Answers[k].A, it.Answers[k].SEA, want.Slopes[k])
			r.difficulties.add(it.Answers[k].D, it.Answers[k].SED, want.Intercepts[k])
		}
	}
	for g, group := range m.Population.Groups {
		if group.SEMean != nil {
			r.groups.add(group.Mean, *group.SEMean, c.Means[g])
		}
	}
	for i, rater := range m.Raters {
		r.raters.add(rater.Severity, rater.SE, truth.Severities[i])
	}
}

// judge scores a sample by the norm. The claimed reliability is Var θ̂/(Var θ̂ + mean se²), and the real one is the
// squared correlation with the truth.
func (p *persons) judge(job *work.Job, m *irt.Model, sample scenario.Sample) error {
	matched, err := model.Align(m.ByNorm(), sample.Data)
	if err != nil {
		return err
	}
	abilities, err := irt.Score(job, matched, irt.EAP)
	if err != nil {
		return err
	}
	estimates := make([]float64, len(abilities))
	variances := make([]float64, len(abilities))
	for person, ability := range abilities {
		p.add(ability.Theta, ability.SE, sample.Abilities[person])
		estimates[person] = float64(ability.Theta)
		variances[person] = float64(ability.SE * ability.SE)
	}
	spread := stat.PopVariance(estimates, nil)
	correlation := stat.Correlation(estimates, sample.Abilities, nil)
	p.claimed = append(p.claimed, spread/(spread+stat.Mean(variances, nil)))
	p.real = append(p.real, correlation*correlation)
	return nil
}
