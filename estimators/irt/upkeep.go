package irt

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// Edits is the upkeep of a bank in one step. Items are dropped first, so that one which Add also has is replaced.
type Edits struct {
	Drop   []response.ID
	Add    *Model
	Retire []response.ID
}

// Edit returns the model with the edits made. See [Model.Add], [Model.Retire] and [Model.Drop].
func (m *Model) Edit(edits Edits) (edited *Model, err error) {
	if _, err := m.placesOf(edits.Drop); err != nil {
		return nil, fmt.Errorf("drop=: %w", err)
	}
	edited = m
	if len(edits.Drop) > 0 || edits.Add != nil {
		dropped := response.NewIndex(edits.Drop)
		bank := m.clone()
		bank.Items = slices.DeleteFunc(bank.Items, func(item Item) bool { return dropped.Find(item.ID) >= 0 })
		if edits.Add != nil {
			if err := bank.add(edits.Add); err != nil {
				return nil, fmt.Errorf("add=: %w", err)
			}
		}
		if edited, err = m.withBank(bank); err != nil {
			return nil, err
		}
	}
	if edits.Add != nil {
		edited.Reading, err = m.ReadingWith(&edits.Add.Summary)
		if err != nil {
			return nil, fmt.Errorf("add=: %w", err)
		}
	}
	if len(edits.Retire) == 0 {
		return edited, nil
	}
	if edited, err = edited.Retire(edits.Retire); err != nil {
		return nil, fmt.Errorf("retire=: %w", err)
	}
	return edited, nil
}

// Add returns the model with the items and raters of another, which must be on the same scale. The population and
// the norm stay. An item or rater that both have must have the same parameters in both.
func (m *Model) Add(other *Model) (*Model, error) { return m.Edit(Edits{Add: other}) }

// Drop returns the model without some items.
func (m *Model) Drop(ids []response.ID) (*Model, error) { return m.Edit(Edits{Drop: ids}) }

func (b *Bank) add(other *Model) error {
	items := b.itemIndex()
	if hint, found := response.LookAlike(absentFrom(items, other.catalog.IDs), b.itemIDs()); found {
		return fmt.Errorf("an item to be added is nearly one of the model: %s", hint)
	}
	for _, item := range other.Items {
		switch i := items.Find(item.ID); {
		case i < 0:
			b.Items = append(b.Items, item)
		case !b.Items[i].HasParameters():
			b.Items[i] = item
		case item.HasParameters() && !item.sameCurve(&b.Items[i]):
			return fmt.Errorf("item %s is in both models, with different parameters; "+
				"to replace it, name it in drop= as well, or else leave it out of add=", item.ID)
		}
	}
	raters := b.raterIndex()
	for _, rater := range other.Raters {
		switch r := raters.Find(rater.ID); {
		case r < 0:
			b.Raters = append(b.Raters, rater)
		case !near(rater.Severity, b.Raters[r].Severity):
			return fmt.Errorf("rater %s has severity %v in the model and %v in the one to be added; "+
				"fit the new items with anchor=", rater.ID, b.Raters[r].Severity, rater.Severity)
		}
	}
	return nil
}

// Replace returns the model with these items in place of those with the same ids.
func (m *Model) Replace(items []Item) (*Model, error) {
	ids := make([]response.ID, len(items))
	for i := range items {
		ids[i] = items[i].ID
	}
	places, err := m.placesOf(ids)
	if err != nil {
		return nil, err
	}
	bank := m.clone()
	for i, place := range places {
		bank.Items[place] = items[i]
	}
	return m.withBank(bank)
}

// Retire returns the model in which some items still score old answers but are never offered. No parameter changes,
// so the record of the fit stays.
func (m *Model) Retire(ids []response.ID) (*Model, error) {
	places, err := m.placesOf(ids)
	if err != nil {
		return nil, err
	}
	retired := *m
	retired.Bank = m.clone()
	for _, place := range places {
		retired.Items[place].Flags |= response.Retired
	}
	return &retired, retired.prepare()
}

// withBank returns a model of other items. The figures of the fit do not describe those and are left behind; the
// way in which answers are read stays.
func (m *Model) withBank(bank Bank) (*Model, error) {
	edited, err := FromBank(bank)
	if err != nil {
		return nil, err
	}
	edited.Reading = m.Reading
	edited.Options = m.Options
	return edited, nil
}

// placesOf returns the position of each id among the items, with or without parameters.
func (m *Model) placesOf(ids []response.ID) ([]int, error) {
	index := m.itemIndex()
	if absent := absentFrom(index, ids); absent != nil {
		if hint, found := response.LookAlike(absent, m.catalog.IDs); found {
			return nil, fmt.Errorf("an item of the list is not in the model: %s", hint)
		}
		return nil, fmt.Errorf("the model has no item %s; leave it out of the list", response.Sample(absent))
	}
	places := make([]int, len(ids))
	for i, id := range ids {
		places[i] = index.Find(id)
	}
	return places, nil
}

func absentFrom(index response.Index, ids []response.ID) (absent []response.ID) {
	for _, id := range ids {
		if index.Find(id) < 0 {
			absent = append(absent, id)
		}
	}
	return absent
}
