package function

import (
	"math/bits"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// Cursor holds a table function's result, which a join may search many times.
type Cursor struct {
	*result
	call    *Call
	columns []Column
	used    ColumnSet
	indexes []*index // for each column, made when a search first needs it

	// The search: the indices chosen on each axis, and the position among them of the next row.
	chosen [Inner + 1]selection
	next   [Inner + 1]int
	ahead  readAhead
}

// selection is some indices on an axis: all of the first n, or those listed.
type selection struct {
	n      int
	listed []int32
}

func (s *selection) at(i int) int {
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
// keys, which come in order with a NULL after each column's. It can find too
// many, so the caller checks each row.
func (c *Cursor) Seek(keyed ColumnSet, keys *host.Cells) error {
	c.chosen[Outer] = selection{n: c.outer}
	c.chosen[Inner] = selection{n: c.inner}
	c.next = [Inner + 1]int{}
	// An axis is pinned if no key can find two of its indices.
	pinned := [Inner + 1]bool{Outer: c.outer == 1, Inner: c.inner == 1}
	first := 0
	for rest := uint64(keyed); rest != 0; rest &= rest - 1 {
		column := bits.TrailingZeros64(rest)
		end := first
		for keys.Kinds[end] != response.None {
			end++
		}
		x, err := c.index(column)
		if err != nil {
			return err
		}
		if x != nil {
			axis := c.columns[column].Axis
			found := x.findAny(keys, first, end)
			if chosen := &c.chosen[axis]; len(found) <= chosen.n {
				*chosen = selection{n: len(found), listed: found}
			}
			pinned[axis] = pinned[axis] || x.unique()
		}
		first = end + 1
	}
	outer, inner := &c.chosen[Outer], &c.chosen[Inner]
	if pinned[Outer] && pinned[Inner] && outer.n == 1 && inner.n == 1 {
		c.ahead.follow(outer.at(0)*c.inner + inner.at(0))
	} else {
		c.ahead = readAhead{}
	}
	return nil
}

// A page ends at whichever of these comes first.
const (
	pageRows      = 1024
	pageTextBytes = 1 << 20
)

// Fill replaces the page with the next rows of the search: each has its rowid
// and the columns that the query reads. It reports whether more follow.
func (c *Cursor) Fill(page *host.Cells) (more bool) {
	empty(page)
	outer, inner := &c.chosen[Outer], &c.chosen[Inner]
	if inner.n == 0 {
		return false
	}
	for rows := 0; c.next[Outer] < outer.n; rows++ {
		if rows == pageRows || len(page.Text) >= pageTextBytes {
			return true
		}
		c.appendRow(page, outer.at(c.next[Outer]), inner.at(c.next[Inner]))
		c.next[Inner]++
		if c.next[Inner] == inner.n {
			c.next[Inner] = 0
			c.next[Outer]++
		}
	}
	return false
}

func (c *Cursor) appendRow(page *host.Cells, outer, inner int) {
	page.Append(host.Int(outer*c.inner + inner + 1))
	c.write(page, outer, inner, c.used)
}

// empty drops the values and keeps their memory.
func empty(cells *host.Cells) {
	cells.Kinds = cells.Kinds[:0]
	cells.Bits = cells.Bits[:0]
	cells.Text = cells.Text[:0]
}
