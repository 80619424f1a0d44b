package importer

import (
	"database/sql/driver"
	"fmt"
)

// column is one column of the file on its way into the table.
type column struct {
	survey
	position int // of its cell in a row
	name     string
	keepText bool // asked for, or the table's column is TEXT
	decimal  byte // the mark that its numbers use; 0 if it is text
}

// settleTypes decides which columns are numbers, and by which decimal mark.
func (j *job) settleTypes() error {
	marks := []byte{'.', ','}
	if j.options.Decimal != 0 {
		marks = []byte{j.options.Decimal}
	}
	var open []*column // those that read either way, as 1.234 does
	shown := map[byte]bool{}
	for i := range j.columns {
		c := &j.columns[i]
		var fitting []byte
		for _, mark := range marks {
			// Between commas, "1,2" is as likely a list as a number.
			listLike := mark == ',' && j.usesPoint && len(marks) > 1 && c.point.misfit.line != 0
			if !c.keepText && !listLike && c.holdsNumbers(mark) {
				fitting = append(fitting, mark)
			}
		}
		switch {
		case len(fitting) == 0:
			j.noteText(c, marks)
		case len(fitting) == 1:
			c.decimal, shown[fitting[0]] = fitting[0], true
		case c.marked.line == 0 || j.usesPoint && c.point.real:
			c.decimal = '.'
		default:
			open = append(open, c)
		}
	}
	for _, c := range open {
		if len(shown) != 1 {
			return fmt.Errorf("%s in column %s, %s, may be a fraction or thousands: give the decimal mark with --decimal . or --decimal ,",
				excerpt(c.marked.cell), c.name, j.place(c.marked.line))
		}
		for mark := range shown {
			c.decimal = mark
		}
	}
	return nil
}

// noteText explains a text column that is mostly numbers.
func (j *job) noteText(c *column, marks []byte) {
	if c.keepText || 2*(c.integers+max(c.point.numbers, c.comma.numbers)) <= c.filled-c.placeholders {
		return
	}
	best := c.under(marks[0])
	if len(marks) > 1 && c.comma.numbers > c.point.numbers {
		best = &c.comma
	}
	advice, obstacle := "", best.obstacle()
	if obstacle.line == 0 {
		advice, obstacle = "; if that is a number, give --decimal ,", c.point.obstacle()
	}
	j.note("column %s stays text because of %s on %s%s", c.name, excerpt(obstacle.cell), j.place(obstacle.line), advice)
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
	switch n, ok := parseNumber(cell, c.decimal); {
	case !ok:
		return cell
	case n.real:
		return n.value
	default:
		return int64(n.value)
	}
}
