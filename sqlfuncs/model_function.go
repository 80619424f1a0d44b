package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// recorded notes the call's options in a model that it has made.
func recorded[M model.Model](c *function.Call, m M, err error) (M, error) {
	if err == nil {
		m.Head().Options = c.Options.Record()
	}
	return m, err
}

// modelFunction completes the declaration of a function that makes a model:
// its rows in FROM, and its JSON as a value.
func modelFunction[M, R any](
	f function.Function, run func(*function.Call) (M, error), rows func(M) (function.Rows[R], error),
	fields ...function.Field[R],
) *function.Function {
	f.Table = function.NewTable(func(c *function.Call) (function.Rows[R], error) {
		m, err := run(c)
		if err != nil {
			return function.Rows[R]{}, err
		}
		return rows(m)
	}, fields...)
	f.Scalar = func(c *function.Call) (host.Value, error) {
		m, err := run(c)
		if err != nil {
			return host.Null, err
		}
		return function.Compute(c, func() (host.Value, error) { return modelJSON(c.Job, m) })
	}
	return &f
}

// modelJSON writes a model, on the job's threads if its family can.
func modelJSON(job *work.Job, m any) (host.Value, error) {
	if large, ok := m.(interface {
		JSON(*work.Job) (string, error)
	}); ok {
		text, err := large.JSON(job)
		return host.Text(text), err
	}
	return host.JSON(m)
}
