package irt

import (
	"fmt"

	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Method is a way to estimate ability.
type Method string

// The methods of scoring.
const (
	EAP Method = "eap" // the posterior mean and SD
	MAP Method = "map" // the posterior mode
	ML  Method = "ml"  // maximum likelihood
	WLE Method = "wle" // Warm's (1989) weighted likelihood
	TCC Method = "tcc" // the inverse of the test characteristic curve, for totals only
)

var objectives = map[Method]scoring.Objective{
	MAP: scoring.Posterior, ML: scoring.Likelihood, WLE: scoring.WeightedLikelihood,
}

// Ability is one person's estimate. It is unknown where they have no usable answer, or where their likelihood has no
// maximum.
type Ability struct{ Theta, SE model.Number }

var noAbility = Ability{Theta: model.Unknown, SE: model.Unknown}

func abilityOf(e scoring.Estimate) Ability {
	return Ability{Theta: model.Number(e.Theta), SE: model.Number(e.SE)}
}

// Scores is a set of responses and the abilities that they give.
type Scores struct {
	// Matched has a posterior only if the method needed one.
	*model.Matched
	// Abilities has an element for each person and dimension, with a person's dimensions together.
	Abilities []Ability
}

// Score estimates every person's ability, net of any raters. EAP and MAP use the model's population: see
// [Model.ByNorm]. Unless form is nil, only the answers to those of the model's items count.
func (m *Model) Score(job *work.Job, data *response.Data, form []int, method Method) (Scores, error) {
	matched, err := m.align(data, form)
	if err != nil {
		return Scores{}, err
	}
	abilities, err := Score(job, matched, method)
	return Scores{Matched: matched, Abilities: abilities}, err
}

// align finds the data's items in the model. Unless form is nil, it sets aside the answers to the model's other items.
func (m *Model) align(data *response.Data, form []int) (*model.Matched, error) {
	matched, err := model.Align(m, data)
	if err != nil {
		return nil, err
	}
	if form != nil {
		inForm := make([]bool, len(m.Items))
		for _, item := range form {
			inForm[item] = true
		}
		for person, answers := range data.Answers {
			for _, cell := range answers {
				if item := matched.Bank[cell.Item()]; item >= 0 && !inForm[item] {
					matched.N[person]--
				}
			}
			matched.Flags[person] |= response.NoResponses.If(matched.N[person] == 0)
		}
		for i, item := range matched.Bank {
			if item >= 0 && !inForm[item] {
				matched.Bank[i] = -1
			}
		}
	}
	m.flagPersons(matched)
	return matched, nil
}

// Score is [Model.Score] for responses that are already matched to an IRT model.
func Score(job *work.Job, matched *model.Matched, method Method) ([]Ability, error) {
	m := matched.Model.(*Model)
	if _, isMode := objectives[method]; !isMode && method != EAP {
		return nil, fmt.Errorf("method %q does not score persons; choose eap, map, ml or wle", method)
	}
	if m.Multidimensional() {
		return m.scoreDimensions(job, matched, method)
	}
	responses, err := m.responses(job, matched)
	if err != nil {
		return nil, err
	}
	estimates, err := m.estimate(job, responses, method)
	if err != nil {
		return nil, err
	}
	err = m.addRatersErrors(job, matched, estimates)
	abilities := make([]Ability, len(estimates))
	for person, estimate := range estimates {
		abilities[person] = noAbility
		if matched.N[person] > 0 {
			abilities[person] = abilityOf(estimate)
		}
	}
	return abilities, err
}

func (m *Model) estimate(job *work.Job, responses *scoring.Responses, method Method) ([]scoring.Estimate, error) {
	if err := job.Afford(32*float64(len(responses.Data.Answers)), "the persons' estimates"); err != nil {
		return nil, err
	}
	if method == ML || method == WLE {
		return responses.Modes(job, objectives[method], nil)
	}
	priors, err := m.Population.priors(responses.Data.Groups)
	if err != nil {
		return nil, err
	}
	if method == MAP {
		return responses.Modes(job, scoring.Posterior, priors)
	}
	return responses.EAP(job, priors)
}

// responses gives the matched answers their items' and raters' parameters.
func (m *Model) responses(job *work.Job, matched *model.Matched) (*scoring.Responses, error) {
	const bytesPerItem = 48
	data := matched.Data
	categories := func(item int) int {
		if matched.Bank[item] < 0 {
			return response.MaxCategories
		}
		return m.catalog.Categories[matched.Bank[item]]
	}
	if err := data.CheckRange(categories, "the model", ""); err != nil {
		return nil, err
	}
	if err := job.Afford(bytesPerItem*float64(len(matched.Bank)), "the items' curves"); err != nil {
		return nil, err
	}
	severities, err := m.severities(data)
	return &scoring.Responses{Data: data, Items: m.scoringItems(matched.Bank), Severities: severities}, err
}

// scoringItems converts some of the model's items. An index of −1 gives an item that the model lacks.
func (m *Model) scoringItems(indices []int) []scoring.Item {
	items := make([]scoring.Item, len(indices))
	for i, index := range indices {
		if index >= 0 {
			items[i] = scoring.NewItem(m.curves[index])
		}
	}
	return items
}

// severities returns that of each of the data's raters. It is nil unless both the data and the model have raters.
func (m *Model) severities(data *response.Data) ([]float64, error) {
	if m.Raters == nil || data.RatedBy == nil {
		return nil, nil
	}
	severities := make([]float64, len(data.Raters))
	for r, rater := range m.ratersOf(data) {
		if !rater.Severity.Known() {
			return nil, fmt.Errorf("rater %s has no severity in the model; estimate it with irt_fit and anchor=, "+
				"or leave out that rater's scores", data.Raters[r])
		}
		severities[r] = float64(rater.Severity)
	}
	return severities, nil
}

// flagPersons passes on to persons the warnings about their items that put their own estimates in doubt, and marks
// everyone if the model has raters but the responses do not say who gave the scores.
func (m *Model) flagPersons(matched *model.Matched) {
	const inherited = response.NotConnected | response.NoSignal
	flags := make([]response.Flags, len(matched.Bank))
	unknownRaters := response.Approximate.If(m.Raters != nil && matched.Data.RatedBy == nil)
	var all response.Flags
	for item, inBank := range matched.Bank {
		if inBank >= 0 {
			flags[item] = m.Items[inBank].Flags&inherited | unknownRaters
			all |= flags[item]
		}
	}
	for person := 0; all != 0 && person < len(matched.Flags); person++ {
		for _, cell := range matched.Data.Answers[person] {
			matched.Flags[person] |= flags[cell.Item()]
		}
	}
	m.flagUnconnectedRaters(matched)
}

func (d Distribution) prior() scoring.Prior {
	return scoring.Prior{Mean: float64(d.Mean), SD: float64(d.SD), Nodes: d.Nodes, Weights: d.Weights}
}

// priors is [Population.Of] for scoring.
func (p Population) priors(groups []response.ID) ([]scoring.Prior, error) {
	distributions, err := p.Of(groups)
	priors := make([]scoring.Prior, len(distributions))
	for g, distribution := range distributions {
		priors[g] = distribution.prior()
	}
	return priors, err
}
