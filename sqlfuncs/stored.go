package sqlfuncs

import (
	"errors"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/storage"
)

func psyqlInit() *function.Function {
	return &function.Function{
		Name:    "psyql_init",
		Help:    "Creates the table psyql_models and its views, or brings them up to date.",
		Example: "SELECT psyql_init()",
		Arguments: []function.Argument{
			{Name: "schema", Help: "The attached database to create them in; main if left out.", Optional: true},
		},
		Scalar: initStorage,
	}
}

func initStorage(c *function.Call) (host.Value, error) {
	if c.Conn.Depth() > 1 {
		return host.Null, errors.New("it writes, and a source must be read-only; call it in a statement of its own")
	}
	schema := "main"
	if len(c.Arguments) > 0 {
		schema = c.Arguments[0]
	}
	if err := storage.Init(c.Conn, schema, views()); err != nil {
		return host.Null, err
	}
	return host.Text("ok"), nil
}
