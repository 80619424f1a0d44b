package importer

import (
	"database/sql/driver"
	"fmt"
	"strings"
)

// column is one column of the file on its way into the table.
type column struct {
	survey
	position int // of its cell in a row
	name     string
	keepText bool // asked for, or the table's column is TEXT
	decimal  byte // the mark that its numbers use; 0 if it is text
}

// settleTypes decides which columns are numbers, and by which decimal mark. A
// column that reads either way, as 1.234 does, follows the others.
func (j *job) settleTypes() error {
	marks := []byte{'.', ','}
	if j.options.Decimal != 0 {
		marks = []byte{j.options.Decimal}
	}
	var undecided []*column
	var sawPoint, sawComma bool
	for i := range j.columns {
		c := &j.columns[i]
		point := !c.keepText && marks[0] == '.' && c.holdsNumbers('.')
		comma := !c.keepText && j.options.Decimal != '.' && c.holdsNumbers(',')
		switch {
		case point && comma && c.marked.line == 0:
			c.decimal = '.'
		case point && comma:
			undecided = append(undecided, c)
		case point:
			c.decimal = '.'
			sawPoint = true
		case comma && (!j.usesPoint || j.options.Decimal == ','):
			c.decimal = ','
			sawComma = true
		default:
			sawComma = sawComma || comma // text, as it may be a list, but grounds for doubt
			j.noteText(c, marks)
		}
	}
	// Where commas separate the cells, a point settles the matter. Elsewhere the other columns must agree.
	for _, c := range undecided {
		hasPoint := strings.Contains(c.marked.cell, ".")
		switch {
		case sawPoint && !sawComma, sawPoint && j.usesPoint, j.usesPoint && !sawComma && hasPoint:
			c.decimal = '.'
		case sawComma && !sawPoint && !j.usesPoint:
			c.decimal = ','
		default:
			return fmt.Errorf("%s in column %s, %s, may be a fraction or thousands: name the decimal mark, "+
				"with --decimal point or --decimal comma",
				excerpt(c.marked.cell), c.name, j.place(c.marked.line))
		}
	}
	return nil
}

// noteText explains a text column that is mostly numbers.
func (j *job) noteText(c *column, marks []byte) {
	numbers := c.integers + max(c.point.numbers, c.comma.numbers)
	if c.keepText || 2*numbers <= c.filled-c.placeholders {
		return
	}
	best := c.under(marks[0])
	if len(marks) > 1 && c.comma.numbers > c.point.numbers {
		best = &c.comma
	}
	advice := ""
	counterexample := best.counterexample()
	if counterexample.line == 0 {
		advice = "; if that is a number, give --decimal comma"
		counterexample = c.point.counterexample()
	}
	j.note("column %s stays text because of %s on %s%s", c.name, excerpt(counterexample.cell),
		j.place(counterexample.line), advice)
}

func (c *column) declaredType() string {
	switch {
	case c.filled == 0 && !c.keepText:
		return "" // later rows may bring anything
	case c.decimal == 0:
		return "TEXT"
	case c.under(c.decimal).real:
		return "REAL"
	}
	return "INTEGER"
}

// value converts a cell. A placeholder such as NA stays text even among
// numbers, because "not given" and "skipped" are scored differently.
func (c *column) value(cell string) driver.Value {
	if cell == "" {
		return nil
	}
	if c.decimal == 0 {
		return cell
	}
	if n, ok := parsePlainInteger(cell); ok {
		return n
	}
	var n number
	switch {
	case !n.parse(cell, c.decimal):
		return cell
	case n.whole():
		return int64(n.value())
	default:
		return n.value()
	}
}
