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

// number is a cell cut into the parts of a quantity. The first pass over a
// file seldom needs its value.
type number struct {
	negative                   bool
	digits, fraction, exponent string
}

// value is correctly rounded on either path: a short number is the quotient of
// two that float64 holds exactly.
func (n *number) value() float64 {
	var size float64
	if n.exponent != "" || len(n.digits)+len(n.fraction) > mostDigits {
		size, _ = strconv.ParseFloat(n.digits+"."+n.fraction+n.exponent, 64) // +Inf if out of range
	} else {
		var mantissa int64
		for _, part := range [...]string{n.digits, n.fraction} {
			for i := range len(part) {
				mantissa = 10*mantissa + int64(part[i]-'0')
			}
		}
		size = float64(mantissa) / math.Pow10(len(n.fraction))
	}
	if n.negative {
		return -size
	}
	return size
}

func (n *number) whole() bool {
	if n.exponent == "" {
		return strings.TrimRight(n.fraction, "0") == ""
	}
	value := n.value()
	return value == math.Trunc(value)
}

// parsePlainInteger is the fast path, which takes most cells.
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

// parse reads a filled cell whose decimal mark is '.' or ',', the other of which
// may group thousands. It refuses what may be a code that a number would spoil:
// 007, +4930123, 12E3 and more than mostDigits digits.
func (n *number) parse(cell string, decimal byte) bool {
	if cell[0] > '9' && cell[0] < utf8.RuneSelf {
		return false // the quick way out for words
	}
	unsigned, negative := strings.CutPrefix(cell, "-")
	if !negative {
		unsigned, negative = strings.CutPrefix(cell, "−")
	}
	whole, rest := leadingDigits(unsigned)
	if len(whole) > 1 && whole[0] == '0' {
		return false
	}
	if whole != "" && whole != "0" && len(whole) <= 3 {
		thousands := byte(',')
		if decimal == ',' {
			thousands = '.'
		}
		for len(rest) > 3 && rest[0] == thousands && len(whole) <= mostDigits {
			group, after := leadingDigits(rest[1:])
			if len(group) != 3 {
				return false
			}
			whole += group
			rest = after
		}
	}
	var fraction string
	if rest != "" && rest[0] == decimal {
		fraction, rest = leadingDigits(rest[1:])
		if fraction == "" {
			return false
		}
	}
	if whole == "" && fraction == "" || rest != "" && !isExponent(rest, fraction != "") {
		return false
	}
	n.negative = negative
	n.digits = whole
	n.fraction = fraction
	n.exponent = rest
	return len(whole) <= mostDigits && (rest == "" || math.Abs(n.value()) < math.Pow10(mostDigits))
}

func leadingDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// isExponent accepts one without a sign only after a fraction: 1.5e3, 1e-05.
func isExponent(text string, afterFraction bool) bool {
	if len(text) < 2 || !isE(text[0]) {
		return false
	}
	signed := text[1] == '+' || text[1] == '-'
	if signed {
		text = text[1:]
	}
	digits, rest := leadingDigits(text[1:])
	return digits != "" && rest == "" && (signed || afterFraction)
}
