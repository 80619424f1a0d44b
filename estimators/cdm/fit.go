package cdm

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/fit"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// FitOptions chooses the model and how it is estimated. The zero value is G-DINA with the defaults of gdina_fit.
type FitOptions struct {
	model.Control
	// Model is every item's kind, or [Simplest], unless Models names another.
	Model  Kind
	Models []ItemKind
	Link   Link
	// OnlyRightOrWrong refuses a score over 1, unless the Q-matrix gives the item steps.
	OnlyRightOrWrong bool

	Monotone  Monotonicity
	Classes   Classes
	Route     Route
	Hierarchy []Prerequisite
	Prior     model.Prior

	// Start gives starting values. Starts is the number of seeded starts; by default it follows the data.
	Start  *Model
	Starts int
	Seed   uint64
	// SkipErrors leaves out the standard errors.
	SkipErrors bool
}

// ItemKind is one item's kind, or [Simplest].
type ItemKind struct {
	Item response.ID
	Kind Kind
}

// Monotonicity says whether mastering one more attribute may lower the chance of success.
type Monotonicity string

// The choices. The zero value acts as MonotoneAuto.
const (
	MonotoneAuto Monotonicity = "auto" // on, unless the prior is none
	MonotoneOn   Monotonicity = "on"
	MonotoneOff  Monotonicity = "off"
)

// Holds reports whether the constraint is on under a prior.
func (m Monotonicity) Holds(prior model.Prior) bool {
	return m == MonotoneOn || m != MonotoneOff && prior != model.None
}

// Fit estimates the items' parameters and the population by marginal maximum likelihood, with the chosen priors.
func Fit(job *work.Job, data *response.Data, q *QMatrix, options FitOptions) (*Model, error) {
	options.Model = cmp.Or(options.Model, GDINA)
	f, err := newFitting(job, data, q, options)
	if err != nil {
		return nil, err
	}
	if slices.Contains(f.kinds, Simplest) {
		if err := f.chooseKinds(job); err != nil {
			return nil, err
		}
	}
	return f.run(job, options.SkipErrors)
}

// fitting is a call of [Fit] whose input has been checked.
type fitting struct {
	FitOptions
	data *response.Data
	q    *QMatrix
	// The steps of the data's items begin at first, which ends with their number.
	// An item that the Q-matrix does not describe has none.
	first    []int
	stepData *response.Data
	needs    [][]int // by step
	kinds    []Kind  // by step
}

func newFitting(job *work.Job, data *response.Data, q *QMatrix, options FitOptions) (*fitting, error) {
	if data.Responses() == 0 {
		return nil, model.ErrNoResponses
	}
	f := &fitting{FitOptions: options, data: data, q: q, first: []int{0}}
	rows, err := q.rowsOf(data)
	if err != nil {
		return nil, err
	}
	if err := f.checkScores(rows); err != nil {
		return nil, err
	}
	kinds, err := f.itemKinds()
	if err != nil {
		return nil, err
	}
	for item, id := range data.Items {
		if err := f.addSteps(item, rows[item], kinds[item]); err != nil {
			return nil, fmt.Errorf("item %s: %w", id, err)
		}
	}
	if options.Start != nil {
		if _, err := options.Start.catalog.Locate(data.Items, "the source"); err != nil {
			return nil, fmt.Errorf("start=: %w", err)
		}
	}
	f.stepData, err = bySteps(job, data, f.first)
	return f, err
}

// checkScores holds each item to the steps that the Q-matrix gives it. An item with none takes its steps from its
// scores.
func (f *fitting) checkScores(rows [][]int) error {
	stated := func(item int) bool { return len(rows[item]) > 0 && f.q.step(rows[item][0]) > 0 }
	var high, all float64
	for item, tally := range f.data.Tallies {
		if len(tally.Scores) > 2 && !stated(item) {
			high += floats.Sum(tally.Scores[2:])
			all += tally.Total()
		}
	}
	// Scores over 1 that are rarer than this, on the items that have them, are likelier faults in the data than steps.
	const leastShare = 0.01
	inferred := !f.OnlyRightOrWrong && high >= leastShare*all
	advice := "give each step of the item a row in the Q-matrix, with a column step"
	if f.OnlyRightOrWrong && f.q.Steps == nil {
		advice = "if only an item's highest mark is right, add 'marks=full'; for items scored in steps, use gdina_fit"
	}
	return f.data.CheckRange(func(item int) int {
		switch {
		case stated(item):
			return 1 + len(rows[item])
		case inferred:
			return response.MaxCategories
		}
		return 2
	}, "a diagnosis model", advice)
}

// itemKinds returns the kind of each item of the data.
func (f *fitting) itemKinds() ([]Kind, error) {
	kinds := slices.Repeat([]Kind{f.Model}, len(f.data.Items))
	if f.Models == nil {
		return kinds, nil
	}
	inData := response.NewIndex(f.data.Items)
	inQ := response.NewIndex(f.q.Items)
	earlier := map[string]Kind{}
	for _, given := range f.Models {
		if kind, seen := earlier[given.Item.Key()]; seen && kind != given.Kind {
			return nil, fmt.Errorf("models= gives item %s both '%s' and '%s'; keep one", given.Item, kind, given.Kind)
		}
		earlier[given.Item.Key()] = given.Kind
		if given.Kind != Simplest && !slices.Contains(Kinds, given.Kind) {
			return nil, fmt.Errorf("models= gives item %s the model '%s'; the models are %v and %s",
				given.Item, given.Kind, Kinds, Simplest)
		}
		if item := inData.Find(given.Item); item >= 0 {
			kinds[item] = given.Kind
		} else if inQ.Find(given.Item) < 0 {
			hint, found := response.LookAlike([]response.ID{given.Item}, f.data.Items)
			if !found {
				hint = "leave it out"
			}
			return nil, fmt.Errorf("models= names item %s, which neither the responses nor the Q-matrix has; %s",
				given.Item, hint)
		}
	}
	return kinds, nil
}

func (f *fitting) addSteps(item int, rows []int, kind Kind) error {
	if len(rows) == 1 && f.q.step(rows[0]) == 0 {
		rows = slices.Repeat(rows, max(1, len(f.data.Tallies[item].Scores)-1))
	}
	var all []int
	for _, row := range rows {
		if err := checkAttributeCount(kind, len(f.q.Needs[row])); err != nil {
			return err
		}
		f.needs = append(f.needs, f.q.Needs[row])
		f.kinds = append(f.kinds, kind)
		all = append(all, f.q.Needs[row]...)
	}
	f.first = append(f.first, len(f.needs))
	if len(rows) > 1 {
		return checkSteppedAttributes(len(slices.Compact(slices.Sorted(slices.Values(all)))))
	}
	return nil
}

// kind returns a step's kind, which is G-DINA until a simpler one has been chosen.
func (f *fitting) kind(step int) Kind {
	if f.kinds[step] == Simplest {
		return GDINA
	}
	return f.kinds[step]
}

func (f *fitting) plan(skipErrors bool) (p *plan, err error) {
	p = &plan{names: f.q.Attributes, classes: cmp.Or(f.Classes, AutoClasses), route: f.Route, start: f.Start}
	p.Problem = fit.Problem{
		Data:       f.stepData,
		Items:      make([]fit.Item, len(f.needs)),
		Monotone:   f.Monotone.Holds(f.Prior),
		Prior:      f.Prior,
		Control:    f.Control,
		Starts:     f.Starts,
		Seed:       f.Seed,
		SkipErrors: skipErrors,
	}
	for item, tally := range f.data.Tallies {
		if tally.N == 0 {
			continue
		}
		var link []int
		for step := f.first[item]; step < f.first[item+1]; step++ {
			p.Items[step] = fit.Item{Kind: f.kind(step), Needs: f.needs[step], Start: f.startOf(item, step)}
			link = append(link, f.needs[step]...)
		}
		p.links = append(p.links, link)
	}
	p.Hierarchy, err = newHierarchy(f.q.Attributes, f.Hierarchy)
	return p, err
}

// startOf returns a step's chances in the model of Start, if that has the step with the same attributes.
func (f *fitting) startOf(item, step int) func(pattern int) float64 {
	if f.Start == nil {
		return nil
	}
	inStart := f.Start.catalog.Find(f.data.Items[item])
	number := step - f.first[item]
	if inStart < 0 || number >= len(f.Start.stepsOf(inStart)) {
		return nil
	}
	given := f.Start.stepsOf(inStart)[number]
	order := Bits(positions(given.Attributes, f.q.Names(f.needs[step])))
	if len(order) != len(f.needs[step]) || slices.Contains(order, -1) {
		return nil
	}
	return func(pattern int) float64 { return given.Chance(order.Pattern(uint32(pattern))) }
}

func (f *fitting) run(job *work.Job, skipErrors bool) (*Model, error) {
	p, err := f.plan(skipErrors)
	if err != nil {
		return nil, err
	}
	o, err := p.run(job)
	if err != nil {
		return nil, err
	}
	shared := response.NoSignal.If(!hasSignal(job, p, o))
	for i := range o.population.Attributes {
		o.population.Attributes[i].Flags |= shared
	}
	var items []Item
	for item := range f.data.Items {
		var steps []Item
		for step := f.first[item]; step < f.first[item+1]; step++ {
			steps = append(steps, f.describe(item, step, o, shared))
		}
		if steps != nil {
			items = append(items, stepped(steps))
		}
	}
	m, err := NewModel(items, o.population)
	if err != nil {
		return nil, err
	}
	if shared == 0 {
		m.flagFlat(job, p)
	}
	m.NParameters = o.parameters
	m.SetEstimate(f.data, o.loglik, o.Estimate)
	return m, job.Err()
}

func (f *fitting) describe(item, step int, o *outcome, shared response.Flags) Item {
	it := NewItem(f.data.Items[item], f.kind(step), f.Link, f.q.Names(f.needs[step]))
	it.Step = 1 + step - f.first[item]
	result := o.steps[step]
	if result.ItemResult == nil {
		it.N = new(0)
		for pattern := range it.Patterns {
			it.Patterns[pattern].N = 0
		}
		return it.withFlags(shared | response.NoResponses | response.NotConverged.If(!o.Termination.Converged()))
	}
	it.Flags = shared | result.flags
	gaps := it.Kind == GDINA && rule.FillUnreached(result.X, result.Reached)
	estimate := Estimate{
		Rule: result.Rule, X: result.X, Cells: result.Cells, Persons: result.Persons, Covariance: result.Covariance,
	}
	estimate.Describe(&it, f.stepData.Tallies[step])
	for pattern := 0; gaps && pattern < len(it.Patterns); pattern++ {
		it.Patterns[pattern].Flags |= response.NotIdentified.If(!result.Reached[pattern])
		it.Flags |= response.NotIdentified
	}
	return it
}
