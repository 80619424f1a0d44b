package sqlfuncs

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The options that fits of every family share.
var (
	seedHandle = option.NewWhole("seed", "1",
		"The seed of the random numbers; the same input and seed give the same output.", 0, math.MaxInt64)
	errorsHandle = option.NewSwitch("se", true,
		"Whether to work out standard errors. In FROM they cost nothing unless the query reads them.")
	toleranceHandle = option.NewNumber("tol", "0.001",
		"Stop when every well-determined parameter is this near the optimum.", 1e-10, 1)
	maxIterationsHandle = option.NewWhole("max_iter", "5000",
		"The most E steps; a fit that needs more is flagged not_converged.", 1, 1e9)
	priorHandle = option.NewChoice("prior",
		"Which items get a prior: as far as their data need one, none (plain maximum likelihood), or all.",
		model.Auto, model.None, model.Weak)
	startHandle  = option.NewText("start", "MODEL", "Starting values.")
	startsHandle = option.NewWhole("starts", "",
		"The number of seeded starts; by default one, and more for a diagnosis model on small data.", 1, 1000)
)

// standardErrors is what the columns of standard errors need.
var standardErrors = function.NewNeed("standard errors")

// fitOptions are a fit's own options, then those that fits share, then those of every reader of responses.
func fitOptions(own ...option.Spec) []option.Spec {
	return readingOptions(append(own, toleranceHandle.Spec, maxIterationsHandle.Spec, errorsHandle.Spec,
		priorHandle.Spec, startHandle.Spec, startsHandle.Spec, seedHandle.Spec)...)
}

func control(c *function.Call) model.Control {
	return model.Control{Tolerance: toleranceHandle.Get(c.Options), MaxIterations: maxIterationsHandle.Get(c.Options)}
}

func seed(c *function.Call) uint64 { return uint64(seedHandle.Get(c.Options)) }

func skipErrors(c *function.Call) bool {
	return !errorsHandle.Get(c.Options) || !c.Needs(standardErrors)
}
