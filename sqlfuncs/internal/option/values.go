package option

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Values is the checked options of one call.
type Values struct {
	specs []Spec
	given map[string]string
}

func find(specs []Spec, key string) int {
	return slices.IndexFunc(specs, func(s Spec) bool { return s.Key == key })
}

// Parse checks arguments against the options that a function has.
func Parse(specs []Spec, arguments []string) (Values, error) {
	v := Values{specs, make(map[string]string, len(arguments))}
	for _, argument := range arguments {
		key, value, found := strings.Cut(argument, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.TrimSpace(value)
		i := find(specs, key)
		shown := host.Text(argument)
		switch {
		case !found:
			return v, fmt.Errorf("the argument %s is not of the form 'key=value'; %s", shown, list(specs))
		case i < 0:
			return v, fmt.Errorf("unknown option %s; %s", shown, list(specs))
		case v.Has(key):
			return v, fmt.Errorf("the option %s= is given twice; keep one (%s)", key, list(specs))
		case value == "":
			return v, fmt.Errorf("the option %s has no value; give %s=%s", shown, key, specs[i].Shape)
		case specs[i].Check != nil:
			var err error
			value, err = specs[i].Check(value)
			if err != nil {
				return v, fmt.Errorf("bad option %s: %w", shown, err)
			}
		}
		v.given[key] = value
	}
	for _, spec := range specs {
		if v.Has(spec.Key) && !v.applies(spec) {
			return v, fmt.Errorf("the option %s= applies only with %s; add that, or leave it out", spec.Key, spec.Needs)
		}
	}
	return v, nil
}

func (v Values) applies(spec Spec) bool {
	key, values, conditional := strings.Cut(spec.Needs, "=")
	return !conditional || values == "" && v.Has(key) || values != "" && slices.Contains(strings.Split(values, "|"),
		v.Text(key))
}

func list(specs []Spec) string {
	if len(specs) == 0 {
		return "this function has no options"
	}
	keys := make([]string, len(specs))
	for i, spec := range specs {
		keys[i] = spec.Key + "="
	}
	return "the options, each an argument of its own, are " + strings.Join(keys, ", ")
}

// Declares reports whether the function has an option.
func (v Values) Declares(key string) bool { return find(v.specs, key) >= 0 }

// Has reports whether the caller gave an option.
func (v Values) Has(key string) bool { return v.given[key] != "" }

// Text returns an option's value or default. It is empty if there is neither,
// or if the function has no such option.
func (v Values) Text(key string) string {
	if i := find(v.specs, key); i >= 0 {
		return cmp.Or(v.given[key], v.specs[i].Default)
	}
	return ""
}

// Int returns a [Whole] option, or 0.
func (v Values) Int(key string) int {
	n, _ := strconv.Atoi(v.Text(key))
	return n
}

// Float returns a [Number] option, or 0.
func (v Values) Float(key string) float64 {
	x, _ := strconv.ParseFloat(v.Text(key), 64)
	return x
}

// List returns the parts of a comma-separated option.
func (v Values) List(key string) []string { return splitList(v.Text(key)) }

// Or returns the options with a value for a key that the caller did not give.
func (v Values) Or(key, value string) Values {
	if !v.Has(key) {
		v.given = maps.Clone(v.given)
		v.given[key] = value
	}
	return v
}

// Refuse fails if the caller gave one of the keys, which do not apply for that reason.
func (v Values) Refuse(reason string, keys ...string) error {
	for _, key := range keys {
		if v.Has(key) {
			others := slices.DeleteFunc(slices.Clone(v.specs), func(s Spec) bool {
				return slices.Contains(keys, s.Key)
			})
			return fmt.Errorf("the option %s= does not apply %s; %s", key, reason, list(others))
		}
	}
	return nil
}

// Record returns every option that had a say in a result, with long values cut short.
func (v Values) Record() map[string]string {
	const longest = 200
	record := map[string]string{}
	for _, spec := range v.specs {
		if value := v.Text(spec.Key); value != "" && v.applies(spec) && spec.Key != Threads.Key &&
			spec.Key != MaxMemory.Key {
			if len(value) > longest {
				value = strings.ToValidUTF8(value[:longest], "") + "…"
			}
			record[spec.Key] = value
		}
	}
	return record
}
