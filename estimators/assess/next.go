package assess

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Goal says what the next items are for.
type Goal string

// The goals. The zero value acts as Measure.
const (
	// Measure chooses the unseen items that tell most about the person.
	Measure Goal = "measure"
	// Practice chooses items of the skills that the person has still to master.
	Practice Goal = "practice"
)

// Selection says how items are chosen. Items are indices into the model. A retired item is never chosen.
type Selection struct {
	Goal Goal
	// Top is the most items for a person.
	Top int
	// Eligible lists the items in rising order, which also breaks ties. Nil means all.
	Eligible []int
	// Own, unless nil, has each person's own list in place of Eligible.
	Own [][]int
	// MinAnswers leaves out the items that were calibrated from fewer answers.
	MinAnswers int
	// Exposure, unless nil, limits the share of persons who get any one item.
	Exposure *Exposure

	// Rule and Blueprint, which may be nil, are for the goal Measure.
	Rule      Rule
	Blueprint *Blueprint

	// Study is for the goal Practice.
	Study Study
}

// Reason says why an item was chosen.
type Reason string

// The reasons under the goal Measure.
const (
	// Informative: it is the best item that is left.
	Informative Reason = "informative"
	// ForBlueprint: it is the best item of the area that is furthest behind its share.
	ForBlueprint Reason = "blueprint"
	// OverExposed: every item that is left has reached the cap on exposure, and this is the least exposed.
	OverExposed Reason = "over_exposed"
)

// The reasons under the goal Practice.
const (
	// Working: the person has begun its skill and has not mastered it.
	Working Reason = "working"
	// Prerequisite: a skill that the person has begun requires its skill.
	Prerequisite Reason = "prerequisite"
	// Ready: the person has not begun its skill, and has mastered all that the skill requires.
	Ready Reason = "ready"
	// Missed: the person's last answer to it fell short.
	Missed Reason = "missed"
	// AtLevel: it suits the person's level, in a model with no skills.
	AtLevel Reason = "level"
	// Ahead: its skill has prerequisites that are not mastered, but those have no item left.
	Ahead Reason = "ahead"
	// Review: its skill is mastered, and no other has an item left.
	Review Reason = "review"
)

// Choice is an item for a person, with its rank from 1.
type Choice struct {
	Person, Rank, Item int
	// Value is the item's value under the rule; for practice, the expected share of its top score.
	Value  float64
	Reason Reason
	// Skill is the one of the catalog's Dimensions that the item was chosen to practise, or −1.
	Skill int

	// merit is what the item is ranked by.
	merit float64
}

// byMerit puts the best choice first.
func byMerit(a, b Choice) int { return cmp.Or(cmp.Compare(b.merit, a.merit), a.Item-b.Item) }

// chooser picks items for one batch of persons at a time. It is for one goroutine.
type chooser interface {
	// prepare does the work for a batch that does not depend on what others are given. They share a list of items.
	prepare(worker int, persons, items []int)
	// choose returns the picks for the i-th of the batch, best first.
	choose(i int) []Choice
}

// choosers has a chooser for each worker.
type choosers = work.PerWorker[chooser]

// Next chooses items for every person. Except under a cap on exposure, a
// person's items do not depend on who else is in the data.
func Next(job *work.Job, matched *model.Matched, s Selection) ([]Choice, error) {
	candidates, err := s.narrow(matched.Model.Catalog())
	if err != nil {
		return nil, err
	}
	s.Top = min(s.Top, len(candidates))
	const bytesPerChoice = 160 // each is held twice
	if err := job.Hold(bytesPerChoice*float64(len(matched.N))*float64(s.Top), "the chosen items"); err != nil {
		return nil, err
	}
	quota := s.Exposure.quota(matched)
	newChoosers := s.measurers
	if s.Goal == Practice {
		newChoosers = s.tutors
	}
	workers, err := newChoosers(job, matched, candidates, quota)
	if err != nil {
		return nil, err
	}

	size := min(s.batchSize(len(candidates)), max(1, len(matched.N)))
	batches := slices.Collect(slices.Chunk(quota.queue(matched), size))
	values := float64(min(len(batches), job.Threads)) * float64(size) * float64(len(candidates))
	if err := job.Afford(8*values, "the items' values"); err != nil {
		return nil, err
	}
	chosen := make([][]Choice, len(matched.N))
	begin := func(worker, batch int) {
		items := candidates
		if s.Own != nil {
			items = s.Own[batches[batch][0]]
		}
		(*workers.Get(worker)).prepare(worker, batches[batch], items)
	}
	finish := func(worker, batch int) {
		for i, person := range batches[batch] {
			chosen[person] = (*workers.Get(worker)).choose(i)
			for rank := range chosen[person] {
				chosen[person][rank].Person = person
				chosen[person][rank].Rank = rank + 1
			}
			quota.charge(chosen[person])
		}
	}
	if quota != nil {
		err = job.Ordered(len(batches), begin, finish)
	} else {
		err = job.Each(len(batches), func(worker, batch int) {
			begin(worker, batch)
			finish(worker, batch)
		})
	}
	return slices.Concat(chosen...), err
}

// batchSize returns how many persons share one evaluation of the items. Their values should stay in the cache,
// but even in a huge bank it costs more to fetch the items again for every few persons.
func (s *Selection) batchSize(items int) int {
	const leastPersons, mostPersons, mostValues = 16, 32, 1 << 17
	if s.Own != nil {
		return 1
	}
	return max(leastPersons, min(mostPersons, mostValues/max(1, items)))
}

// narrow takes the items that may not be offered out of the lists, and returns all that are left in any.
func (s *Selection) narrow(catalog *model.Catalog) ([]int, error) {
	if s.MinAnswers > 0 && !slices.ContainsFunc(catalog.Status, isCounted) {
		return nil, errors.New("min_n= needs to know how many answers each item was calibrated from, " +
			"and this model does not say; give its table of items a column n")
	}
	barred := func(item int) bool {
		status := catalog.Status[item]
		return status.Retired() || s.MinAnswers > 0 && status.Answers < s.MinAnswers || !s.Blueprint.has(item)
	}
	if s.Own != nil {
		s.Own = slices.Clone(s.Own)
		listed := make([]bool, len(catalog.IDs))
		for person, items := range s.Own {
			s.Own[person] = slices.DeleteFunc(slices.Clone(items), barred)
			for _, item := range s.Own[person] {
				listed[item] = true
			}
		}
		return slices.DeleteFunc(catalog.Usable(), func(item int) bool { return !listed[item] }), nil
	}
	if s.Eligible != nil {
		return slices.DeleteFunc(slices.Clone(s.Eligible), barred), nil
	}
	items := slices.DeleteFunc(catalog.Usable(), barred)
	if len(items) == 0 && s.MinAnswers > 0 {
		return nil, fmt.Errorf("min_n=%d leaves no item of the model to offer; lower it", s.MinAnswers)
	}
	return items, nil
}

func isCounted(status model.Status) bool { return status.Answers >= 0 }

// Doubtful returns the flags that count against choosing an item of a family's models.
func Doubtful(family model.Family) response.Flags {
	doubtful := response.NegativeSlope | response.Flat | response.Constant | response.NotIdentified |
		response.NotMonotone | response.Drift | response.Misfit | response.CheckKey
	// A guess or a slip of 0 makes one answer proof. A 3PL item with no guessing is only a 2PL item.
	return doubtful | response.Boundary.If(family == model.Diagnosis)
}
