package render

import (
	"bufio"
	"bytes"
	"database/sql/driver"
	"encoding/json"
	"math"

	"github.com/psyql/psyql/cli/internal/database"
)

// writeJSON streams an array with one object to a line, keys in column order.
func writeJSON(out *bufio.Writer, rows driver.Rows, _ Options) error {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	appendJSON := func(line []byte, value driver.Value) []byte {
		switch v := value.(type) {
		case nil:
			return append(line, "null"...)
		case int64:
			return appendExact(line, v)
		case float64:
			if math.IsInf(v, 0) {
				// JSON has no infinity; SQLite too writes a number that overflows.
				return append(appendReal(line, math.Copysign(9, v)), "e+999"...)
			}
			return appendReal(line, v)
		case []byte:
			value = Exact(v)
		}
		quoted.Reset()
		_ = encoder.Encode(value) // a string always encodes
		return append(line, bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))...)
	}

	var keys [][]byte
	for _, name := range names(rows) {
		keys = append(keys, append(appendJSON(nil, name), ':'))
	}
	opening := "[{"
	closing := "[]"
	err := database.Each(rows, func(row []driver.Value) error {
		line := append(out.AvailableBuffer(), opening...)
		opening = ",\n{"
		closing = "]"
		for i, value := range row {
			if i > 0 {
				line = append(line, ',')
			}
			line = appendJSON(append(line, keys[i]...), value)
		}
		_, err := out.Write(append(line, '}'))
		return err
	})
	if err != nil {
		return err
	}
	return writeLine(out, []byte(closing))
}
