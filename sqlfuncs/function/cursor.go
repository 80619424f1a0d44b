package function

import (
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Cursor holds a table function's result, which a join may search many times.
type Cursor struct {
	*result
	columns []Column
	used    ColumnSet
	indexes map[int]*index

	// The search: the indices chosen on each axis, and how many rows have been written.
	chosen  [Inner + 1]selection
	written int
}

// selection is some indices on an axis: all of the first n, or those listed.
type selection struct {
	n      int
	listed []int32
}

func (s selection) at(i int) int {
	if s.listed == nil {
		return i
	}
	return int(s.listed[i])
}

// Open runs the function as a table of which the query reads some columns.
func (f *Function) Open(conn host.Conn, arguments []host.Value, used ColumnSet) (*Cursor, error) {
	c, err := f.begin(conn, arguments, used)
	if err != nil {
		return nil, err
	}
	defer c.cancel()
	r, err := f.Table.run(c)
	return &Cursor{result: r, columns: f.Table.Columns, used: used}, err
}

// Seek starts a search for the rows whose keyed columns may equal one of their
// values, which come in order with a NULL after each column's. It can find too
// many, so the caller checks each row.
func (c *Cursor) Seek(keyed ColumnSet, values []host.Value) {
	c.chosen[Outer], c.chosen[Inner], c.written = selection{n: c.outer}, selection{n: c.inner}, 0
	for i, column := range c.columns {
		if !keyed.Has(i) {
			continue
		}
		end := slices.Index(values, host.Null)
		if found := c.index(i).findAny(values[:end]); len(found) <= c.chosen[column.Axis].n {
			c.chosen[column.Axis] = selection{len(found), found}
		}
		values = values[end+1:]
	}
}

// Fill replaces the page with the next rows of the search: each has its rowid
// and the columns that the query reads. It reports whether more follow.
func (c *Cursor) Fill(page *host.Cells) (more bool) {
	const mostRows, mostText = 1024, 1 << 20
	page.Set(host.Cells{})
	outer, inner := c.chosen[Outer], c.chosen[Inner]
	total := outer.n * inner.n
	for end := min(total, c.written+mostRows); c.written < end && len(page.Text) < mostText; c.written++ {
		o, i := outer.at(c.written/inner.n), inner.at(c.written%inner.n)
		page.Append(host.Int(o*c.inner + i + 1))
		c.write(page, o, i, c.used)
	}
	return c.written < total
}

// index finds a column's values loosely: which of 7, '7' and '007' are equal
// depends on the affinity of the other side, which SQLite does not tell.
type index struct {
	numbers map[float64][]int32
	texts   map[string][]int32
}

func (c *Cursor) index(column int) *index {
	if known := c.indexes[column]; known != nil {
		return known
	}
	x, length := &index{map[float64][]int32{}, map[string][]int32{}}, c.outer
	if c.columns[column].Axis == Inner {
		length = c.inner
	}
	var cell host.Cells
	for i := 0; i < length && c.outer*c.inner > 0; i++ {
		if cell.Set(host.Cells{}); c.columns[column].Axis == Inner {
			c.write(&cell, 0, i, 1<<column)
		} else {
			c.write(&cell, i, 0, 1<<column)
		}
		v := cell.At(0)
		if number, ok := looseNumber(v); ok {
			x.numbers[number] = append(x.numbers[number], int32(i))
		} else {
			text := strings.Clone(looseText(v))
			x.texts[text] = append(x.texts[text], int32(i))
		}
	}
	if c.indexes == nil {
		c.indexes = map[int]*index{}
	}
	c.indexes[column] = x
	return x
}

func (x *index) findAny(values []host.Value) (found []int32) {
	if len(values) == 1 {
		return x.find(values[0])
	}
	for _, v := range values {
		found = append(found, x.find(v)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *index) find(v host.Value) []int32 {
	if number, ok := looseNumber(v); ok {
		return x.numbers[number]
	}
	return x.texts[looseText(v)]
}

// looseText follows NOCASE and RTRIM, since SQLite does not tell the collation of an IN's subquery.
func looseText(v host.Value) string { return strings.ToLower(strings.TrimRight(v.Text, " ")) }

// looseNumber drops the last bits of a fraction, on which SQLite's conversions and Go's can differ.
func looseNumber(v host.Value) (float64, bool) {
	x, ok := host.Number(v)
	if x != math.Trunc(x) {
		x = float64(float32(x))
	}
	return x, ok
}
