package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/linking"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// rescaled returns a bank with one dimension on the scale origin + unit·θ, with another constant in its formula.
// Unless the unit is one that keeps fixed slopes at 1, their items take the model that has a free slope.
func (b *Bank) rescaled(line linking.Line, scale float64, keepsSlopes bool) Bank {
	unit := model.Number(line.Unit)
	bank := b.clone()
	for i := range bank.Items {
		item := &bank.Items[i]
		item.rescale(line, scale)
		if stretched := item.itemModel().Stretched; stretched != "" && !keepsSlopes {
			item.Kind = Kind(stretched)
		}
	}
	for r := range bank.Raters {
		bank.Raters[r].Severity *= unit
		bank.Raters[r].SE *= unit
	}
	bank.Norm = b.Norm.rescale(line.Origin, line.Unit)
	bank.Population.Distribution = b.Population.rescale(line.Origin, line.Unit)
	bank.Population.Groups = slices.Clone(b.Population.Groups)
	for g := range bank.Population.Groups {
		group := &bank.Population.Groups[g]
		group.Distribution = group.rescale(line.Origin, line.Unit)
		for _, se := range []**model.Number{&group.SEMean, &group.SESD} {
			if *se != nil {
				*se = new(**se * unit)
			}
		}
	}
	return bank
}

// rescale also forgets how the item stood to the anchors of its old scale.
func (it *Item) rescale(line linking.Line, scale float64) {
	origin, unit := model.Number(line.Origin), model.Number(line.Unit)
	slopeFactor := model.Number(it.Scale/scale) / unit
	it.Scale = scale
	it.A *= slopeFactor
	it.SEA *= slopeFactor
	it.B = origin + unit*it.B
	it.SEB *= unit
	it.Steps = slices.Clone(it.Steps)
	for k, step := range it.Steps {
		it.Steps[k] = origin + unit*step
	}
	it.SESteps = slices.Clone(it.SESteps)
	for k := range it.SESteps {
		it.SESteps[k] *= unit
	}
	it.Answers = slices.Clone(it.Answers)
	for k := range it.Answers {
		answer := &it.Answers[k]
		answer.A *= slopeFactor
		answer.SEA *= slopeFactor
		answer.D -= model.Number(scale) * answer.A * origin
		answer.SED = model.Unknown // it would take the covariance with the slope
	}
	it.Flags &^= response.Drift
	it.Displacement = model.Unknown
	it.Derive()
}
