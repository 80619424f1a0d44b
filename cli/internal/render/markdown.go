package render

import (
	"bufio"
	"database/sql/driver"
	"strings"
	"unicode"
)

func writeMarkdown(out *bufio.Writer, rows driver.Rows, _ Options) error {
	columns, err := readColumns(rows, escapeMarkdown)
	if err != nil {
		return err
	}
	// Line -2 holds the names, and -1 the rule that gives the alignment.
	for row := -2; row < len(columns[0].cells); row++ {
		line := append(out.AvailableBuffer(), '|')
		for i := range columns {
			switch c := &columns[i]; {
			case row == -2:
				line = append(line, " "+c.pad(c.name)+" |"...)
			case row == -1 && c.numeric:
				line = append(line, strings.Repeat("-", c.width+1)+":|"...)
			case row == -1:
				line = append(line, strings.Repeat("-", c.width+2)+"|"...)
			default:
				line = append(line, " "+c.pad(c.cells[row])+" |"...)
			}
		}
		if err := writeLine(out, line); err != nil {
			return err
		}
	}
	return writeLine(out, nil) // or the next result would join this table
}

// escapeMarkdown keeps text from becoming markup, a link, HTML or another cell.
func escapeMarkdown(text string) string {
	text = Printable(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && text[i] <= unicode.MaxASCII && unicode.In(rune(text[i]), unicode.Letter,
			unicode.Digit)
	}
	var escaped strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			escaped.WriteString("<br>")
		case c == '_' && inWord(i-1) && inWord(i+1): // never emphasis, and common in names
			escaped.WriteByte(c)
		case strings.IndexByte("\\`*_[]<>|~&$", c) >= 0:
			escaped.Write([]byte{'\\', c})
		default:
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
