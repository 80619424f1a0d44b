// Package cdm fits and uses cognitive diagnosis models: DINA, G-DINA and their relatives.
//
// A profile says which attributes of a block a person has mastered, and a
// pattern which of one item's. Both are bit sets, with the first attribute lowest.
package cdm

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Model is a bank of items and the population that takes them.
type Model struct {
	model.Summary
	Population Population `json:"population"`
	Items      []Item     `json:"items"`

	catalog *model.Catalog
	bits    []Bits // each item's attributes within its block
}

// Bits lists the positions in a profile of an item's attributes.
type Bits []int

// Pattern returns the item's pattern in a profile.
func (b Bits) Pattern(profile uint32) (pattern int) {
	for i, bit := range b {
		pattern |= int(profile>>bit&1) << i
	}
	return pattern
}

// NewModel checks a bank of items and returns it as a model. A population with no
// blocks gets the attributes that it does not list yet, in the order in which items name them.
func NewModel(items []Item, population Population) (*Model, error) {
	kind, parameters := Kind(""), 0
	for _, item := range items {
		if kind != "" && kind != item.Kind {
			kind = GDINA
		} else {
			kind = item.Kind
		}
		if item.usable() {
			parameters += parameterCount(item.Kind, len(item.Attributes))
		}
	}
	m := &Model{Population: population, Items: items}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	m.Summary = model.NewSummary(model.Diagnosis, string(kind), len(items), parameters)
	return m, nil
}

// Parse reads a model's JSON.
func Parse(text []byte) (*Model, error) {
	m := &Model{}
	err := json.Unmarshal(text, m)
	if err == nil {
		err = m.prepare()
	}
	if err != nil {
		return nil, model.Damaged(err)
	}
	return m, nil
}

// Parameters returns how many parameters an item has.
func (m *Model) Parameters(item int) int {
	return parameterCount(m.Items[item].Kind, len(m.Items[item].Attributes))
}

// Catalog lists the items.
func (m *Model) Catalog() *model.Catalog { return m.catalog }

// listAttributes adds to the population those that only the items name.
func (m *Model) listAttributes() {
	listed, attributes := map[string]bool{}, slices.Clone(m.Population.Attributes)
	for _, attribute := range attributes {
		listed[attribute.Name] = true
	}
	for _, item := range m.Items {
		for _, name := range item.Attributes {
			if !listed[name] {
				listed[name], attributes = true, append(attributes, Attribute{Name: name, Prevalence: model.Unknown})
			}
		}
	}
	m.Population.Attributes = attributes
}

func (m *Model) prepare() (err error) {
	if len(m.Population.Blocks) == 0 {
		m.listAttributes()
	}
	ids, categories := make([]response.ID, len(m.Items)), make([]int, len(m.Items))
	for i := range m.Items {
		item := &m.Items[i]
		if err := item.check(); err != nil {
			return fmt.Errorf("item %s: %w", item.ID, err)
		}
		if ids[i] = item.ID; item.usable() {
			categories[i] = 2
		}
	}
	if m.catalog, err = model.NewCatalog(ids, categories); err != nil || len(m.Population.Blocks) == 0 {
		return err
	}
	places, err := m.Population.places()
	if err != nil {
		return err
	}
	m.catalog.Blocks, m.bits = len(m.Population.Blocks), make([]Bits, len(m.Items))
	m.catalog.Points = nil
	q := m.QMatrix()
	m.catalog.Dimensions = q.Attributes
	m.catalog.Measures = q.Needs
	for _, block := range m.Population.Blocks {
		m.catalog.Points = append(m.catalog.Points, len(block.Proportions))
	}
	for _, i := range m.catalog.Usable() {
		m.catalog.Block[i] = places[m.Items[i].Attributes[0]].block
		for _, name := range m.Items[i].Attributes {
			at, ok := places[name]
			if !ok || at.block != m.catalog.Block[i] {
				return fmt.Errorf("item %s: no one block of the population has all of its attributes %q", ids[i], m.Items[i].Attributes)
			}
			m.bits[i] = append(m.bits[i], at.bit)
		}
	}
	return nil
}
