package importer

import (
	"math"
	"strconv"
)

// isPlaceholder knows what people write in a number column for no number.
func isPlaceholder(cell string) bool {
	switch cell {
	case "NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", `\N`, "#N/A", "#DIV/0!", "#NULL!",
		"-", "--", "–", "—", ".", "?", "*":
		return true
	}
	return false
}

// sqliteWouldConvert reports whether a column of numbers would take the text
// for one.
func sqliteWouldConvert(cell string) bool {
	// Most text ends here, which spares ParseFloat the making of an error.
	for i := range len(cell) {
		c := cell[i]
		isSign := (c == '+' || c == '-') && (i == 0 || isE(cell[i-1]))
		if !isDigit(c) && c != '.' && !isE(c) && !isSign {
			return false
		}
	}
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil || math.IsInf(value, 0)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isE(c byte) bool     { return c == 'e' || c == 'E' }
