package model

import (
	"fmt"

	"github.com/psyql/psyql/estimators/response"
)

// Editable is a model M whose bank can be kept up.
type Editable[M any] interface {
	comparable
	Model
	// Retire returns the model in which some items still score old answers but are never offered.
	Retire(ids []response.ID) (M, error)
}

// Edits is the upkeep of a bank in one step. Items are dropped first, so that one which Add also has is replaced.
type Edits[M Editable[M]] struct {
	Drop   []response.ID
	Add    M
	Retire []response.ID
}

// Apply returns the model with the edits made. Exchange is the family's part: it returns a new model that has the
// kept items of m, and those of added unless that is nil.
func (e Edits[M]) Apply(m M, exchange func(kept []int, added M) (M, error)) (edited M, err error) {
	var none M
	kept, err := m.Catalog().without(e.Drop)
	if err != nil {
		return none, fmt.Errorf("drop=: %w", err)
	}
	reading := m.Head().Reading
	if e.Add != none {
		if err := m.Catalog().checkSpelling(kept, e.Add.Catalog().IDs); err != nil {
			return none, fmt.Errorf("add=: %w", err)
		}
		reading, err = m.Head().ReadingWith(e.Add.Head())
		if err != nil {
			return none, fmt.Errorf("add=: %w", err)
		}
	}
	edited = m
	if len(e.Drop) > 0 || e.Add != none {
		edited, err = exchange(kept, e.Add)
		if err != nil {
			return none, err
		}
		edited.Head().Reading = reading
	}
	if len(e.Retire) == 0 {
		return edited, nil
	}
	edited, err = edited.Retire(e.Retire)
	if err != nil {
		return none, fmt.Errorf("retire=: %w", err)
	}
	return edited, nil
}

// Places returns the position of each id among the items, with or without parameters.
func (c *Catalog) Places(ids []response.ID) ([]int, error) {
	if absent := absentFrom(c.index, ids); absent != nil {
		if hint, found := response.LookAlike(absent, c.IDs); found {
			return nil, fmt.Errorf("an item of the list is not in the model: %s", hint)
		}
		return nil, fmt.Errorf("the model has no item %s; leave it out of the list", response.Sample(absent))
	}
	places := make([]int, len(ids))
	for i, id := range ids {
		places[i] = c.index.Find(id)
	}
	return places, nil
}

// without returns the positions of all items but some.
func (c *Catalog) without(ids []response.ID) (kept []int, _ error) {
	if _, err := c.Places(ids); err != nil {
		return nil, err
	}
	dropped := response.NewIndex(ids)
	for item, id := range c.IDs {
		if dropped.Find(id) < 0 {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

// checkSpelling fails if an item to be added is one of the kept ones under a slightly different spelling.
func (c *Catalog) checkSpelling(kept []int, added []response.ID) error {
	ids := Subset(c.IDs, kept)
	if hint, found := response.LookAlike(absentFrom(response.NewIndex(ids), added), ids); found {
		return fmt.Errorf("an item to be added is nearly one of the model: %s", hint)
	}
	return nil
}

func absentFrom(index response.Index, ids []response.ID) (absent []response.ID) {
	for _, id := range ids {
		if index.Find(id) < 0 {
			absent = append(absent, id)
		}
	}
	return absent
}

// Subset returns the elements at some positions.
func Subset[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}
