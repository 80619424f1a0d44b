package cdm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// QMatrix says which attributes each item needs. It has a row for each item, or for each step of an item.
type QMatrix struct {
	Attributes []string
	Items      []response.ID
	// Needs lists, for each row, indices into Attributes in rising order.
	Needs [][]int
	// Steps, unless it is nil, gives the step of its item that each row describes, from 1.
	// A row with 0 holds for every step.
	Steps []int
}

// QMatrix returns the model's Q-matrix.
func (m *Model) QMatrix() *QMatrix {
	q := &QMatrix{Attributes: m.Population.names()}
	for _, attribute := range m.unlistedAttributes(true) {
		q.Attributes = append(q.Attributes, attribute.Name)
	}
	for i := range m.Items {
		for _, part := range m.Items[i].Parts() {
			needs := positions(part.Attributes, q.Attributes)
			slices.Sort(needs)
			q.Items = append(q.Items, m.Items[i].ID)
			q.Needs = append(q.Needs, needs)
			q.Steps = append(q.Steps, part.Step)
		}
	}
	if slices.Max(q.Steps) == 0 {
		q.Steps = nil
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

func (q *QMatrix) step(row int) int {
	if q.Steps == nil {
		return 0
	}
	return q.Steps[row]
}

// rowsOf returns the rows of each item of the data, in the order of their steps.
// Only an item that nobody answered may go without, or need no attribute.
func (q *QMatrix) rowsOf(data *response.Data) ([][]int, error) {
	index := response.NewIndex(data.Items)
	rows := make([][]int, len(data.Items))
	for row, id := range q.Items {
		if item := index.Find(id); item >= 0 {
			rows[item] = append(rows[item], row)
		}
	}
	var absent, bare []response.ID
	for item, id := range data.Items {
		answered := data.Tallies[item].Scores != nil
		needsNothing := slices.ContainsFunc(rows[item], func(row int) bool { return len(q.Needs[row]) == 0 })
		switch {
		case answered && rows[item] == nil:
			absent = append(absent, id)
		case answered && needsNothing:
			bare = append(bare, id)
		case needsNothing:
			rows[item] = nil
		}
		slices.SortStableFunc(rows[item], func(a, b int) int { return cmp.Compare(q.step(a), q.step(b)) })
		for i, row := range rows[item] {
			if forAllSteps := len(rows[item]) == 1 && q.step(row) == 0; !forAllSteps && q.step(row) != i+1 {
				return nil,
					fmt.Errorf("the Q-matrix has no single row for step %d of item %s; number its steps 1, 2, …",
						i+1, id)
			}
		}
	}
	if len(absent) > 0 {
		hint, found := response.LookAlike(absent, q.Items)
		if !found {
			hint = "add each to the Q-matrix, which has " + response.Sample(q.Items) +
				", or leave it out of the responses"
		}
		return nil, fmt.Errorf("answered items are missing from the Q-matrix: %s; %s", response.Sample(absent), hint)
	}
	if len(bare) > 0 {
		return nil, fmt.Errorf("answered items need no attribute in the Q-matrix: %s; "+
			"give each one, or leave it out of the responses", response.Sample(bare))
	}
	return rows, nil
}
