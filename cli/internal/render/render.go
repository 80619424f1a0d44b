// Package render writes query results in the shell's output modes.
package render

import (
	"bufio"
	"database/sql/driver"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
)

// Options are the settings that some modes heed.
type Options struct {
	Headers bool // column names in csv, tabs and list
	Width   int  // the terminal's, for box; 0 is no limit
}

// Mode is one way of writing a result.
type Mode struct {
	Name      string
	Extension string // of the files that hold it, if any
	Help      string
	Write     func(out *bufio.Writer, rows driver.Rows, options Options) error
}

// Modes lists every mode, the default first.
var Modes = []Mode{
	{Name: "box", Help: "aligned tables, rounded for reading (the default)", Write: writeBox},
	{Name: "csv", Extension: ".csv", Help: "comma-separated values", Write: separated{',', true}.write},
	{Name: "tabs", Extension: ".tsv", Help: "tab-separated values", Write: separated{'\t', true}.write},
	{Name: "json", Extension: ".json", Help: "an array with an object per row", Write: writeJSON},
	{Name: "markdown", Extension: ".md", Help: "Markdown tables, rounded for reading", Write: writeMarkdown},
	{Name: "list", Help: "values as they are, separated by |", Write: separated{'|', false}.write},
}

// Exact returns a value as text that loses nothing, and NULL as "".
func Exact(value driver.Value) string {
	return string(appendExact(nil, value))
}

func appendExact(line []byte, value driver.Value) []byte {
	switch v := value.(type) {
	case int64:
		return strconv.AppendInt(line, v, 10)
	case float64:
		return appendReal(line, v)
	case string:
		return append(line, v...)
	case []byte:
		return append(hex.AppendEncode(append(line, "x'"...), v), '\'')
	}
	return line
}

// appendReal appends the shortest text that reads back as x, and as a REAL.
func appendReal(line []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 0):
		return append(line, strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")...)
	case size >= 1e15 || size < 1e-4 && x != 0:
		return strconv.AppendFloat(line, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return append(strconv.AppendInt(line, int64(x), 10), ".0"...)
	}
	return strconv.AppendFloat(line, x, 'f', -1, 64)
}

func writeLine(out *bufio.Writer, line []byte) error {
	_, err := out.Write(append(line, '\n'))
	return err
}

func names(rows driver.Rows) []driver.Value {
	var values []driver.Value
	for _, name := range rows.Columns() {
		values = append(values, name)
	}
	return values
}
