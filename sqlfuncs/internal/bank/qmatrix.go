package bank

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// QMatrix reads a wide or long Q-matrix that names its items, or takes that of a model.
func QMatrix(conn host.Conn, argument string) (*cdm.QMatrix, error) {
	return QMatrixFor(conn, argument, nil)
}

// ItemOrder returns the items of a set of responses, in the order that a table with no ids must follow.
type ItemOrder func() ([]response.ID, error)

// QMatrixFor is [QMatrix] for a set of responses, so that the rows may just be in the order of its items.
func QMatrixFor(conn host.Conn, argument string, order ItemOrder) (*cdm.QMatrix, error) {
	return blame(readQMatrix(conn, argument, order, false))
}

// DimensionsFor is [QMatrixFor] for the dimensions of an IRT model, which often has a general factor.
func DimensionsFor(conn host.Conn, argument string, order ItemOrder) (*cdm.QMatrix, error) {
	return blame(readQMatrix(conn, argument, order, true))
}

// blame says whether an error lies in the Q-matrix or in the responses.
func blame(q *cdm.QMatrix, err error) (*cdm.QMatrix, error) {
	var inResponses responsesError
	switch {
	case errors.As(err, &inResponses):
		return nil, inResponses.error
	case err != nil:
		return nil, fmt.Errorf("the Q-matrix: %w", err)
	}
	return q, nil
}

// responsesError is an error of an [ItemOrder], for which the Q-matrix is not to blame.
type responsesError struct{ error }

func readQMatrix(conn host.Conn, argument string, order ItemOrder, allowsGeneral bool) (*cdm.QMatrix, error) {
	m, s, err := open(conn, argument, func(s *source.Source) bool { return !hasPersons(s) })
	if err != nil {
		return nil, err
	}
	if m != nil {
		if holder, ok := m.(interface{ QMatrix() *cdm.QMatrix }); ok {
			return holder.QMatrix(), nil
		}
		return catalogQMatrix(m)
	}
	rows, err := s.All()
	if err != nil {
		return nil, err
	}
	t := &qTable{Source: s, rows: rows, index: map[itemStep]int{}, attributes: map[string]int{}}
	t.allowsGeneral = allowsGeneral
	if err := t.read(order); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	if len(t.q.Attributes) == 0 {
		return nil, fmt.Errorf("%s has no attributes; it needs a 0/1 column for each, or rows of (item, attribute)",
			s.Name)
	}
	return &t.q, nil
}

// qTable builds a Q-matrix from the rows of a table.
type qTable struct {
	*source.Source
	rows [][]host.Value
	// ids and steps hold those of each row, and rest the columns that are neither.
	ids   []response.ID
	steps []int
	rest  []int
	// allowsGeneral says that a column which every item has may be a general factor, even one named total.
	allowsGeneral bool

	q          cdm.QMatrix
	index      map[itemStep]int
	attributes map[string]int
}

func (t *qTable) read(order ItemOrder) error {
	t.rest = t.Columns.Indices()
	t.dropTotalRow()
	if err := t.readSteps(); err != nil {
		return err
	}
	if err := t.readItems(order); err != nil {
		return err
	}
	if named := t.nameColumns(); named != nil {
		return t.readLong(named)
	}
	if err := t.dropTotalColumns(); err != nil {
		return err
	}
	return t.readWide()
}

// column returns one column's values.
func (t *qTable) column(column int) []host.Value {
	values := make([]host.Value, len(t.rows))
	for i, row := range t.rows {
		values[i] = row[column]
	}
	return values
}

// isSwitch reports whether a column holds only yes and no.
func (t *qTable) isSwitch(column int) bool {
	return !slices.ContainsFunc(t.rows, func(row []host.Value) bool {
		_, valid := isTicked(row[column])
		return !valid
	})
}

func (t *qTable) take(column int) []host.Value {
	t.rest = slices.DeleteFunc(t.rest, func(other int) bool { return other == column })
	return t.column(column)
}

// readSteps reads the column step. One that holds a 0 is an attribute of that name.
func (t *qTable) readSteps() error {
	t.steps = make([]int, len(t.rows))
	found := t.Columns.Find("step")
	if found == nil || slices.Contains(t.column(found[0]), host.Int(0)) && t.isSwitch(found[0]) {
		return nil
	}
	for i, v := range t.take(found[0]) {
		step, err := readStep(v)
		if err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		t.steps[i] = step
	}
	if slices.ContainsFunc(t.steps, func(step int) bool { return step > 0 }) {
		t.q.Steps = []int{}
	}
	return nil
}

// readItems finds each row's item: in a column that is named so, in a first column of row names, or by its position.
func (t *qTable) readItems(order ItemOrder) error {
	names := append(slices.Clone(source.Items), []string{"id"})
	if t.Columns.Usual(names) != nil {
		column, err := t.Usual(names)
		if err != nil {
			return err
		}
		t.ids = t.take(column)
		return nil
	}
	if len(t.rest) > 1 && !t.isSwitch(t.rest[0]) && !slices.Contains(t.nameColumns(), t.rest[0]) {
		t.ids = t.take(t.rest[0])
		if order == nil || !countsRows(t.ids) {
			return nil
		}
	}
	if order == nil {
		return fmt.Errorf("it has no column item; its columns are %s; rename one with AS", t.Columns)
	}
	items, err := order()
	switch {
	case err != nil:
		return responsesError{err}
	case t.ids != nil && !slices.ContainsFunc(items, isNamed):
		return nil // the responses number their items too
	case len(items) != len(t.rows):
		return fmt.Errorf("it names no items and has %d rows, but the responses have %d items: %s; "+
			"give it a column item", len(t.rows), len(items), response.Sample(items))
	}
	t.ids = items
	return nil
}

func isNamed(id response.ID) bool {
	_, isNumber := id.Whole()
	return !isNumber
}

// countsRows reports whether ids are the numbers that R and pandas give rows.
func countsRows(ids []response.ID) bool {
	first, _ := ids[0].Whole()
	for i, id := range ids {
		if n, whole := id.Whole(); !whole || n != first+int64(i) {
			return false
		}
	}
	return first == 0 || first == 1
}

// entry returns the index in the Q-matrix of a row's item and step, and whether that is new.
func (t *qTable) entry(row int) (index int, isNew bool) {
	step := max(1, t.steps[row])
	key := itemStep{t.ids[row].Key(), step}
	if index, seen := t.index[key]; seen {
		return index, false
	}
	t.index[key] = len(t.q.Items)
	t.q.Items = append(t.q.Items, t.ids[row])
	t.q.Needs = append(t.q.Needs, nil)
	if t.q.Steps != nil {
		t.q.Steps = append(t.q.Steps, step)
	}
	return t.index[key], true
}

func (t *qTable) attribute(name string) int {
	if _, seen := t.attributes[name]; !seen {
		t.attributes[name] = len(t.q.Attributes)
		t.q.Attributes = append(t.q.Attributes, name)
	}
	return t.attributes[name]
}

func (t *qTable) link(entry, attribute int) {
	if at, linked := slices.BinarySearch(t.q.Needs[entry], attribute); !linked {
		t.q.Needs[entry] = slices.Insert(t.q.Needs[entry], at, attribute)
	}
}
