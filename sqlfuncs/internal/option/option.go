// Package option declares and checks the 'key=value' arguments of the SQL functions.
package option

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Spec declares an option.
type Spec struct {
	Key string
	// Shape shows what the value looks like, such as COLUMN or on|off.
	Shape   string
	Default string
	Help    string
	// Needs, unless empty, is the 'key=value|value' without which this option means nothing.
	Needs string
	// Check returns the value in its normal form. Nil takes any text.
	Check func(value string) (string, error)
}

// With returns the option under a condition: see Needs.
func (s Spec) With(needs string) Spec {
	s.Needs = needs
	return s
}

// Text declares an option that takes any text, such as a column's name.
func Text(key, shape, help string) Spec { return Spec{Key: key, Shape: shape, Help: help} }

// Choice declares an option with fixed values. The first is the default.
func Choice[T ~string](key, help string, values ...T) Spec {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return Spec{Key: key, Shape: strings.Join(names, "|"), Default: names[0], Help: help, Check: func(
		value string,
	) (string, error) {
		value = strings.ToLower(value)
		if !slices.Contains(names, value) {
			return "", fmt.Errorf("give one of %s", strings.Join(names, ", "))
		}
		return value, nil
	}}
}

// Optional returns the option with no default.
func (s Spec) Optional() Spec {
	s.Default = ""
	return s
}

// Whole declares an option that takes a whole number from low to high.
func Whole(key, fallback, help string, low, high int64) Spec {
	return Spec{Key: key, Shape: "N", Default: fallback, Help: help, Check: func(value string) (string, error) {
		n, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, 64)
		if err != nil || n < low || n > high {
			return "", fmt.Errorf("give a whole number from %d to %d", low, high)
		}
		return strconv.FormatInt(n, 10), nil
	}}
}

// Number declares an option that takes a number from low to high.
func Number(key, fallback, help string, low, high float64) Spec {
	return Spec{Key: key, Shape: "X", Default: fallback, Help: help, Check: func(value string) (string, error) {
		if x, ok := host.Number(host.Text(value)); !ok || x < low || x > high {
			return "", fmt.Errorf("give a number from %g to %g", low, high)
		}
		return value, nil
	}}
}

// Meaning returns the help with the default and the condition, if there are any.
func (s Spec) Meaning() string {
	meaning := s.Help
	if s.Default != "" {
		meaning += " Default " + s.Default + "."
	}
	if s.Needs != "" {
		meaning += " Only with " + s.Needs + "."
	}
	return meaning
}
