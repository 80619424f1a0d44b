package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// What every fit has in common.

var (
	seedOption     = seedHandle.Spec
	seOption       = errorsHandle.Spec
	controlOptions = []option.Spec{toleranceHandle.Spec, maxIterationsHandle.Spec}
)

func fitOptions(own ...option.Spec) []option.Spec {
	shared := []option.Spec{seOption, priorHandle.Spec, startHandle.Spec, startsHandle.Spec, seedOption}
	return readingOptions(slices.Concat(own, controlOptions, shared)...)
}

func control(c *function.Call) model.Control {
	return model.Control{Tolerance: toleranceHandle.Get(c.Options), MaxIterations: maxIterationsHandle.Get(c.Options)}
}

func seed(c *function.Call) uint64 { return uint64(seedHandle.Get(c.Options)) }

func skipErrors(c *function.Call) bool {
	read := c.Needs(standardErrors) || c.Reads("se", "se_a", "se_b", "se_c", "se_steps", "se_guess", "se_slip")
	return !errorsHandle.Get(c.Options) || !read
}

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
		return function.Compute(c, func() (host.Value, error) { return host.JSON(m) })
	}
	return &f
}
