package importer

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// mostDigits is what a spreadsheet or a float64 holds exactly. Longer runs of
// digits are ids.
const mostDigits = 15

// number is a cell read as a quantity.
type number struct {
	value    float64
	fraction string // the digits after the decimal mark, if there is no exponent
}

func (n number) whole() bool {
	return n.value == math.Trunc(n.value)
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

// parseNumber reads a filled cell whose decimal mark is '.' or ',', the other of which
// may group thousands. It refuses what may be a code that a number would spoil:
// 007, +4930123, 12E3 and more than mostDigits digits.
func parseNumber(cell string, decimal byte) (number, bool) {
	if cell[0] > '9' && cell[0] < utf8.RuneSelf {
		return number{}, false // the quick way out for words
	}
	unsigned, negative := strings.CutPrefix(cell, "-")
	if !negative {
		unsigned, negative = strings.CutPrefix(cell, "−")
	}
	whole, rest := leadingDigits(unsigned)
	if len(whole) > 1 && whole[0] == '0' {
		return number{}, false
	}
	if whole != "" && whole != "0" && len(whole) <= 3 {
		for thousands := '.' + ',' - decimal; len(rest) > 3 && rest[0] == thousands && len(whole) <= mostDigits; {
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
	}
	if whole == "" && fraction == "" || rest != "" && !isExponent(rest, fraction != "") {
		return number{}, false
	}
	value := decimalValue(whole, fraction, rest)
	if value >= math.Pow10(mostDigits) {
		return number{}, false
	}
	if negative {
		value = -value
	}
	if rest != "" {
		fraction = ""
	}
	return number{value, fraction}, true
}

// decimalValue is correctly rounded on either path: a short number is the
// quotient of two that float64 holds exactly.
func decimalValue(whole, fraction, exponent string) float64 {
	if exponent != "" || len(whole)+len(fraction) > mostDigits {
		value, _ := strconv.ParseFloat(whole+"."+fraction+exponent, 64) // +Inf if out of range
		return value
	}
	var n int64
	for _, digits := range [...]string{whole, fraction} {
		for i := range len(digits) {
			n = 10*n + int64(digits[i]-'0')
		}
	}
	return float64(n) / math.Pow10(len(fraction))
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
		isSign := (c == '+' || c == '-') && (i == 0 || cell[i-1]|0x20 == 'e')
		if c-'0' > 9 && c != '.' && c|0x20 != 'e' && !isSign {
			return false
		}
	}
	value, err := strconv.ParseFloat(cell, 64)
	return err == nil || math.IsInf(value, 0)
}
