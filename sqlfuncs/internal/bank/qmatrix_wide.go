package bank

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// isTicked reads a cell that says yes or no. A blank says no.
func isTicked(v host.Value) (yes, valid bool) {
	if x, isNumber := reader.Score(v); isNumber && (x == 0 || x == 1) {
		return x == 1, true
	}
	switch strings.ToLower(strings.TrimSpace(v.Text)) {
	case "x", "y", "yes", "✓", "✔", "√", "是":
		return true, true
	case "-", "n", "no", "否":
		return false, true
	}
	return false, host.Blank(v)
}

// needed reads a cell of a Q-matrix.
func needed(v, item host.Value, attribute string) (bool, error) {
	yes, valid := isTicked(v)
	if !valid {
		return false, fmt.Errorf("item %s has %s for the attribute '%s'; "+
			"give 0 or 1, or leave out a column that is not an attribute", item, v, attribute)
	}
	return yes, nil
}

// readWide reads a 0/1 column for each attribute.
func (t *qTable) readWide() error {
	for k, column := range t.rest {
		if t.attribute(t.Columns[column]) != k {
			return fmt.Errorf("it has two columns named %s; keep one", t.Columns[column])
		}
	}
	for i, row := range t.rows {
		entry, isNew := t.entry(i)
		if !isNew || host.Blank(t.ids[i]) {
			return fmt.Errorf("item %s is blank or has more than one row; give each item one, "+
				"or number the steps of an item in a column step", t.ids[i])
		}
		for attribute, column := range t.rest {
			yes, err := needed(row[column], t.ids[i], t.Columns[column])
			if err != nil {
				return err
			}
			if yes {
				t.link(entry, attribute)
			}
		}
	}
	return nil
}

// catalogQMatrix returns the dimensions or skills that each item of a model measures.
func catalogQMatrix(m model.Model) (*cdm.QMatrix, error) {
	catalog := m.Catalog()
	if catalog.Measures == nil {
		return nil, fmt.Errorf("it is a model of one ability (%s), which has no attributes; "+
			"give a table or a diagnosis model", m.Head().Model)
	}
	q := &cdm.QMatrix{Attributes: catalog.Dimensions, Items: catalog.IDs}
	for _, measures := range catalog.Measures {
		q.Needs = append(q.Needs, slices.Sorted(slices.Values(measures)))
	}
	return q, nil
}
