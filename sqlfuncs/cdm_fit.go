package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// The options of the diagnosis fits.
var (
	gateHandle = option.NewChoice("model", "Whether an item needs all of its attributes, or any one.", cdm.DINA,
		cdm.DINO)
	ruleHandle = option.NewChoice("model", "The item model; auto takes the simplest that each item's answers allow.",
		slices.Concat(cdm.Kinds, []cdm.Kind{cdm.Simplest})...)
	rulesHandle = option.NewText("models", "TABLE", "Rows of (item, model) for the items that differ from model=.")
	linkHandle  = option.NewChoice("link", "The scale of delta for G-DINA items.", cdm.Links...).
			OnlyWith(ruleHandle.Is(cdm.GDINA, cdm.Simplest))

	monotoneHandle = option.NewChoice("monotone",
		"Whether mastering one more attribute may never lower the chance of success; auto is on unless prior=none.",
		cdm.MonotoneAuto, cdm.MonotoneOn, cdm.MonotoneOff)
	fitClassesHandle = option.NewChoice("classes",
		"The population: free proportions shrunk towards higher_order (with prior=none, not shrunk), "+
			"a free proportion for each profile, all equal, independent attributes, "+
			"free within sets of attributes that share items, or attributes that rise with one ability.",
		cdm.AutoClasses, cdm.Estimated, cdm.Uniform, cdm.Independent, cdm.Blocks, cdm.HigherOrder)
	fitRouteHandle = option.NewChoice("route",
		"Whether to list every profile or to use belief propagation; auto lists up to 12 attributes.",
		cdm.AutoRoute, cdm.Exact, cdm.Propagation)
	hierarchyHandle      = option.NewText("hierarchy", "TABLE", "Prerequisites, as rows of (attribute, requires).")
	diagnosisGroupHandle = option.NewText("group", "COLUMN", "The person's group; each gets its own population.")
)

func diagnosisOptions(own ...option.Spec) []option.Spec {
	return fitOptions(append(own,
		monotoneHandle.Spec, fitClassesHandle.Spec, fitRouteHandle.Spec, hierarchyHandle.Spec,
		diagnosisGroupHandle.Spec,
	)...)
}

func dinaFit() *function.Function {
	return modelFunction(function.Function{
		Name:      "dina_fit",
		Help:      "Fits the DINA or DINO model: a guess and a slip for each item.",
		Example:   "SELECT item, attributes, guess, slip FROM dina_fit('ecpe', 'ecpe_q') LIMIT 3",
		Arguments: []function.Argument{responsesArgument, qmatrixArgument},
		Options:   diagnosisOptions(gateHandle.Spec),
	}, fitDINA, dinaRows, dinaColumns()...)
}

func gdinaFit() *function.Function {
	return modelFunction(function.Function{
		Name: "gdina_fit",
		Help: "Fits the G-DINA model or a reduced form: a chance of success for each pattern of an item's " +
			"attributes. " +
			"An item scored 0, 1, 2, … has those for each step.",
		Example: "SELECT item, attributes, pattern, round(p, 2) AS p, round(se, 2) AS se " +
			"FROM gdina_fit('ecpe', 'ecpe_q') WHERE item = 'E3'",
		Arguments: []function.Argument{responsesArgument, qmatrixArgument},
		Options:   diagnosisOptions(ruleHandle.Spec, rulesHandle.Spec, linkHandle.Spec),
	}, fitGDINA, allPatternRows, steppedPatternColumns()...)
}

func fitDINA(c *function.Call) (*cdm.Model, error) {
	return fitDiagnosis(c, cdm.FitOptions{Model: gateHandle.Get(c.Options), OnlyRightOrWrong: true})
}

func fitGDINA(c *function.Call) (*cdm.Model, error) {
	options := cdm.FitOptions{Model: ruleHandle.Get(c.Options), Link: linkHandle.Get(c.Options)}
	if rulesHandle.Given(c.Options) {
		err := bank.ItemModels(c.Conn, rulesHandle.Get(c.Options), func(item response.ID, kind string) error {
			options.Models = append(options.Models, cdm.ItemKind{Item: item, Kind: cdm.Kind(kind)})
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("models=: %w", err)
		}
	}
	return fitDiagnosis(c, options)
}

// fitDiagnosis adds to the options those that both fits have, and fits.
func fitDiagnosis(c *function.Call, options cdm.FitOptions) (*cdm.Model, error) {
	options.Control = control(c)
	options.Monotone = monotoneHandle.Get(c.Options)
	options.Classes = fitClassesHandle.Get(c.Options)
	options.Route = fitRouteHandle.Get(c.Options)
	options.Prior = priorHandle.Get(c.Options)
	options.Starts = startsHandle.Get(c.Options)
	options.Seed = seed(c)
	options.SkipErrors = skipErrors(c)
	q, err := qmatrixOf(c, c.Arguments[1])
	if err != nil {
		return nil, err
	}
	if hierarchyHandle.Given(c.Options) {
		options.Hierarchy, err = bank.Hierarchy(c.Conn, hierarchyHandle.Get(c.Options))
		if err != nil {
			return nil, fmt.Errorf("hierarchy=: %w", err)
		}
	}
	options.Start, err = optionalModel[*cdm.Model](c, startHandle.Key)
	if err != nil {
		return nil, err
	}
	m, err := withResponses(c, func(r *reader.Responses) (*cdm.Model, error) {
		return cdm.Fit(c.Job, r.Data, q, options)
	})
	return recorded(c, m, err)
}
