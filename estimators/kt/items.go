package kt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// outline returns a model with no effects yet. It has the data's items, in their order, and then the Q-matrix's others.
func outline(data *response.Data, q *cdm.QMatrix, hierarchy []cdm.Prerequisite) (*Model, error) {
	m := &Model{Dynamics: usualDynamics(false)}
	for _, id := range data.Items {
		m.Items = append(m.Items, Item{ID: id})
	}
	if q != nil {
		if err := m.takeSkills(data, q); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(m.Items, func(item Item) bool { return len(item.Attributes) == 0 }) {
		m.Skills = append(m.Skills, Skill{})
	}
	for _, item := range m.Items {
		if err := item.ID.Storable(); err != nil {
			return nil, fmt.Errorf("item %w", err)
		}
	}
	if err := m.takeHierarchy(hierarchy); err != nil {
		return nil, err
	}
	return m, m.prepare()
}

var errSteps = errors.New("the Q-matrix has steps, and knowledge tracing takes an item as right or wrong; " +
	"select only its items and attributes")

// takeSkills gives the items their skills. An answered item that the Q-matrix lacks has none, and is flagged.
func (m *Model) takeSkills(data *response.Data, q *cdm.QMatrix) error {
	if q.Steps != nil {
		return errSteps
	}
	index := response.NewIndex(data.Items)
	listed := make([]bool, len(data.Items))
	used := make([]bool, len(q.Attributes))
	for row, id := range q.Items {
		item := index.Find(id)
		if item < 0 {
			item = len(m.Items)
			m.Items = append(m.Items, Item{ID: id})
		} else {
			listed[item] = true
		}
		m.Items[item].Attributes = q.Names(q.Needs[row])
		for _, attribute := range q.Needs[row] {
			used[attribute] = true
		}
	}
	var absent []response.ID
	for item, id := range data.Items {
		if !listed[item] {
			absent = append(absent, id)
			m.Items[item].Flags = response.Unmatched
		}
	}
	if hint, found := response.LookAlike(absent, q.Items); found {
		return fmt.Errorf("an answered item is missing from the Q-matrix: %s", hint)
	}
	if len(absent) == len(data.Items) {
		return fmt.Errorf("no item in common: the responses have %s, and the Q-matrix has %s",
			response.Sample(data.Items), response.Sample(q.Items))
	}
	for attribute, name := range q.Attributes {
		if used[attribute] {
			m.Skills = append(m.Skills, Skill{Name: name})
		}
	}
	return nil
}

func (m *Model) findSkill(name string) int {
	return slices.IndexFunc(m.Skills, func(s Skill) bool { return s.Name == name })
}

func (m *Model) takeHierarchy(hierarchy []cdm.Prerequisite) error {
	for _, link := range hierarchy {
		for _, name := range []string{link.Attribute, link.Requires} {
			if name == "" || m.findSkill(name) < 0 {
				return fmt.Errorf("hierarchy= names the attribute '%s', which no item of the Q-matrix needs", name)
			}
		}
		skill := &m.Skills[m.findSkill(link.Attribute)]
		skill.Requires = append(skill.Requires, link.Requires)
	}
	return nil
}

// WithItems returns the model with those items of a Q-matrix that it lacks, each predicted from
// its skills. A new skill has the mean of the others' effects. The items that it has stay as they are.
func (m *Model) WithItems(q *cdm.QMatrix) (*Model, error) {
	if q.Steps != nil {
		return nil, errSteps
	}
	wider := *m
	wider.Items = slices.Clone(m.Items)
	wider.Skills = slices.Clone(m.Skills)
	known := make(map[string]effects, len(m.Skills))
	var typical effects
	for k, skill := range m.Skills {
		known[skill.Name] = m.bank.skills[k]
		typical.addScaled(1/float64(len(m.Skills)), &m.bank.skills[k])
	}
	for row, id := range q.Items {
		if j := m.catalog.Find(id); j >= 0 {
			if err := m.Items[j].checkSkills(q.Names(q.Needs[row])); err != nil {
				return nil, err
			}
			continue
		}
		if err := id.Storable(); err != nil {
			return nil, fmt.Errorf("item %w", err)
		}
		item := Item{ID: id, Attributes: q.Names(q.Needs[row]), SEB: model.Unknown, Flags: response.NoResponses}
		names := orUnnamed(item.Attributes)
		var mean effects
		for _, name := range names {
			own, found := known[name]
			if !found {
				own = typical
				known[name] = own
				skill := Skill{Name: name, Difficulty: -own[easiness], Flags: response.NoResponses}
				skill.setEffects(own)
				wider.Skills = append(wider.Skills, skill)
			}
			mean.addScaled(1/float64(len(names)), &own)
		}
		item.setEffects([itemEffects]float64(mean[:]))
		item.Spread = m.Dynamics.ItemSD
		wider.Items = append(wider.Items, item)
	}
	if len(wider.Items) == len(m.Items) {
		return m, nil
	}
	wider.forgetFit()
	return &wider, wider.prepare()
}

// checkSkills fails unless the item has just those skills, since its parameters were learnt under its own.
func (it *Item) checkSkills(names []string) error {
	if slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(it.Attributes))) {
		return nil
	}
	return fmt.Errorf("item %s has the skills %q, and in the model %q; name it in drop= as well, or fit again",
		it.ID, names, it.Attributes)
}

// WithRetired returns the model with some items retired: they still score old answers, and are never offered.
func (m *Model) WithRetired(ids []response.ID) (*Model, error) {
	items, err := m.catalog.Select(ids)
	if err != nil {
		return nil, err
	}
	changed := *m
	changed.Items = slices.Clone(m.Items)
	for _, item := range items {
		changed.Items[item].Flags |= response.Retired
	}
	return &changed, changed.prepare()
}

// Without returns the model less some items. The skills stay.
func (m *Model) Without(ids []response.ID) (*Model, error) {
	dropped, err := m.catalog.Select(ids)
	if err != nil || len(dropped) == 0 {
		return m, err
	}
	narrower := *m
	narrower.Items = nil
	for j, item := range m.Items {
		if _, found := slices.BinarySearch(dropped, j); !found {
			narrower.Items = append(narrower.Items, item)
		}
	}
	narrower.forgetFit()
	return &narrower, narrower.prepare()
}

// forgetFit drops the record of the fit from a model whose items have changed.
func (m *Model) forgetFit() {
	reading := m.Reading
	m.Summary = m.impliedSummary()
	m.Reading = reading
}

func (it *Item) setEffects(e [itemEffects]float64) {
	it.B = model.Number(-e[easiness])
	it.A = e[slope]
	it.CarryOver = e[carryOver]
}
