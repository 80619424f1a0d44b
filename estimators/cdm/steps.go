package cdm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// An item scored in steps is a row of items scored 0 or 1. A person with score s
// has passed the first s, failed the next, and not met the rest. Inside this
// package an item scored 0 or 1 counts as one step.

// Parts returns the item's steps, or the item itself if it is scored 0 or 1.
func (it *Item) Parts() []*Item {
	if it.Steps == nil {
		return []*Item{it}
	}
	parts := make([]*Item, len(it.Steps))
	for i := range parts {
		parts[i] = &it.Steps[i]
	}
	return parts
}

// stepped returns the item that has the given steps.
func stepped(steps []Item) Item {
	if len(steps) == 1 && steps[0].Step <= 1 {
		steps[0].Step = 0
		return steps[0]
	}
	it := unknownItem
	it.ID = steps[0].ID
	it.N = steps[0].N
	it.Steps = steps
	it.deriveFromSteps()
	return it
}

func (it *Item) deriveFromSteps() {
	it.Attributes = nil
	it.Flags &= response.Retired
	passed := model.Number(1)
	mean := model.Number(0)
	for i := range it.Steps {
		step := &it.Steps[i]
		step.Flags |= it.Flags & response.Retired
		step.Derive()
		for _, name := range step.Attributes {
			if !slices.Contains(it.Attributes, name) {
				it.Attributes = append(it.Attributes, name)
			}
		}
		// A step that nobody reached leaves the item answered, and adds nothing to its mean.
		unreached := i > 0 && step.Flags.Has(response.NoResponses)
		it.Flags |= step.Flags &^ response.NoResponses.If(unreached)
		if !unreached {
			passed *= step.Mean
			mean += passed
		}
	}
	it.Mean = mean
	it.Kind = commonKind(it.Steps)
	it.Link = it.Kind.Link(it.Steps[0].Link)
}

// commonKind returns the kind that all the items have, or G-DINA, which includes every kind.
func commonKind(items []Item) Kind {
	if len(items) == 0 || slices.ContainsFunc(items, func(it Item) bool { return it.Kind != items[0].Kind }) {
		return GDINA
	}
	return items[0].Kind
}

// gatherSteps makes one item of the rows that are steps of the same item.
func gatherSteps(rows []Item) []Item {
	if !slices.ContainsFunc(rows, func(row Item) bool { return row.Step != 0 }) {
		return rows
	}
	steps := map[string][]Item{}
	for _, row := range rows {
		if row.Step != 0 {
			steps[row.ID.Key()] = append(steps[row.ID.Key()], row)
		}
	}
	var items []Item
	for _, row := range rows {
		if row.Step == 0 {
			items = append(items, row)
		} else if own := steps[row.ID.Key()]; own != nil {
			slices.SortStableFunc(own, func(a, b Item) int { return cmp.Compare(a.Step, b.Step) })
			items = append(items, stepped(own))
			delete(steps, row.ID.Key())
		}
	}
	return items
}

func (it *Item) checkSteps() error {
	if len(it.Steps) >= response.MaxCategories {
		return fmt.Errorf("it has %d steps and the limit is %d", len(it.Steps), response.MaxCategories-1)
	}
	if err := checkSteppedAttributes(len(it.Attributes)); err != nil {
		return err
	}
	if len(it.Patterns) > 0 || it.Guess.Known() {
		return errors.New("it has both steps and probabilities of its own; keep one")
	}
	for i := range it.Steps {
		step := &it.Steps[i]
		if step.Step != i+1 || step.Steps != nil || step.HasParameters() != it.HasParameters() {
			return fmt.Errorf("its step %d is missing or stands twice; number its steps 1, 2, …", i+1)
		}
		if err := step.check(); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func checkSteppedAttributes(k int) error {
	if k > MaxItemAttributes {
		return fmt.Errorf("its steps need %d attributes in all and the limit is %d; split it into several items",
			k, MaxItemAttributes)
	}
	return nil
}

// appendSteps appends an answer as answers to the steps numbered from first to before end.
func appendSteps(cells []response.Cell, score, first, end int) []response.Cell {
	for step := first; step < min(end, first+score); step++ {
		cells = append(cells, response.NewCell(step, 1))
	}
	if first+score < end {
		cells = append(cells, response.NewCell(first+score, 0))
	}
	return cells
}

// bySteps returns the data with an item for each step. First has the number of
// each item's first step, and then the number of all steps.
func bySteps(job *work.Job, data *response.Data, first []int) (*response.Data, error) {
	steps := &response.Data{
		Persons: data.Persons, Weights: data.Weights, Sampled: data.Sampled, Group: data.Group, Groups: data.Groups,
	}
	cells := 0.0
	oneEach := true
	for item, id := range data.Items {
		n := first[item+1] - first[item]
		steps.Items = append(steps.Items, slices.Repeat([]response.ID{id}, n)...)
		cells += float64(n * data.Tallies[item].N)
		oneEach = oneEach && n == 1
	}
	if oneEach {
		return data, nil
	}
	if err := job.Hold(4*cells, "the answers to the steps"); err != nil {
		return nil, err
	}
	steps.Answers = make([][]response.Cell, len(data.Answers))
	var room []response.Cell
	for person, answers := range data.Answers {
		room = room[:0]
		for _, answer := range answers {
			room = appendSteps(room, answer.Score(), first[answer.Item()], first[answer.Item()+1])
		}
		steps.Answers[person] = slices.Clone(room)
	}
	return steps, steps.Count(job)
}

// scoreChances sets the probability of each score, given that of passing each step.
func scoreChances(dst []float64, passes func(step int) float64) {
	reached := 1.0
	for step := range len(dst) - 1 {
		p := passes(step)
		dst[step] = reached * (1 - p)
		reached *= p
	}
	dst[len(dst)-1] = reached
}
