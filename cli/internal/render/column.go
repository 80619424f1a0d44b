package render

import (
	"database/sql/driver"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/psyql/psyql/cli/internal/database"
)

// mostDecimals is as many as a table of item parameters or abilities is read with.
const mostDecimals = 3

// column is a result column made ready for reading, in box and Markdown.
type column struct {
	name    string
	cells   []string
	width   int  // of the widest line
	numeric bool // holds no text, so it is aligned right and never wrapped
}

// readColumns reads a whole result, since no column's width or decimals are
// known before the last row. escape makes text safe for its destination.
func readColumns(rows driver.Rows, escape func(string) string) ([]column, error) {
	columns := make([]column, len(rows.Columns()))
	for i, name := range rows.Columns() {
		name = escape(name)
		columns[i] = column{name: name, width: max(1, textWidth(name)), numeric: true}
	}
	realRows := make([][]int, len(columns))
	decimals := make([]int, len(columns))
	err := database.Each(rows, func(row []driver.Value) error {
		for i, value := range row {
			var cell string
			c := &columns[i]
			needs := 0
			switch v := value.(type) {
			case float64:
				cell, needs = rounded(v)
			case string, []byte:
				cell = escape(Exact(v))
				c.numeric = false
			default:
				cell = Exact(v)
			}
			if needs > 0 {
				realRows[i] = append(realRows[i], len(c.cells))
				decimals[i] = max(decimals[i], needs)
			} else {
				c.width = max(c.width, textWidth(cell))
			}
			c.cells = append(c.cells, cell)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range columns {
		c := &columns[i]
		for _, row := range realRows[i] {
			width := len(c.cells[row]) - mostDecimals + decimals[i]
			c.cells[row] = c.cells[row][:width]
			c.width = max(c.width, width)
		}
	}
	return columns, nil
}

// rounded writes x with mostDecimals and counts how many of them it needs, so
// that a column can drop the zeros that all its numbers end in. A number that
// would round to zero or run too long takes an exponent, and needs none.
func rounded(x float64) (text string, needs int) {
	if math.IsInf(x, 0) {
		return Exact(x), 0
	}
	if x == 0 {
		x = 0 // drops the sign of -0
	} else if size := math.Abs(x); size < 0.5*math.Pow10(-mostDecimals) || size >= 1e15 {
		return strconv.FormatFloat(x, 'e', 1, 64), 0
	}
	text = strconv.FormatFloat(x, 'f', mostDecimals, 64)
	return text, max(1, mostDecimals-len(text)+len(strings.TrimRight(text, "0")))
}

// pad fills one line of a cell out to the column's width.
func (c *column) pad(line string) string {
	fill := strings.Repeat(" ", max(0, c.width-textWidth(line)))
	if c.numeric {
		return fill + line
	}
	return line + fill
}

// cells measures text whatever the locale, so that output is the same
// everywhere: box-drawing characters are one cell wide, Chinese two.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

func textWidth(text string) int {
	width := 0
	for line := range strings.SplitSeq(text, "\n") {
		width = max(width, cells.StringWidth(line))
	}
	return width
}

// Printable spells out whatever a terminal would obey instead of showing:
// control characters other than the line feed, changes of writing direction,
// and bytes that are not UTF-8.
func Printable(text string) string {
	var shown strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		isControl := r != '\n' && unicode.IsControl(r)
		changesDirection := r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
		isInvalid := r == utf8.RuneError && size == 1
		if isControl || changesDirection || isInvalid {
			shown.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			shown.WriteString(text[:size])
		}
		text = text[size:]
	}
	return shown.String()
}
