package irt

import (
	"errors"
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// form returns some of the model's items as a form whose total is reported.
func (m *Model) form(items []int) (scoring.Form, error) {
	if len(items) == 0 {
		return nil, errors.New("the form has no items")
	}
	dimension := ""
	for _, index := range items {
		item := &m.Items[index]
		if item.Answers != nil {
			return nil, fmt.Errorf("item %s is nominal, so its answers have no total; leave it out with from=", item.ID)
		}
		for _, loading := range item.Loadings {
			if dimension != "" && loading.Dimension != dimension {
				return nil, fmt.Errorf("the form measures both %q and %q, and a total stands for one ability; "+
					"list the items of one dimension with from=", dimension, loading.Dimension)
			}
			dimension = loading.Dimension
		}
	}
	return m.scoringItems(items), nil
}

// formPrior returns the population, with its groups pooled, on the one dimension that a form measures.
func (m *Model) formPrior(items []int) (scoring.Prior, error) {
	if _, err := m.Population.Of(nil); err != nil {
		return scoring.Prior{}, err
	}
	pooled := m.Population.Pooled()
	if m.Multidimensional() {
		margin := pooled.Dimensions[m.catalog.Measures[items[0]][0]]
		pooled = Distribution{Mean: margin.Mean, SD: margin.SD}
	}
	return pooled.prior(), nil
}

// Conversion is the row of a score table for one total.
type Conversion struct {
	Ability
	// Share is the total's probability in the population, if the model has one.
	Share model.Number
	Flags response.Flags
}

// ScoreTable returns the ability for each total on a form made of some of the model's items, by [EAP], [ML], [WLE] or
// [TCC]. The last three use no prior, and leave out the shares if they are not wanted.
func (m *Model) ScoreTable(job *work.Job, items []int, method Method, withShares bool) ([]Conversion, error) {
	form, err := m.form(items)
	if err != nil {
		return nil, err
	}
	prior, noPrior := m.formPrior(items)
	var estimates []scoring.Estimate
	var shares []float64
	switch method {
	case EAP:
		if noPrior != nil {
			return nil, noPrior
		}
		estimates, shares, err = form.EAPByTotal(job, prior)
	case ML, WLE:
		estimates, err = form.ModeByTotal(job, objectives[method])
	case TCC:
		estimates, err = form.InverseCharacteristic(job)
	default:
		err = fmt.Errorf("method %q does not convert totals; choose eap, wle, ml or tcc", method)
	}
	if err == nil && withShares && shares == nil && noPrior == nil {
		shares, err = form.Shares(job, prior)
	}
	if err != nil {
		return nil, err
	}
	table := make([]Conversion, len(estimates))
	for total, estimate := range estimates {
		table[total] = Conversion{Ability: abilityOf(estimate), Share: model.Unknown}
		table[total].Flags = response.Unbounded.If(math.IsNaN(estimate.Theta))
		if shares != nil {
			table[total].Share = model.Number(shares[total])
		}
	}
	flagReversals(table)
	return table, nil
}

// flagReversals marks each total that converts to less than a lower total does.
func flagReversals(table []Conversion) {
	// Totals below chance have almost the same ability; a fall of this share of the error is only rounding.
	const rounding = 1e-5
	highest := model.Number(math.Inf(-1))
	for total := range table {
		if row := &table[total]; row.Theta.Known() {
			row.Flags |= response.NotMonotone.If(row.Theta < highest-rounding*row.SE)
			highest = max(highest, row.Theta)
		}
	}
}

// Equating is a way to express a total on one form as a total on another.
type Equating string

// The methods of equating.
const (
	TrueScore     Equating = "true"     // the same ability has both totals as its expected ones
	ObservedScore Equating = "observed" // both totals have the same percentile rank in the population
)

// Equated is one total's equivalent. It is flagged [response.Unbounded] if no ability has that expected total, so
// that the equivalent is extrapolated.
type Equated struct {
	Total float64
	Flags response.Flags
}

// Equate returns the equivalent on one form of each total on another. Both are made of the model's items.
func (m *Model) Equate(job *work.Job, from, to []int, method Equating) ([]Equated, error) {
	own, err := m.form(from)
	if err != nil {
		return nil, fmt.Errorf("from=: %w", err)
	}
	other, err := m.form(to)
	if err != nil {
		return nil, fmt.Errorf("to=: %w", err)
	}
	if m.Multidimensional() && m.catalog.Measures[from[0]][0] != m.catalog.Measures[to[0]][0] {
		return nil, errors.New("the two forms measure different dimensions, so that their totals cannot be equated")
	}
	var totals []float64
	var extrapolated []bool
	if method == ObservedScore {
		totals, err = m.equateObserved(job, from, own, other)
	} else {
		totals, extrapolated, err = scoring.EquateTrueScores(job, own, other)
	}
	equated := make([]Equated, len(totals))
	for k, total := range totals {
		equated[k] = Equated{Total: total, Flags: response.Unbounded.If(extrapolated != nil && extrapolated[k])}
		const rounding = 1e-9
		equated[k].Flags |= response.NotMonotone.If(k > 0 && total < totals[k-1]-rounding)
	}
	return equated, err
}

func (m *Model) equateObserved(job *work.Job, items []int, from, to scoring.Form) ([]float64, error) {
	prior, err := m.formPrior(items)
	if err != nil {
		return nil, err
	}
	return scoring.EquateObservedScores(job, from, to, prior)
}
