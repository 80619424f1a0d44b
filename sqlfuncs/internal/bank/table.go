package bank

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

func has(s *source.Source, names ...string) bool { return s.Columns.Find(names...) != nil }

func hasPersons(s *source.Source) bool { return s.Columns.Usual(source.Persons) != nil }

// hasParameters reports whether a table has a column without which no table of items is a model.
func hasParameters(s *source.Source) bool {
	return has(s, "b", "steps", "answers", "slip") || has(s, "pattern") && has(s, "p")
}

// typedIn reads a table of item parameters, whose columns tell its family.
func typedIn(s *source.Source) (model.Model, error) {
	switch {
	case hasPersons(s) && !hasParameters(s):
		return nil, fmt.Errorf("%s has persons, as responses do, where a model belongs; "+
			"give a fit to it, such as irt_fit(…), or a name in psyql_models; responses come before the model", s.Name)
	case has(s, "pattern") && has(s, "p") || has(s, "slip"):
		return orNil(diagnosisTable(s))
	case has(s, "attributes") && has(s, "b"):
		return nil, fmt.Errorf("%s has attributes and b, as the rows of kt_fit have, but a table cannot hold how "+
			"skills are learnt; store the fit's JSON instead, or leave attributes out to use the items in IRT", s.Name)
	case has(s, "attributes"):
		return nil, fmt.Errorf("%s has attributes, but neither guess and slip nor pattern and p; "+
			"rename its columns, which are %s", s.Name, s.Columns)
	}
	return orNil(irtTable(s))
}

// record is one row of a table about items. Its first failure is kept in err.
type record struct {
	// places finds a column in values by its name.
	places map[string]int
	values []host.Value
	err    error
}

// eachRecord reads the item column and the named ones that the table has. It skips empty rows.
func eachRecord(s *source.Source, required, optional []string, visit func(r *record)) error {
	item, err := s.Usual(source.Items)
	if err != nil {
		return err
	}
	r := &record{places: map[string]int{}}
	columns := []int{item}
	for _, name := range slices.Concat(required, optional) {
		if has(s, name) || slices.Contains(required, name) {
			column, err := s.One(name)
			if err != nil {
				return err
			}
			r.places[name] = len(columns)
			columns = append(columns, column)
		}
	}
	rows := 0
	return s.Each(columns, func(row []host.Value) error {
		rows++
		if source.Empty(row) {
			return nil
		}
		if host.Blank(row[0]) {
			return fmt.Errorf("row %d has no item; fill it in, or leave the row out with WHERE", rows)
		}
		r.values = row
		visit(r)
		if err := cmp.Or(r.err, row[0].Storable()); err != nil {
			return fmt.Errorf("item %s: %w", row[0], err)
		}
		return nil
	})
}

func (r *record) id() response.ID { return r.values[0] }

func (r *record) has(name string) bool { return r.places[name] > 0 }

// value returns NULL for an absent column, and for the text that other programs write for one.
func (r *record) value(name string) host.Value {
	place := r.places[name]
	if place == 0 || host.Blank(r.values[place]) || strings.TrimSpace(r.values[place].Text) == "NA" {
		return host.Null
	}
	return r.values[place]
}

func (r *record) fail(format string, arguments ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, arguments...))
}

// number returns a parameter, which is unknown if blank. If the column is absent, it is the fallback.
func (r *record) number(name string, fallback model.Number) model.Number {
	if !r.has(name) {
		return fallback
	}
	v := r.value(name)
	x := asNumber(v)
	if !x.Known() && v != host.Null {
		r.fail("%s is %s, which is not a number; write it as in -0.25", name, v)
	}
	return x
}

// aside returns a figure that has no say in any result, so that a bad one is just unknown.
func (r *record) aside(name string) model.Number { return asNumber(r.value(name)) }

func asNumber(v host.Value) model.Number {
	if x, ok := host.Number(v); ok {
		return model.Number(x)
	}
	return model.Unknown
}

func (r *record) count(name string) *int {
	const largestExact = 1e15
	if n := r.aside(name); 0 <= n && n < largestExact {
		return new(int(n + 0.5))
	}
	return nil
}

func (r *record) word(name string) string {
	return strings.ToLower(strings.TrimSpace(r.value(name).Key()))
}

// flags keeps the flags that psyql knows, since another program's column may hold
// anything. An item is also retired if a column retired or status says so.
func (r *record) flags() response.Flags {
	flags, _ := response.ParseFlags(r.word("flags"))
	retired, valid := isTicked(r.value("retired"))
	if !valid {
		r.fail("retired is %s; give 1 or 0", r.value("retired"))
	}
	return flags | response.Retired.If(retired || r.word("status") == "retired")
}

// list reads a JSON array, which is nil if the cell is blank.
func list[T any](r *record, name, example string) (elements []T) {
	if v := r.value(name); v != host.Null && json.Unmarshal([]byte(v.Key()), &elements) != nil {
		r.fail("%s is %s; write a JSON array such as %s", name, v, example)
	}
	return elements
}
