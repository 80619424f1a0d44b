package render

import (
	"bufio"
	"database/sql/driver"
	"strings"

	"github.com/psyql/psyql/cli/internal/database"
)

// separated streams one line per row. encoding/csv would not do: it writes
// NULL and the empty string alike.
type separated struct {
	separator byte
	quotes    bool
}

func (s separated) write(out *bufio.Writer, rows driver.Rows, options Options) error {
	writeRow := func(row []driver.Value) error {
		line := out.AvailableBuffer()
		for i, value := range row {
			if i > 0 {
				line = append(line, s.separator)
			}
			if text, ok := value.(string); ok && s.quotes && s.needsQuotes(text) {
				line = append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
			} else {
				line = appendExact(line, value)
			}
		}
		return writeLine(out, line)
	}
	if options.Headers {
		if err := writeRow(names(rows)); err != nil {
			return err
		}
	}
	return database.Each(rows, writeRow)
}

func (s separated) needsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == s.separator || c == '"' || c < ' ' {
			return true
		}
	}
	return text == "" || text[0] == ' ' || text[len(text)-1] == ' '
}
