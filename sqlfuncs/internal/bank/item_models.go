package bank

import (
	"fmt"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// ItemModels reads a table of (item, model), and shows each row that names a model to visit.
func ItemModels(conn host.Conn, argument string, visit func(item response.ID, model string) error) error {
	s, err := source.Open(conn, argument)
	if err != nil {
		return err
	}
	rows := 0
	err = eachRecord(s, []string{"model"}, nil, func(r *record) {
		if name := r.word("model"); name != "" {
			rows++
			r.err = visit(r.id(), name)
		}
	})
	if err == nil && rows == 0 {
		return fmt.Errorf("%s names no item's model; give it a row of (item, model) for each item", s.Name)
	}
	return err
}
