package render

import (
	"bufio"
	"database/sql/driver"
	"slices"
	"strings"
)

const (
	borderWidth   = 3  // "│ " before a cell and " " after it
	narrowestText = 24 // below this, wrapping reads worse than a second box
)

func writeBox(out *bufio.Writer, rows driver.Rows, options Options) error {
	columns, err := readColumns(rows, Printable)
	if err != nil {
		return err
	}
	for _, box := range fit(columns, options.Width) {
		if err := drawBox(out, box); err != nil {
			return err
		}
	}
	return nil
}

// fit makes a result no wider than the terminal without dropping anything. It
// wraps long text, and if that is not enough, deals the columns into several
// boxes that each repeat the first, which as a rule names the row.
func fit(columns []column, width int) [][]column {
	if width == 0 {
		return [][]column{columns}
	}
	var boxes [][]column
	box := columns[:1:1]
	for _, next := range columns[1:] {
		if len(box) > 1 && boxWidth(append(box, next), narrowestText) > width {
			boxes = append(boxes, box)
			box = columns[:1:1]
		}
		box = append(box, next)
	}
	boxes = append(boxes, box)
	for b, box := range boxes {
		textLimit := width
		for textLimit > 2 && boxWidth(box, textLimit) > width {
			textLimit--
		}
		boxes[b] = slices.Clone(box)
		for i := range box {
			boxes[b][i].width = box[i].widthWithin(textLimit)
		}
	}
	return boxes
}

func (c *column) widthWithin(textLimit int) int {
	if c.numeric {
		textLimit = max(textLimit, narrowestText) // which every number fits in
	}
	return min(c.width, textLimit)
}

func boxWidth(columns []column, textLimit int) int {
	width := 1
	for i := range columns {
		width += borderWidth + columns[i].widthWithin(textLimit)
	}
	return width
}

func drawBox(out *bufio.Writer, columns []column) error {
	rule := func(left, middle, right string) error {
		parts := make([]string, len(columns))
		for i, c := range columns {
			parts[i] = strings.Repeat("─", c.width+2)
		}
		return writeLine(out, []byte(left+strings.Join(parts, middle)+right))
	}
	if err := rule("┌", "┬", "┐"); err != nil {
		return err
	}
	if err := drawRow(out, columns, func(c *column) string { return c.name }); err != nil {
		return err
	}
	if err := rule("├", "┼", "┤"); err != nil {
		return err
	}
	for row := range columns[0].cells {
		if err := drawRow(out, columns, func(c *column) string { return c.cells[row] }); err != nil {
			return err
		}
	}
	return rule("└", "┴", "┘")
}

func drawRow(out *bufio.Writer, columns []column, cell func(*column) string) error {
	wrapped := make([][]string, len(columns))
	height := 1
	for i := range columns {
		wrapped[i] = Wrap(cell(&columns[i]), columns[i].width)
		height = max(height, len(wrapped[i]))
	}
	for n := range height {
		line := append(out.AvailableBuffer(), "│"...)
		for i, lines := range wrapped {
			text := ""
			if n < len(lines) {
				text = lines[n]
			}
			line = append(append(append(line, ' '), columns[i].pad(text)...), " │"...)
		}
		if err := writeLine(out, line); err != nil {
			return err
		}
	}
	return nil
}
