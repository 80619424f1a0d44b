package option

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Handle is an option whose value has the type T. A function declares the
// handle's Spec, and reads the value through the handle.
type Handle[T any] struct {
	Spec
	// convert takes a value that Check has passed, or the empty text for none.
	convert func(value string) T
}

// NewText declares an option that takes any text, such as a column's name.
func NewText(key, shape, help string) Handle[string] {
	return Handle[string]{Spec{Key: key, Shape: shape, Help: help}, func(value string) string { return value }}
}

// NewList declares an option that takes texts separated by commas.
func NewList(key, shape, help string) Handle[[]string] {
	return Handle[[]string]{Spec{Key: key, Shape: shape, Help: help}, splitList}
}

// NewChoice declares an option with fixed values. The first is the default.
func NewChoice[T ~string](key, help string, values ...T) Handle[T] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	spec := Spec{Key: key, Shape: strings.Join(names, "|"), Default: names[0], Help: help}
	spec.Check = func(value string) (string, error) {
		value = strings.ToLower(value)
		if !slices.Contains(names, value) {
			return "", fmt.Errorf("give one of %s", strings.Join(names, ", "))
		}
		return value, nil
	}
	return Handle[T]{spec, func(value string) T { return T(value) }}
}

// NewSwitch declares an option that is on or off.
func NewSwitch(key string, fallback bool, help string) Handle[bool] {
	values := []string{"off", "on"}
	if fallback {
		slices.Reverse(values)
	}
	return Handle[bool]{NewChoice(key, help, values...).Spec, func(value string) bool { return value == "on" }}
}

// NewWhole declares an option that takes a whole number from low to high. With no value it reads as 0.
func NewWhole(key, fallback, help string, low, high int64) Handle[int] {
	spec := Spec{Key: key, Shape: "N", Default: fallback, Help: help}
	spec.Check = func(value string) (string, error) {
		n, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, 64)
		if err != nil || n < low || n > high {
			return "", fmt.Errorf("give a whole number from %d to %d", low, high)
		}
		return strconv.FormatInt(n, 10), nil
	}
	return Handle[int]{spec, toInt}
}

// NewNumber declares an option that takes a number from low to high. With no value it reads as 0.
func NewNumber(key, fallback, help string, low, high float64) Handle[float64] {
	spec := Spec{Key: key, Shape: "X", Default: fallback, Help: help}
	spec.Check = func(value string) (string, error) {
		if x, ok := host.Number(host.Text(value)); !ok || x < low || x > high {
			return "", fmt.Errorf("give a number from %g to %g", low, high)
		}
		return value, nil
	}
	return Handle[float64]{spec, func(value string) float64 {
		x, _ := strconv.ParseFloat(value, 64)
		return x
	}}
}

func toInt(value string) int {
	n, _ := strconv.Atoi(value)
	return n
}

// NewParsed declares an option with a syntax of its own. With no value it reads as the zero T.
func NewParsed[T any](key, shape, fallback, help string, parse func(string) (T, error)) Handle[T] {
	spec := Spec{Key: key, Shape: shape, Default: fallback, Help: help, Check: func(value string) (string, error) {
		_, err := parse(value)
		return value, err
	}}
	return Handle[T]{spec, func(value string) (parsed T) {
		if value != "" {
			parsed, _ = parse(value)
		}
		return parsed
	}}
}

func splitList(value string) (parts []string) {
	for part := range strings.SplitSeq(value, ",") {
		if trimmed := strings.TrimSpace(part); trimmed != "" {
			parts = append(parts, trimmed)
		}
	}
	return parts
}

// Optional returns the option with no default.
func (h Handle[T]) Optional() Handle[T] {
	h.Default = ""
	return h
}

// Explained returns the option with the help that suits one function.
func (h Handle[T]) Explained(help string) Handle[T] {
	h.Help = help
	return h
}

// Condition is a state of one option, without which another means nothing.
type Condition string

// Is returns the condition that the option has one of the values, or with none that it is given.
func (h Handle[T]) Is(values ...T) Condition {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return Condition(h.Key + "=" + strings.Join(texts, "|"))
}

// OnlyWith returns the option under a condition.
func (h Handle[T]) OnlyWith(condition Condition) Handle[T] {
	h.Needs = string(condition)
	return h
}

// Get returns the option's value or default. Reading an option that the
// function does not declare is a fault in psyql, and panics.
func (h Handle[T]) Get(v Values) T {
	if !v.Declares(h.Key) {
		panic("the option " + h.Key + "= is read but not declared")
	}
	return h.convert(v.text(h.Key))
}

// Given reports whether the caller gave the option, which they cannot where the function lacks it.
func (h Handle[T]) Given(v Values) bool { return v.has(h.Key) }

// Or returns the options with a value for this one, unless the caller gave it.
func (h Handle[T]) Or(v Values, value string) Values {
	if !h.Given(v) {
		v.given = maps.Clone(v.given)
		v.given[h.Key] = value
	}
	return v
}
