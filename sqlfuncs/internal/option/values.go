package option

import (
	"cmp"
	"fmt"
	"slices"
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
		case v.has(key):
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
		if v.has(spec.Key) && !v.applies(spec) {
			return v, fmt.Errorf("the option %s= applies only with %s; add that, or leave it out", spec.Key, spec.Needs)
		}
	}
	return v, nil
}

// applies reports whether an option's condition holds.
func (v Values) applies(spec Spec) bool {
	key, values, conditional := strings.Cut(spec.Needs, "=")
	switch {
	case !conditional:
		return true
	case values == "":
		return v.has(key)
	}
	return slices.Contains(strings.Split(values, "|"), v.text(key))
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

// has reports whether the caller gave an option.
func (v Values) has(key string) bool { return v.given[key] != "" }

// text returns an option's value or default. It is empty if there is neither,
// or if the function has no such option.
func (v Values) text(key string) string {
	if i := find(v.specs, key); i >= 0 {
		return cmp.Or(v.given[key], v.specs[i].Default)
	}
	return ""
}

// Refuse fails if the caller gave one of the keys, which do not apply for that reason.
func (v Values) Refuse(reason string, keys ...string) error {
	for _, key := range keys {
		if v.has(key) {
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
	// An option can hold a whole model, of which this much tells which it was.
	const longest = 200
	record := map[string]string{}
	for _, spec := range v.specs {
		value := v.text(spec.Key)
		isResource := spec.Key == Threads.Key || spec.Key == MaxMemory.Key
		if value == "" || isResource || !v.applies(spec) {
			continue
		}
		if len(value) > longest {
			value = strings.ToValidUTF8(value[:longest], "") + "…"
		}
		record[spec.Key] = value
	}
	return record
}
