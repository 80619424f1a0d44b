package calibrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// takers lists the persons who were wrong on an item, and those who were right.
type takers [2][]int32

func (t takers) count() int { return len(t[0]) + len(t[1]) }

// newItem is an item to calibrate.
type newItem struct {
	id     response.ID
	tally  response.Tally
	takers takers
	// known is its Q-vector, if the caller gave it.
	known []int
	// leftOut says why it cannot be calibrated.
	leftOut response.Flags
}

// findNewItems lists the data's items that the fixed bank lacks, and then those to redo that the data lack.
func (c *calibration) findNewItems() (items []*newItem, err error) {
	data := c.matched.Data
	categories := func(item int) int {
		if inBank := c.matched.Bank[item]; inBank >= 0 {
			return c.bank.Catalog().Categories[inBank]
		}
		return 2
	}
	if err := data.CheckRange(categories, "a diagnosis model", ""); err != nil {
		return nil, err
	}
	byIndex := make([]*takers, len(data.Items))
	for index, inBank := range c.matched.Bank {
		if inBank < 0 {
			item := &newItem{id: data.Items[index], tally: data.Tallies[index]}
			byIndex[index] = &item.takers
			items = append(items, item)
		}
	}
	listed := response.NewIndex(data.Items)
	for _, id := range c.Redo {
		if listed.Find(id) < 0 {
			listed[id.Key()] = 0
			items = append(items, &newItem{id: id})
		}
	}
	c.attributes = slices.Clone(c.bank.Catalog().Dimensions)
	if c.Known != nil {
		if err := c.setKnown(items); err != nil {
			return nil, fmt.Errorf("qmatrix=: %w", err)
		}
	}
	if err := c.job.Hold(8*float64(data.Cells), "the answers to new items"); err != nil {
		return nil, err
	}
	collectTakers(data, byIndex, func(int) bool { return true })
	for _, item := range items {
		answered := item.takers.count() > 0
		item.leftOut = response.NoResponses.If(!answered) |
			response.FewResponses.If(answered && item.tally.N < c.MinAnswers) |
			response.Constant.If(item.tally.Constant() && item.known == nil)
	}
	return items, nil
}

// collectTakers fills in the takers, among some persons, of each item of the data that has a place for them.
func collectTakers(data *response.Data, byItem []*takers, among func(person int) bool) {
	for person, answers := range data.Answers {
		if data.Weight(person) == 0 || !among(person) {
			continue
		}
		for _, cell := range answers {
			if t := byItem[cell.Item()]; t != nil {
				t[cell.Score()] = append(t[cell.Score()], int32(person))
			}
		}
	}
}

// setKnown gives the items their rows of the caller's Q-matrix, and adds the attributes that the bank lacks.
func (c *calibration) setKnown(items []*newItem) error {
	rows := response.NewIndex(c.Known.Items)
	old := len(c.attributes)
	var unlisted []response.ID
	for _, item := range items {
		row := rows.Find(item.id)
		if row < 0 {
			unlisted = append(unlisted, item.id)
			continue
		}
		names := c.Known.Names(c.Known.Needs[row])
		if len(names) > cdm.MaxItemAttributes {
			return fmt.Errorf("item %s needs %d attributes and the limit is %d; give it fewer",
				item.id, len(names), cdm.MaxItemAttributes)
		}
		for _, name := range names {
			if !slices.Contains(c.attributes, name) {
				c.attributes = append(c.attributes, name)
			}
			item.known = append(item.known, slices.Index(c.attributes, name))
		}
		slices.Sort(item.known)
	}
	// A name that nearly matches is a slip of the pen, and not a new item or attribute.
	hint, found := response.LookAlike(unlisted, c.Known.Items)
	if !found {
		hint, found = response.LookAlike(textIDs(c.attributes[old:]), textIDs(c.attributes[:old]))
	}
	if found {
		return errors.New(hint)
	}
	return nil
}

func textIDs(names []string) (ids []response.ID) {
	for _, name := range names {
		ids = append(ids, response.TextID(name))
	}
	return ids
}

// searched reports whether some item's Q-vector has to be found.
func searched(items []*newItem) bool {
	return slices.ContainsFunc(items, func(item *newItem) bool { return item.leftOut == 0 && item.known == nil })
}

// whoTook marks the persons who took an item that can be calibrated.
func (c *calibration) whoTook(items []*newItem) []bool {
	took := make([]bool, len(c.matched.N))
	for _, item := range items {
		if item.leftOut == 0 {
			for _, person := range slices.Concat(item.takers[:]...) {
				took[person] = true
			}
		}
	}
	return took
}

// describeLeftOut describes an item that cannot be calibrated. Its one pattern holds all its takers.
func (item *newItem) describeLeftOut(kind cdm.Kind) cdm.Item {
	it := cdm.NewItem(item.id, kind, "", nil)
	it.N = &item.tally.N
	it.Mean = model.Number(item.tally.Mean())
	it.Flags = item.leftOut | item.tally.Flags()
	it.Patterns[0].N = model.Number(item.tally.N)
	it.Patterns[0].Flags = it.Flags
	return it
}
