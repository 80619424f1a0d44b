package cdm

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// QMatrix says which attributes each item needs.
type QMatrix struct {
	Attributes []string
	Items      []response.ID
	// Needs lists, for each item, indices into Attributes in rising order.
	Needs [][]int
	// Steps, unless it is nil, gives the step of its item that each row describes, from 1.
	Steps []int
}

// QMatrix returns the model's Q-matrix.
func (m *Model) QMatrix() *QMatrix {
	q, index := &QMatrix{Items: m.catalog.IDs}, map[string]int{}
	for i, attribute := range m.Population.Attributes {
		q.Attributes, index[attribute.Name] = append(q.Attributes, attribute.Name), i
	}
	for _, item := range m.Items {
		var needs []int
		for _, name := range item.Attributes {
			needs = append(needs, index[name])
		}
		slices.Sort(needs)
		q.Needs = append(q.Needs, needs)
	}
	return q
}

// Names returns the names of some attributes.
func (q *QMatrix) Names(attributes []int) []string {
	names := make([]string, len(attributes))
	for i, attribute := range attributes {
		names[i] = q.Attributes[attribute]
	}
	return names
}

// needsOf returns the attributes of each item of the data. Only an item that
// nobody answered may go without.
func (q *QMatrix) needsOf(data *response.Data) ([][]int, error) {
	index, needs := response.NewIndex(q.Items), make([][]int, len(data.Items))
	var absent, bare []response.ID
	for item, id := range data.Items {
		row := index.Find(id)
		if row >= 0 {
			needs[item] = q.Needs[row]
		}
		switch {
		case data.Tallies[item].Scores == nil:
		case row < 0:
			absent = append(absent, id)
		case len(needs[item]) == 0:
			bare = append(bare, id)
		}
	}
	if len(absent) > 0 {
		hint, found := response.LookAlike(absent, q.Items)
		if !found {
			hint = "add each to the Q-matrix, which has " + response.Sample(q.Items) + ", or leave it out of the responses"
		}
		return nil, fmt.Errorf("answered items are missing from the Q-matrix: %s; %s", response.Sample(absent), hint)
	}
	if len(bare) > 0 {
		return nil, fmt.Errorf("answered items need no attribute in the Q-matrix: %s; give each one, or leave it out of the responses", response.Sample(bare))
	}
	return needs, nil
}

// Prerequisite says that nobody masters Attribute without Requires.
type Prerequisite struct{ Attribute, Requires string }

// requirements returns all that each attribute requires, directly or not.
func (q *QMatrix) requirements(hierarchy []Prerequisite) ([][]int, error) {
	direct, all := make([][]int, len(q.Attributes)), make([][]int, len(q.Attributes))
	for _, link := range hierarchy {
		for _, name := range []string{link.Attribute, link.Requires} {
			if !slices.Contains(q.Attributes, name) {
				return nil, fmt.Errorf("hierarchy= names the attribute '%s', which the Q-matrix lacks; it has %q", name, q.Attributes)
			}
		}
		from := slices.Index(q.Attributes, link.Attribute)
		direct[from] = append(direct[from], slices.Index(q.Attributes, link.Requires))
	}
	for attribute := range all {
		for queue := slices.Clone(direct[attribute]); len(queue) > 0; queue = queue[1:] {
			if queue[0] == attribute {
				return nil, fmt.Errorf("hierarchy= has a cycle: '%s' requires itself; remove one of its links", q.Attributes[attribute])
			}
			if !slices.Contains(all[attribute], queue[0]) {
				all[attribute], queue = append(all[attribute], queue[0]), append(queue, direct[queue[0]]...)
			}
		}
	}
	return all, nil
}

// partition returns the attributes in use: as one block, or if split is set in
// as many as no item and no requirement joins.
func partition(attributes int, needs, requirements [][]int, split bool) (blocks [][]int, err error) {
	sets, used := response.NewPartition(attributes), make([]bool, attributes)
	for _, needed := range needs {
		for _, attribute := range needed {
			used[attribute] = true
			sets.Join(needed[0], attribute)
		}
	}
	for attribute, required := range requirements {
		for _, other := range required {
			if used[attribute] && used[other] {
				sets.Join(attribute, other)
			}
		}
	}
	blockOf := map[int]int{}
	for attribute := range attributes {
		if !used[attribute] {
			continue
		}
		root := 0
		if split {
			root = sets.Root(attribute)
		}
		if _, seen := blockOf[root]; !seen {
			blockOf[root], blocks = len(blocks), append(blocks, nil)
		}
		blocks[blockOf[root]] = append(blocks[blockOf[root]], attribute)
	}
	for _, block := range blocks {
		if len(block) > MaxAttributes && split {
			return nil, fmt.Errorf("items link %d attributes into one block and the limit is %d; merge attributes or drop the items that join them", len(block), MaxAttributes)
		} else if len(block) > MaxAttributes {
			return nil, fmt.Errorf("the items need %d attributes and the limit is %d; merge some, or try classes=blocks, which applies the limit to each set that items link", len(block), MaxAttributes)
		}
	}
	return blocks, nil
}
