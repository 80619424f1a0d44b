package reader

import (
	"fmt"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// fault is the first unusable score. Reading goes on, to count the rows like it.
type fault struct {
	value, person, item host.Value
	code                string
	count               int
}

func (f *fault) note(value, person, item host.Value) {
	if f.count == 0 {
		*f = fault{host.Own(value), person, item, strings.Clone(code(value)), 0}
	}
	if value == f.value || code(value) == f.code {
		f.count++
	}
}

func (f *fault) err(lowest int, wide bool) error {
	if f.count == 0 {
		return nil
	}
	reason := "is not a whole number"
	shown := strings.Trim(f.value.String(), "'")
	remedy := fmt.Sprintf("if it means not given add 'missing=%s', and if it means skipped 'wrong=%[1]s'", strings.TrimSpace(shown))
	switch x, whole := Score(f.value); {
	case whole && x < float64(lowest):
		reason, remedy = fmt.Sprintf("is below the lowest score, %d", lowest), remedy+fmt.Sprintf("; if it is the lowest score add 'lowest=%g'", x)
	case whole:
		reason = fmt.Sprintf("is past the limit of %d score categories", response.MaxCategories)
	case f.value.Kind == response.Text:
		remedy += "; raw answers need 'key=TABLE'"
	default:
		remedy += "; multiply or round fractions in a query"
	}
	if wide {
		remedy += fmt.Sprintf("; if that column is not an item add 'ignore=%s', and leave out a row that is not a person with WHERE", f.item.Key())
	}
	return fmt.Errorf("score %s of person %s on item %s (%s) %s; %s", f.value, f.person, f.item, response.RowsLike(f.count), reason, remedy)
}
