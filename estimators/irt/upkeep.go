package irt

import (
	"fmt"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Edits is the upkeep of a bank in one step.
type Edits = model.Edits[*Model]

// Edit returns the model with the edits made. See [Model.Add], [Model.Retire] and [Model.Drop].
func (m *Model) Edit(edits Edits) (*Model, error) { return edits.Apply(m, m.exchange) }

// exchange returns a model of the kept items, and those of added unless that is nil.
func (m *Model) exchange(kept []int, added *Model) (*Model, error) {
	bank := m.clone()
	bank.Items = model.Subset(bank.Items, kept)
	if added != nil {
		if err := bank.add(added); err != nil {
			return nil, fmt.Errorf("add=: %w", err)
		}
	}
	return m.withBank(bank)
}

// Add returns the model with the items and raters of another, which must be on the same scale. The population and
// the norm stay. An item or rater that both have must have the same parameters in both.
func (m *Model) Add(other *Model) (*Model, error) { return m.Edit(Edits{Add: other}) }

// Drop returns the model without some items.
func (m *Model) Drop(ids []response.ID) (*Model, error) { return m.Edit(Edits{Drop: ids}) }

func (b *Bank) add(other *Model) error {
	items := b.itemIndex()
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
	places, err := m.catalog.Places(ids)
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
	places, err := m.catalog.Places(ids)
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
