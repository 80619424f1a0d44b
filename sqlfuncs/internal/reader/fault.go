package reader

import (
	"fmt"
	"slices"
	"strings"
)

// fault is an error in the responses, with its likeliest remedy. The options
// that its message quotes are exactly those to paste into the call.
type fault struct {
	problem string
	// The settings mend it, if the assumptions hold.
	assumptions []string
	settings    []setting
	// advice is what to do otherwise, or where no option helps.
	advice string
	cause  error
	// revise, unless it is nil, finds a better remedy from a sample of the rows.
	revise func(sample *heldRows)
}

// setting is an option with a value.
type setting struct{ key, value string }

func faultf(format string, arguments ...any) *fault {
	return &fault{problem: fmt.Sprintf(format, arguments...)}
}

// mend adds settings to the remedy. One for the same option as an earlier one replaces it.
func (f *fault) mend(assumption string, settings ...setting) *fault {
	if assumption != "" && !slices.Contains(f.assumptions, assumption) {
		f.assumptions = append(f.assumptions, assumption)
	}
	for _, s := range settings {
		if i := slices.IndexFunc(f.settings, func(other setting) bool { return other.key == s.key }); i >= 0 {
			f.settings[i] = s
		} else {
			f.settings = append(f.settings, s)
		}
	}
	return f
}

func (f *fault) advise(advice string) *fault {
	f.advice = advice
	return f
}

func (f *fault) because(cause error) *fault {
	f.cause = cause
	return f
}

func (f *fault) Unwrap() error { return f.cause }

func (f *fault) Error() string {
	parts := []string{f.problem}
	if f.settings != nil {
		quoted := make([]string, len(f.settings))
		for i, s := range f.settings {
			quoted[i] = "'" + strings.ReplaceAll(s.key+"="+s.value, "'", "''") + "'"
		}
		remedy := "add " + strings.Join(quoted, ", ")
		if f.assumptions != nil {
			remedy = "if " + listed(f.assumptions) + ", " + remedy
		}
		parts = append(parts, remedy)
	}
	if f.advice != "" {
		parts = append(parts, f.advice)
	}
	return strings.Join(parts, "; ")
}

// listed joins phrases as in "a, b and c".
func listed(phrases []string) string {
	last := len(phrases) - 1
	if last == 0 {
		return phrases[0]
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}

// extended returns the setting that adds to the list which an option already has.
func extended(key string, list []string, more ...string) setting {
	return setting{key, strings.Join(slices.Concat(list, more), ",")}
}
