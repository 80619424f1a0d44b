package words

import (
	"math"
	"strconv"
	"strings"
)

// Dash stands for a figure that is undefined.
const Dash = "–"

// Number writes a figure with a proper minus sign.
func Number(x float64, decimals int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Dash
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	if x < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}

// Signed is [Number] with a plus sign before a positive figure.
func Signed(x float64, decimals int) string {
	text := Number(x, decimals)
	if x > 0 && strings.ContainsAny(text, "123456789") {
		return "+" + text
	}
	return text
}

// Percent writes a share as a whole percentage.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return Dash
	}
	return Number(100*share, 0) + "%"
}

// Chance is [Percent] for a probability, which rounding must not turn into a certainty.
func Chance(p float64) string { return Percent(max(0.01, min(0.99, p))) }

// Count writes a whole number, with commas between the thousands.
func Count(n int) string {
	if n < 0 {
		return "−" + Count(-n)
	}
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Decimals returns how many digits after the point tell multiples of a step apart.
func Decimals(step float64) int { return max(0, int(math.Ceil(-math.Log10(step)-1e-9))) }
