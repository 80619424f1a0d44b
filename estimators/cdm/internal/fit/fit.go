// Package fit estimates a diagnosis model for items scored 0 or 1, by marginal
// maximum likelihood or its posterior mode. It has two routes to the E step:
// listing every profile, which is exact, and belief propagation.
package fit

import (
	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Form is the form of the population.
type Form int

// The forms of population.
const (
	// Saturated has a free proportion for each class.
	Saturated Form = iota
	// NearUniform is Saturated with a prior of a few persons, spread evenly.
	NearUniform
	// Shrunk is Saturated with a prior that centres on HigherOrder, or that alone where classes are many.
	Shrunk
	HigherOrder
	Independent
	Uniform
)

// Item is an item scored 0 or 1, or one step of an item.
type Item struct {
	Kind rule.Kind
	// Needs lists its attributes in the order of its patterns' bits.
	Needs []int
	// Start, unless it is nil, gives each pattern's starting chance of success.
	Start func(pattern int) float64
}

// Problem is a set of attributes and the answers that measure them.
type Problem struct {
	Data *response.Data
	// Items is parallel to the data's.
	Items []Item
	// Hierarchy has an entry for every attribute.
	Hierarchy higherorder.Hierarchy

	Form Form
	// Propagate chooses belief propagation, for the forms Shrunk, HigherOrder and Independent.
	Propagate bool
	Monotone  bool
	Prior     model.Prior
	// FixedItems holds every item at its Start, and estimates the population alone.
	FixedItems bool

	Control engine.Control
	// Starts is the number of seeded starts, or 0 to follow the data.
	Starts int
	Seed   uint64
	// StartShares and StartAbility, unless they are nil, start a population of listed profiles or a higher-order one.
	StartShares  []float64
	StartAbility *higherorder.Model
	SkipErrors   bool
}

// ItemResult is an item's parameters as estimation leaves them.
type ItemResult struct {
	Rule  rule.Rule
	X     []float64
	Cells rule.Cells
	// Persons is the expected number of takers with each pattern, or nil where patterns are too many to list.
	Persons []float64
	// Reached marks the cells that the hierarchy allows.
	Reached []bool
	// Covariance is that of X, or nil where no standard errors are wanted.
	Covariance *engine.Symmetric
}

// MostListedAttributes is the most attributes of an item whose patterns are listed.
const MostListedAttributes = 10

// Result is a fitted model.
type Result struct {
	engine.Estimate
	LogLik     float64
	Parameters int
	Items      []ItemResult
	// ItemsStandAlone says that each item's standard errors take all other parameters as known.
	ItemsStandAlone bool

	// The population is either Ability, or Shares by group and profile.
	Ability *higherorder.Model
	Shares  [][]float64

	// Unmeasured marks the attributes whose items cannot determine their own
	// parameters, and Ambiguous those on which profiles differ that no answers tell apart.
	Unmeasured, Ambiguous []bool

	// ClassSteps adds up, over the E steps of the last stage, the classes that each looked at.
	ClassSteps int
}

// Run fits the model.
func Run(job *work.Job, p *Problem) (*Result, error) {
	run := list
	if p.Propagate {
		run = propagateBeliefs
	}
	result, err := run(job, p)
	if err != nil {
		return nil, err
	}
	result.Unmeasured = p.unmeasured(result.Parameters)
	p.markInseparable(result.Ambiguous)
	return result, nil
}

func (p *Problem) attributes() int { return len(p.Hierarchy.Order) }

// learnsPriors reports whether the items' priors come from the bank.
func (p *Problem) learnsPriors() bool {
	return p.Prior != model.None && p.Prior != model.Weak && !p.FixedItems
}

// The limits of the fits that come before the last.
var (
	// Maxima that matter lie whole units of log-likelihood apart.
	toCompareStarts = engine.Control{Tolerance: 0.01, MaxIterations: 100}
	// A prior needs the counts only to within their own errors.
	toPlaceCounts = engine.Control{Tolerance: 0.3, MaxIterations: 15}
)

// rough returns the control of such a fit, which leaves half the iterations that remain to the last.
func (p *Problem) rough(limits engine.Control, done int) engine.Control {
	remaining := p.Control.OrDefault().MaxIterations - done
	limits.MaxIterations = done + min(limits.MaxIterations, (remaining+1)/2)
	return limits
}

// abilityEstimator takes the largest group as the reference.
func (p *Problem) abilityEstimator() higherorder.Estimator {
	sizes := make([]float64, p.Data.GroupCount())
	reference := 0
	for person := range p.Data.Group {
		group := p.Data.GroupOf(person)
		sizes[group] += p.Data.Weight(person)
		if sizes[group] > sizes[reference] {
			reference = group
		}
	}
	return higherorder.Estimator{
		Attributes:  p.attributes(),
		Groups:      len(sizes),
		Reference:   reference,
		Prior:       p.Prior != model.None,
		Independent: p.Form == Independent,
	}
}

// startAbility sets the parameters of a higher-order population.
func (p *Problem) startAbility(e higherorder.Estimator, x []float64) {
	e.Start(x)
	if p.StartAbility != nil && !e.Independent {
		copy(e.Model(x).Slopes, p.StartAbility.Slopes)
		copy(e.Model(x).Intercepts, p.StartAbility.Intercepts)
	}
}
