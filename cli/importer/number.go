package importer

import (
	"math"
	"strconv"
	"strings"
)

// mostDigits is what a spreadsheet or a float64 holds exactly. Longer runs of
// digits are ids.
const mostDigits = 15

// number is a cell read as a quantity.
type number struct {
	value    float64
	real     bool   // written with a fraction or an exponent
	fraction string // the digits after the decimal mark, if there is no exponent
}

// parsePlainInteger is parseNumber's fast path, which takes most cells.
func parsePlainInteger(cell string) (int64, bool) {
	if cell == "" || len(cell) > mostDigits || cell[0] == '0' && len(cell) > 1 {
		return 0, false
	}
	var n int64
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return n, true
}

// parseNumber reads a cell whose decimal mark is '.' or ',', the other of which
// may group thousands. It refuses what may be a code that a number would spoil:
// 007, +4930123, 12E3 and more than mostDigits digits.
func parseNumber(cell string, decimal byte) (number, bool) {
	unsigned, negative := strings.CutPrefix(cell, "-")
	if !negative {
		unsigned, negative = strings.CutPrefix(cell, "−")
	}
	whole, rest := leadingDigits(unsigned)
	if len(whole) > 1 && whole[0] == '0' {
		return number{}, false
	}
	canonical := true // strconv can read the cell as it is
	if whole != "" && whole != "0" && len(whole) <= 3 {
		for thousands := '.' + ',' - decimal; len(rest) > 3 && rest[0] == thousands && len(whole) <= mostDigits; canonical = false {
			group, after := leadingDigits(rest[1:])
			if len(group) != 3 {
				return number{}, false
			}
			whole, rest = whole+group, after
		}
	}
	var fraction string
	if rest != "" && rest[0] == decimal {
		if fraction, rest = leadingDigits(rest[1:]); fraction == "" {
			return number{}, false
		}
		canonical = canonical && decimal == '.'
	}
	if whole == "" && fraction == "" || rest != "" && !isExponent(rest, fraction != "") {
		return number{}, false
	}
	if !canonical {
		unsigned = whole + "." + fraction + rest
	}
	value, err := strconv.ParseFloat(unsigned, 64)
	if err != nil || value >= math.Pow10(mostDigits) {
		return number{}, false
	}
	if negative {
		value = -value
	}
	if rest != "" {
		return number{value: value, real: true}, true
	}
	return number{value, fraction != "", fraction}, true
}

func leadingDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// isExponent accepts one without a sign only after a fraction: 1.5e3, 1e-05.
func isExponent(text string, afterFraction bool) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	signed := text[1] == '+' || text[1] == '-'
	if signed {
		text = text[1:]
	}
	digits, rest := leadingDigits(text[1:])
	return digits != "" && rest == "" && (signed || afterFraction)
}

// isPlaceholder knows what people write in a number column for no number.
func isPlaceholder(cell string) bool {
	if len(cell) > len("#DIV/0!") {
		return false
	}
	switch strings.ToUpper(cell) {
	case "NA", "N/A", "NAN", "NULL", "NONE", `\N`, "#N/A", "#DIV/0!", "-", "--", "–", "—", ".", "?", "*":
		return true
	}
	return false
}

// sqliteWouldConvert reports whether a column of numbers would take the text
// for one.
func sqliteWouldConvert(cell string) bool {
	if strings.Trim(cell, "0123456789+-.eE") != "" {
		return false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil || math.IsInf(value, 0)
}
