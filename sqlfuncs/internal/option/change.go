package option

import (
	"fmt"
	"maps"
)

// Typed returns the option's value as the caller gave it, or the empty text.
func (s Spec) Typed(v Values) string { return v.given[s.Key] }

// Set returns the options with another value for this one. The empty text takes it out.
func (s Spec) Set(v Values, value string) (Values, error) {
	if value != "" && s.Check != nil {
		checked, err := s.Check(value)
		if err != nil {
			return v, fmt.Errorf("bad option '%s=%s': %w", s.Key, value, err)
		}
		value = checked
	}
	given := map[string]string{}
	maps.Copy(given, v.given)
	given[s.Key] = value
	v.given = given
	return v, nil
}
