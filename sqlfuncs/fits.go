package sqlfuncs

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// What every fit has in common.

var (
	seedOption = option.Whole("seed", "1", "The seed of the random numbers; the same input and seed give the same output.", 0, math.MaxInt64)
	seOption   = option.Choice("se", "Whether to work out standard errors. In FROM they cost nothing unless the query reads them.", "on", "off")

	controlOptions = []option.Spec{
		option.Number("tol", "0.001", "Stop when every well-determined parameter is this near the optimum.", 1e-10, 1),
		option.Whole("max_iter", "5000", "The most E steps; a fit that needs more is flagged not_converged.", 1, 1e9),
	}
)

func fitOptions(own ...option.Spec) []option.Spec {
	return readingOptions(slices.Concat(own, controlOptions, []option.Spec{
		seOption,
		option.Choice("prior", "Which items get a weak prior: those that the data cannot determine, none, or all.", model.Auto, model.None, model.Weak),
		option.Text("start", "MODEL", "Starting values."),
		option.Whole("starts", "", "The number of seeded starts; by default one, and more for a diagnosis model on small data.", 1, 1000),
		seedOption,
	})...)
}

func control(c *function.Call) model.Control {
	return model.Control{Tolerance: c.Options.Float("tol"), MaxIterations: c.Options.Int("max_iter")}
}

func seed(c *function.Call) uint64 { return uint64(c.Options.Int("seed")) }

func skipErrors(c *function.Call) bool {
	return c.Options.Text("se") == "off" || !c.Reads("se", "se_a", "se_b", "se_c", "se_steps", "se_guess", "se_slip")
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
func modelFunction[M, R any](f function.Function, run func(*function.Call) (M, error), rows func(M) (function.Rows[R], error), fields ...function.Field[R]) *function.Function {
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
