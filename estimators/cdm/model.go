// Package cdm fits and uses cognitive diagnosis models: DINA, G-DINA and their relatives.
//
// A profile says which attributes a person has mastered, and a pattern which of
// one item's. Where they are bit sets, the first attribute is the lowest bit.
package cdm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Bank is items and the population that takes them: all that scoring needs.
type Bank struct {
	Population Population `json:"population"`
	Items      []Item     `json:"items"`
}

// Model is a bank that has been checked, with the record of its fit if it has one. It is not changed by use.
type Model struct {
	model.Summary
	Bank

	catalog *model.Catalog
	structure
	// steps lists those of all items that have parameters. An item's begin at firstStep, which ends with their number.
	steps     []step
	firstStep []int
	// network is made on first use, on the route Propagation.
	network func() *network
	// byGroup scores each person in their own group's population.
	byGroup bool
}

// step is an item scored 0 or 1, or one step of an item.
type step struct {
	*Item
	needs []int // the population's attributes, in the order of the patterns' bits
	bits  Bits  // where those stand in their block, if profiles are listed
}

// Bits lists the positions in a profile of an item's attributes.
type Bits []int

// Pattern returns the item's pattern in a profile.
func (b Bits) Pattern(profile uint32) int { return profiles.Pattern(b, profile) }

// NewModel checks a bank and returns it as a model. Items with a Step are gathered into those that
// they are steps of. A population that is not stated gets the attributes that it
// does not list yet, in the order in which items name them.
func NewModel(items []Item, population Population) (*Model, error) {
	m := &Model{Bank: Bank{Population: population, Items: gatherSteps(items)}}
	if err := m.prepare(); err != nil {
		return nil, err
	}
	m.Summary = m.impliedSummary()
	return m, nil
}

// impliedSummary is the summary of the bank alone.
func (m *Model) impliedSummary() model.Summary {
	parameters := 0
	for item := range m.Items {
		parameters += m.Parameters(item)
	}
	return model.NewSummary(model.Diagnosis, string(commonKind(m.Items)), len(m.Items), parameters)
}

// Parameters returns how many parameters an item has.
func (m *Model) Parameters(item int) (n int) {
	for _, s := range m.stepsOf(item) {
		n += s.Kind.Parameters(len(s.Attributes))
	}
	return n
}

// Catalog lists the items, and the attributes as dimensions.
func (m *Model) Catalog() *model.Catalog { return m.catalog }

// Prerequisites lists, for each attribute, the others that it requires directly.
func (m *Model) Prerequisites() [][]int { return m.hierarchy.Parents }

func (m *Model) stepsOf(item int) []step { return m.steps[m.firstStep[item]:m.firstStep[item+1]] }

// prepare checks the bank and works out what calculations need.
func (m *Model) prepare() (err error) {
	for i := range m.Items {
		if err := m.Items[i].check(); err != nil {
			return fmt.Errorf("item %s: %w", m.Items[i].ID, err)
		}
	}
	if !m.Population.Stated() {
		m.Population.Attributes = slices.Concat(m.Population.Attributes, m.unlistedAttributes(true))
	}
	m.structure, err = m.Population.derive()
	if err != nil {
		return err
	}
	if err := m.listSteps(); err != nil {
		return err
	}
	m.network = sync.OnceValue(m.newNetwork)
	return m.makeCatalog()
}

// unlistedAttributes returns those that the items name and the population does
// not: of all items, or only of those with parameters.
func (b *Bank) unlistedAttributes(ofAllItems bool) (unlisted []Attribute) {
	listed := map[string]bool{}
	for _, attribute := range b.Population.Attributes {
		listed[attribute.Name] = true
	}
	for i := range b.Items {
		for _, name := range b.Items[i].Attributes {
			if !listed[name] && (ofAllItems || b.Items[i].HasParameters()) {
				listed[name] = true
				unlisted = append(unlisted, Attribute{Name: name, Prevalence: model.Unknown})
			}
		}
	}
	return unlisted
}

func (m *Model) listSteps() error {
	m.steps = make([]step, 0, len(m.Items))
	m.firstStep = make([]int, len(m.Items)+1)
	for i := range m.Items {
		item := &m.Items[i]
		if item.HasParameters() {
			if err := m.checkPlaced(item); err != nil {
				return fmt.Errorf("item %s: %w", item.ID, err)
			}
			for _, part := range item.Parts() {
				m.steps = append(m.steps, m.newStep(part))
			}
		}
		m.firstStep[i+1] = len(m.steps)
	}
	return nil
}

func (m *Model) checkPlaced(item *Item) error {
	for _, name := range item.Attributes {
		attribute, listed := m.index[name]
		if !listed {
			return fmt.Errorf("the population lacks its attribute '%s'", name)
		}
		if m.places != nil && m.places[attribute].block != m.places[m.index[item.Attributes[0]]].block {
			return fmt.Errorf("no one block of the population has all of its attributes %q", item.Attributes)
		}
	}
	return nil
}

func (m *Model) newStep(item *Item) step {
	s := step{Item: item, needs: m.attributesOf(item)}
	for i := 0; m.places != nil && i < len(s.needs); i++ {
		s.bits = append(s.bits, m.places[s.needs[i]].bit)
	}
	return s
}

// attributesOf returns those of an item's attributes that the population has.
func (m *Model) attributesOf(item *Item) []int {
	attributes := make([]int, 0, len(item.Attributes))
	for _, name := range item.Attributes {
		if attribute, listed := m.index[name]; listed {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

func (m *Model) makeCatalog() (err error) {
	ids := make([]response.ID, len(m.Items))
	categories := make([]int, len(m.Items))
	for i := range m.Items {
		ids[i] = m.Items[i].ID
		if steps := len(m.stepsOf(i)); steps > 0 {
			categories[i] = 1 + steps
		}
	}
	m.catalog, err = model.NewCatalog(ids, categories)
	if err != nil {
		return err
	}
	c := m.catalog
	c.Dimensions = m.Population.names()
	c.Measures = make([][]int, len(m.Items))
	for i := range m.Items {
		item := &m.Items[i]
		c.Measures[i] = m.attributesOf(item)
		slices.Sort(c.Measures[i])
		c.Status[i].Flags = item.Flags
		if item.N != nil {
			c.Status[i].Answers = *item.N
		}
		if m.places != nil && categories[i] > 0 {
			c.Block[i] = m.places[c.Measures[i][0]].block
		}
	}
	if m.places != nil {
		c.Blocks = len(m.Population.Blocks)
		c.Points = nil
		for _, block := range m.Population.Blocks {
			c.Points = append(c.Points, len(block.Proportions))
		}
	}
	return nil
}

// flags returns the warnings that hold for the whole model.
func (m *Model) flags() (flags response.Flags) {
	for _, attribute := range m.Population.Attributes {
		flags |= attribute.Flags & (response.NoSignal | response.NotConverged)
	}
	return flags
}

// ByGroup returns the model that takes each person to come from their own group, and not from all groups pooled.
func (m *Model) ByGroup() *Model {
	own := *m
	own.byGroup = len(m.Population.Groups) > 0
	return &own
}

// groupsOf returns the model's group for each group of the data, or −1 for the pooled population.
func (m *Model) groupsOf(data *response.Data) ([]int, error) {
	groups := slices.Repeat([]int{-1}, data.GroupCount())
	if !m.byGroup {
		return groups, nil
	}
	ids := make([]response.ID, len(m.Population.Groups))
	for g, group := range m.Population.Groups {
		ids[g] = group.ID
	}
	index := response.NewIndex(ids)
	for g, id := range data.Groups {
		groups[g] = index.Find(id)
		if groups[g] < 0 {
			return nil, fmt.Errorf("the model has no group %s; it has %s", id, response.Sample(ids))
		}
	}
	return groups, nil
}
