package cdm

import (
	"fmt"
	"slices"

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
	places, err := m.catalog.Places(ids)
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
		return
	}
	// A typed-in bank keeps no prevalences, but an attribute that is flat stays so.
	b.Population.Attributes = slices.Clip(b.Population.Attributes)
	for _, attribute := range attributes {
		b.Population.Attributes = append(b.Population.Attributes,
			Attribute{Name: attribute.Name, Prevalence: model.Unknown, Flags: attribute.Flags & response.Flat})
	}
}

func (b *Bank) add(other *Model) error {
	ids := make([]response.ID, len(b.Items))
	for i := range b.Items {
		ids[i] = b.Items[i].ID
	}
	index := response.NewIndex(ids)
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
