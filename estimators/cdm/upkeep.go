package cdm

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
		edited, err = m.withBank(bank)
		if err != nil {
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
	edited, err = edited.Retire(edits.Retire)
	if err != nil {
		return nil, fmt.Errorf("retire=: %w", err)
	}
	return edited, nil
}

// Add returns the model with the items of another. An item that both have must have the same parameters in both.
// The population stays, and gains the attributes that it lacks, with their prevalences in the other model.
func (m *Model) Add(other *Model) (*Model, error) { return m.Edit(Edits{Add: other}) }

// Drop returns the model without some items. The population stays.
func (m *Model) Drop(ids []response.ID) (*Model, error) { return m.Edit(Edits{Drop: ids}) }

// Replace returns the model with these items in place of those with the same ids, and after the others if they are new.
// A retired item stays retired.
func (m *Model) Replace(items ...Item) (*Model, error) {
	bank := m.clone()
	index := response.NewIndex(m.catalog.IDs)
	for _, item := range gatherSteps(items) {
		if i := index.Find(item.ID); i >= 0 {
			bank.Items[i] = item.withFlags(bank.Items[i].Flags & response.Retired)
		} else {
			bank.Items = append(bank.Items, item)
		}
	}
	return m.withBank(bank)
}

// Retire returns the model in which some items still score old answers but are never offered.
// No parameter changes, so the record of the fit stays.
func (m *Model) Retire(ids []response.ID) (*Model, error) {
	places, err := m.placesOf(ids)
	if err != nil {
		return nil, err
	}
	retired := &Model{Summary: m.Summary, Bank: m.clone()}
	for _, i := range places {
		retired.Items[i] = retired.Items[i].withFlags(response.Retired)
	}
	return retired, retired.prepare()
}

// WithAttributes returns the model whose population also has these attributes, at their prevalences.
func (m *Model) WithAttributes(attributes []Attribute) (*Model, error) {
	bank := m.clone()
	bank.addAttributes(attributes)
	return m.withBank(bank)
}

func (b *Bank) clone() Bank { return Bank{Population: b.Population, Items: slices.Clone(b.Items)} }

func (b *Bank) addAttributes(attributes []Attribute) {
	known := b.Population.names()
	attributes = slices.DeleteFunc(slices.Clone(attributes), func(a Attribute) bool {
		return slices.Contains(known, a.Name)
	})
	if b.Population.Stated() {
		b.Population.extend(attributes)
	}
}

func (b *Bank) add(other *Model) error {
	ids := make([]response.ID, len(b.Items))
	for i := range b.Items {
		ids[i] = b.Items[i].ID
	}
	index := response.NewIndex(ids)
	if hint, found := response.LookAlike(absentFrom(index, other.catalog.IDs), ids); found {
		return fmt.Errorf("an item to be added is nearly one of the model: %s", hint)
	}
	for _, item := range other.Items {
		switch i := index.Find(item.ID); {
		case i < 0:
			b.Items = append(b.Items, item)
		case !b.Items[i].HasParameters():
			b.Items[i] = item
		case item.HasParameters() && !slices.EqualFunc(item.Parts(), b.Items[i].Parts(), sameChances):
			return fmt.Errorf("item %s is in both models, with different parameters; "+
				"to replace it, name it in drop= as well, or else leave it out of add=", item.ID)
		}
	}
	added := b.unlistedAttributes(false)
	for i, attribute := range added {
		added[i] = other.Population.Attributes[other.index[attribute.Name]]
	}
	b.addAttributes(added)
	return nil
}

func sameChances(a, b *Item) bool {
	near := func(p, q float64) bool { return max(p-q, q-p) < 1e-9 }
	sameCells := a.Kind == b.Kind || !a.Kind.Gated() && !b.Kind.Gated() || len(a.Attributes) == 1
	return sameCells && slices.Equal(a.Attributes, b.Attributes) && slices.EqualFunc(a.cellChances(), b.cellChances(),
		near)
}

// withBank returns a model of other items, with a population that has room for them. The figures of the fit
// do not describe those items and are left behind; the way in which answers are read stays.
func (m *Model) withBank(bank Bank) (*Model, error) {
	bank.addAttributes(bank.unlistedAttributes(false))
	for i := 0; bank.Population.Kind == ByProfiles && i < len(bank.Items); i++ {
		if item := &bank.Items[i]; item.HasParameters() && !bank.Population.join(item.Attributes) {
			return nil, fmt.Errorf("item %s would link over %d attributes into one block of the population; "+
				"fit the bank with classes=higher_order, which has no such limit", item.ID, MaxAttributes)
		}
	}
	edited, err := NewModel(bank.Items, bank.Population)
	if err != nil {
		return nil, err
	}
	edited.Reading = m.Reading
	edited.Options = m.Options
	// The population's parameters still count.
	edited.NParameters += max(0, m.NParameters-m.impliedSummary().NParameters)
	return edited, nil
}

// placesOf returns the position of each id among the items, with or without parameters.
func (m *Model) placesOf(ids []response.ID) ([]int, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	index := response.NewIndex(m.catalog.IDs)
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

func absentFrom(index response.Index, ids []response.ID) []response.ID {
	absent := slices.DeleteFunc(slices.Clone(ids), func(id response.ID) bool { return index.Find(id) >= 0 })
	if len(absent) == 0 {
		return nil
	}
	return absent
}
