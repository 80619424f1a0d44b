package calibrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// target is an item to calibrate.
type target struct {
	id       response.ID
	tally    response.Tally
	takers   [2][]int32     // the persons who were wrong, and those who were right
	known    vector         // empty unless the caller gave it
	obstacle response.Flags // why the item is left out, if it is
}

func checkData(data *response.Data) error {
	switch {
	case data.Responses() == 0:
		return model.ErrNoResponses
	case data.Groups != nil:
		return errors.New("a diagnosis model has no groups; calibrate without them")
	}
	return data.CheckRange(func(int) int { return 2 }, "a diagnosis model", "")
}

// findTargets lists the data's items that the fixed bank lacks, and then those to redo that the data lack.
func findTargets(job *work.Job, matched *model.Matched, options Options) (targets []*target, err error) {
	data, ofItem := matched.Data, make([]*target, len(matched.Bank))
	for item, i := range matched.Bank {
		if i < 0 {
			ofItem[item] = &target{id: data.Items[item], tally: data.Tallies[item]}
			targets = append(targets, ofItem[item])
		}
	}
	seen := response.NewIndex(data.Items)
	for _, id := range options.Redo {
		if seen.Find(id) < 0 {
			seen[id.Key()], targets = 0, append(targets, &target{id: id})
		}
	}
	if options.Known != nil {
		if err := setKnown(targets, options.Known, matched.Model.(*cdm.Model).Population); err != nil {
			return nil, fmt.Errorf("qmatrix=: %w", err)
		}
	}
	if err := job.Hold(8*float64(data.Cells), "the answers to new items"); err != nil {
		return nil, err
	}
	for person, answers := range data.Answers {
		for _, cell := range answers {
			if t := ofItem[cell.Item()]; t != nil && data.Weight(person) > 0 {
				t.takers[cell.Score()] = append(t.takers[cell.Score()], int32(person))
			}
		}
	}
	for _, t := range targets {
		t.obstacle = response.NoResponses.If(t.answers() == 0) | response.FewResponses.If(t.answers() > 0 && t.tally.N < options.MinAnswers) |
			response.Constant.If(t.tally.Constant() && t.known.mask == 0)
	}
	return targets, nil
}

func (t *target) answers() int { return len(t.takers[0]) + len(t.takers[1]) }

func setKnown(targets []*target, q *cdm.QMatrix, population cdm.Population) (err error) {
	rows, named := response.NewIndex(q.Items), newVectors(population)
	var unlisted []response.ID
	for _, t := range targets {
		row := rows.Find(t.id)
		if row < 0 {
			unlisted = append(unlisted, t.id)
			continue
		}
		if size := len(q.Needs[row]); size > cdm.MaxItemAttributes {
			return fmt.Errorf("item %s needs %d attributes and the limit is %d; give it fewer", t.id, size, cdm.MaxItemAttributes)
		}
		if t.known, err = named.of(q.Names(q.Needs[row])); err != nil {
			return fmt.Errorf("item %s: %w", t.id, err)
		}
	}
	if hint, found := response.LookAlike(unlisted, q.Items); found {
		return errors.New(hint)
	}
	return nil
}

// leftOut describes an item that cannot be calibrated. Its one pattern holds all its takers.
func (t *target) leftOut(kind cdm.Kind) cdm.Item {
	it := cdm.NewItem(t.id, kind, "", nil)
	it.N, it.Mean, it.Flags = &t.tally.N, model.Number(t.tally.Mean()), t.obstacle|t.tally.Flags()
	it.Patterns[0].N, it.Patterns[0].Flags = model.Number(t.tally.N), it.Flags
	return it
}

// workable returns the targets that nothing stands in the way of.
func workable(targets []*target) []*target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.obstacle != 0 })
}
