package bank

import (
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Rules reads a table of (item, model) for a diagnosis fit. An item with a blank model keeps the fit's own.
func Rules(conn host.Conn, argument string) (rules []cdm.ItemKind, _ error) {
	s, err := source.Open(conn, argument)
	if err != nil {
		return nil, err
	}
	given := map[string]cdm.Kind{}
	err = eachRecord(s, []string{"model"}, nil, func(r *record) {
		kind := cdm.Kind(r.word("model"))
		switch earlier, seen := given[r.id().Key()]; {
		case seen && earlier != kind:
			r.fail("it has the models '%s' and '%s'; keep one", earlier, kind)
		case !seen && kind != "":
			rules = append(rules, cdm.ItemKind{Item: r.id(), Kind: kind})
		}
		given[r.id().Key()] = kind
	})
	return rules, err
}
