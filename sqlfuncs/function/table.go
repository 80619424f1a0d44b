package function

import (
	"github.com/psyql/psyql/sqlfuncs/host"
)

// Type is a column's declared type.
type Type string

// The types. An id has none, so that CREATE TABLE AS keeps '007' as it is.
const (
	ID      Type = ""
	Integer Type = "INTEGER"
	Real    Type = "REAL"
	Text    Type = "TEXT"
)

// Axis says how a column's value follows the rows, which lets a join look it up.
type Axis int

// The axes. A table that is not a grid has only outer rows.
const (
	NoAxis Axis = iota
	Outer
	Inner
)

// Column declares a column of a table function.
type Column struct {
	Name string
	Type Type
	Help string
	Axis Axis

	needs []*Need
}

// Field is a column with the way to get it from a row of type R.
type Field[R any] struct {
	Column
	Get func(R) host.Value
}

// NewField declares a column.
func NewField[R any](name string, kind Type, help string, get func(R) host.Value) Field[R] {
	return Field[R]{Column{Name: name, Type: kind, Help: help}, get}
}

// Key returns the field as one that joins can look up: it depends on only that index of a row.
func (f Field[R]) Key(axis Axis) Field[R] {
	f.Axis = axis
	return f
}

// Rows is a result: Inner rows for each of Outer. At is called only for the
// rows that are fetched, so a result can stream.
type Rows[R any] struct {
	Outer, Inner int
	At           func(outer, inner int) R
}

// List returns a row for each element.
func List[R any](elements []R) Rows[*R] {
	return Rows[*R]{len(elements), 1, func(i, _ int) *R { return &elements[i] }}
}

// Table is the form of a function that stands in FROM.
type Table struct {
	Columns []Column
	run     func(*Call) (*result, error)
}

// result is [Rows] with its type put out of sight.
type result struct {
	outer, inner int
	// write appends the wanted columns of one row.
	write func(page *host.Cells, outer, inner int, wanted ColumnSet)
}

// NewTable declares a table.
func NewTable[R any](run func(*Call) (Rows[R], error), fields ...Field[R]) *Table {
	t := &Table{Columns: make([]Column, len(fields))}
	for i, field := range fields {
		t.Columns[i] = field.Column
	}
	t.run = func(c *Call) (*result, error) {
		rows, err := run(c)
		return &result{rows.Outer, rows.Inner, func(page *host.Cells, outer, inner int, wanted ColumnSet) {
			row := rows.At(outer, inner)
			for i := range fields {
				if wanted.Has(i) {
					page.Append(fields[i].Get(row))
				}
			}
		}}, err
	}
	return t
}
