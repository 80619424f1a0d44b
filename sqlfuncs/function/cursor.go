package function

import (
	"slices"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Cursor holds a table function's result, which a join may search many times.
type Cursor struct {
	*result
	call    *Call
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
	return &Cursor{result: r, call: c, columns: f.Table.Columns, used: used}, err
}

// Seek starts a search for the rows whose keyed columns may equal one of their
// values, which come in order with a NULL after each column's. It can find too
// many, so the caller checks each row.
func (c *Cursor) Seek(keyed ColumnSet, values []host.Value) error {
	c.chosen[Outer], c.chosen[Inner], c.written = selection{n: c.outer}, selection{n: c.inner}, 0
	for i, column := range c.columns {
		if !keyed.Has(i) {
			continue
		}
		end := slices.Index(values, host.Null)
		x, err := c.index(i)
		if err != nil {
			return err
		}
		if x != nil {
			if found := x.findAny(values[:end]); len(found) <= c.chosen[column.Axis].n {
				c.chosen[column.Axis] = selection{len(found), found}
			}
		}
		values = values[end+1:]
	}
	return nil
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
