package bank

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// QMatrix reads a wide or long Q-matrix, or takes that of a diagnosis model.
func QMatrix(conn host.Conn, argument string) (*cdm.QMatrix, error) {
	q, err := readQMatrix(conn, argument)
	if err != nil {
		return nil, fmt.Errorf("the Q-matrix: %w", err)
	}
	return q, nil
}

func readQMatrix(conn host.Conn, argument string) (*cdm.QMatrix, error) {
	m, s, err := open(conn, argument)
	if err != nil {
		return nil, err
	}
	if m != nil {
		if skilled, ok := m.(interface{ QMatrix() *cdm.QMatrix }); ok {
			return skilled.QMatrix(), nil
		}
		return nil, fmt.Errorf("it is an IRT model (%s), which has no attributes; give a table or a diagnosis model", m.Head().Model)
	}
	b := &qBuilder{items: map[string]int{}, attributes: map[string]int{}}
	switch {
	case has(s, "attributes"):
		err = eachRecord(s, []string{"attributes"}, nil, func(r *record) {
			for _, name := range attributeNames(r) {
				b.link(b.item(r.id()), b.attribute(name))
			}
		})
	case has(s, attributeColumns...):
		err = b.readLong(s)
	default:
		err = b.readWide(s)
	}
	if err == nil && len(b.Attributes) == 0 {
		err = fmt.Errorf("%s has no attributes; it needs a 0/1 column for each, or rows of (item, attribute)", s.Name)
	}
	return &b.QMatrix, err
}

var attributeColumns = []string{"attribute", "skill", "attribute_id", "skill_id"}

type qBuilder struct {
	cdm.QMatrix
	items, attributes map[string]int
}

func (b *qBuilder) item(id response.ID) int {
	if _, seen := b.items[id.Key()]; !seen {
		b.items[id.Key()], b.Items, b.Needs = len(b.Items), append(b.Items, id), append(b.Needs, nil)
	}
	return b.items[id.Key()]
}

func (b *qBuilder) attribute(name string) int {
	if _, seen := b.attributes[name]; !seen {
		b.attributes[name], b.Attributes = len(b.Attributes), append(b.Attributes, name)
	}
	return b.attributes[name]
}

func (b *qBuilder) link(item, attribute int) {
	if at, linked := slices.BinarySearch(b.Needs[item], attribute); !linked {
		b.Needs[item] = slices.Insert(b.Needs[item], at, attribute)
	}
}

// needed reads a 0/1 cell.
func needed(v, item host.Value, attribute string) (bool, error) {
	if x, ok := reader.Score(v); ok && (x == 0 || x == 1) {
		return x == 1, nil
	}
	return false, fmt.Errorf("item %s has %s for the attribute '%s'; give 0 or 1, or leave out a column that is not an attribute", item, v, attribute)
}

func (b *qBuilder) readWide(s *source.Source) error {
	names := source.ItemNames
	if !has(s, names...) && has(s, "id") {
		names = []string{"id"}
	}
	item, err := s.One(names...)
	if err != nil {
		return err
	}
	columns := []int{item}
	for column, name := range s.Columns {
		if column != item {
			if columns = append(columns, column); b.attribute(name) != len(columns)-2 {
				return fmt.Errorf("%s has two columns named %s; keep one", s.Name, name)
			}
		}
	}
	return s.Each(columns, func(row []host.Value) error {
		if !slices.ContainsFunc(row, func(v host.Value) bool { return !host.Blank(v) }) {
			return nil
		}
		if _, seen := b.items[row[0].Key()]; seen || host.Blank(row[0]) {
			return fmt.Errorf("item %s is blank or has more than one row; give each item one", row[0])
		}
		i := b.item(row[0])
		for attribute, v := range row[1:] {
			yes, err := needed(v, row[0], b.Attributes[attribute])
			if err != nil {
				return err
			}
			if yes {
				b.link(i, attribute)
			}
		}
		return nil
	})
}
