package function

import "github.com/psyql/psyql/sqlfuncs/host"

// mostAhead is enough rows to make the cost of a search, which crosses from SQLite into Go, negligible.
const mostAhead = 128

// readAhead notices a join that asks for one row after another, in the result's own order.
// Rows are counted from 0 over the whole result.
type readAhead struct {
	next int // the first row that has not been given
	rows int // how many to give beyond the one that was found
}

// follow takes note of the one row that a search found. The reading doubles while the join keeps to the
// order and stops when it does not, so that at most about half of the rows are worked out in vain.
func (a *readAhead) follow(row int) {
	if row == a.next && row > 0 {
		a.rows = min(2*a.rows+1, mostAhead)
	} else {
		a.rows = 0
	}
	a.next = row + 1
}

// ReadAhead appends to a search's first page the rows that the next searches are likely to ask for.
// Each is the only row that a search for its own values, in the same columns, would find.
func (c *Cursor) ReadAhead(page *host.Cells) {
	end := min(c.ahead.next+c.ahead.rows, c.outer*c.inner)
	for c.ahead.next < end && len(page.Text) < pageTextBytes {
		c.appendRow(page, c.ahead.next/c.inner, c.ahead.next%c.inner)
		c.ahead.next++
	}
}
