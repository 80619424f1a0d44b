package model

import (
	"fmt"
	"math"
	"strconv"
)

// Number is a figure that may be undefined: NaN in Go, null in JSON and SQL.
type Number float64

// Unknown is the undefined Number.
var Unknown = Number(math.NaN())

// Known reports whether the number is finite.
func (n Number) Known() bool { return n-n == 0 }

// String writes the number for a message.
func (n Number) String() string {
	if math.IsNaN(float64(n)) {
		return "NULL"
	}
	return strconv.FormatFloat(float64(n), 'g', -1, 64)
}

// MarshalJSON writes the shortest text that reads back as the same number.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(make([]byte, 0, 24), float64(n), 'g', -1, 64), nil
}

// UnmarshalJSON reads a number or null.
func (n *Number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*n = Unknown
		return nil
	}
	x, err := strconv.ParseFloat(string(text), 64)
	*n = Number(x)
	if err != nil {
		return fmt.Errorf("%.40s is not a number", text)
	}
	return nil
}
