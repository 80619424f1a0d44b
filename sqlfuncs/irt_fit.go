package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

func irtFit() *function.Function {
	models := option.Text("model", "2pl|rasch|1pl|3pl|grm|pcm|gpcm", "The item model, or a pair such as 3pl,gpcm for a mixed test; with anchor=, by default the anchor's.")
	models.Default, models.Check = "2pl", func(value string) (string, error) {
		chosen, err := irt.ParseModels(value)
		return chosen.String(), err
	}
	return modelFunction(function.Function{
		Name: "irt_fit", Help: "Fits an item response model by marginal maximum likelihood or MCMC.",
		Example:   "SELECT item, a, b, se_a, se_b FROM irt_fit('lsat')",
		Arguments: []function.Argument{responsesArgument},
		Options: fitOptions(
			models,
			option.Number("scale", "1", "The constant in the formula: 1, or 1.7 or 1.702 for the normal metric; with anchor=, by default the anchor's.", 0.01, 100),
			option.Choice("population", "The shape of the abilities' distribution.", "normal", "histogram"),
			option.Text("anchor", "MODEL", "Items that stay fixed and set the scale; the population's mean and SD are then estimated."),
			option.Text("group", "COLUMN", "The person's group; each gets its own population."),
			option.Text("reference", "VALUE", "The group whose mean and SD set the scale; by default the largest.").With("group="),
			option.Choice("method", "EM, or MCMC for the dichotomous models.", "em", "mcmc"),
			option.Whole("chains", "4", "The number of chains.", 1, 64).With("method=mcmc"),
			option.Whole("draws", "", "The draws kept from each chain; by default 2,000, doubled until the chains converge, as far as that is cheap.", 10, 1e7).With("method=mcmc"),
			option.Whole("warmup", "500", "The draws that tune each chain and are then dropped.", 0, 1e7).With("method=mcmc"),
		),
	}, fitIRT, irtRows, irtColumns()...)
}

func fitIRT(c *function.Call) (m *irt.Model, err error) {
	o := c.Options
	options := irt.FitOptions{
		Control: control(c), Prior: model.Prior(o.Text("prior")), Histogram: o.Text("population") == "histogram",
		Starts: o.Int("starts"), Seed: seed(c), SkipErrors: skipErrors(c),
	}
	if o.Has("model") {
		options.Models, _ = irt.ParseModels(o.Text("model"))
	}
	if o.Has("scale") {
		options.Scale = o.Float("scale")
	}
	if o.Has("reference") {
		options.Reference = host.Text(o.Text("reference"))
	}
	if o.Text("method") == "mcmc" {
		options.MCMC = &irt.Sampling{Chains: o.Int("chains"), Draws: o.Int("draws"), Warmup: o.Int("warmup")}
	}
	if options.Anchor, err = optionalModel[*irt.Model](c, "anchor"); err != nil {
		return nil, err
	}
	if options.Start, err = optionalModel[*irt.Model](c, "start"); err != nil {
		return nil, err
	}
	m, err = withResponses(c, func(r *reader.Responses) (*irt.Model, error) { return irt.Fit(c.Job, r.Data, options) })
	if err == nil { // these two may have come from the anchor
		c.Options = o.Or("model", m.Model).Or("scale", host.Real(m.Items[0].Scale).Key())
	}
	return recorded(c, m, err)
}

func irtBank() *function.Function {
	return modelFunction(function.Function{
		Name: "irt_bank", Help: "Gives any IRT model's rows as irt_fit would, or its JSON, which is how a typed-in table gets stored.",
		Example:   "SELECT item, model, a, b, d FROM irt_bank('SELECT ''q1'' AS item, 1.2 AS a, -0.5 AS b')",
		Arguments: []function.Argument{modelArgument}, Options: normalOptions,
	}, func(c *function.Call) (*irt.Model, error) {
		return withModel(c, func(m *irt.Model) (*irt.Model, error) { return m, nil })
	}, irtRows, irtColumns()...)
}

type irtRow struct {
	*irt.Item
	population *irt.Population
}

// moment is NULL where a mean and an SD would not describe the population, so
// that a table copy says why it cannot score, and does not score differently.
func (r irtRow) moment(x model.Number) model.Number {
	if r.population.IsNormal() {
		return x
	}
	return model.Unknown
}

func irtRows(m *irt.Model) (function.Rows[irtRow], error) {
	return function.Rows[irtRow]{Outer: len(m.Items), Inner: 1, At: func(i, _ int) irtRow { return irtRow{&m.Items[i], &m.Population} }}, nil
}

func irtColumns() []function.Field[irtRow] {
	return []function.Field[irtRow]{
		itemColumn(func(r irtRow) response.ID { return r.ID }),
		textColumn("model", "The item's model.", func(r irtRow) irt.Kind { return r.Kind }),
		function.NewField("n", function.Integer, "The number of answers.", func(r irtRow) host.Value { return host.Count(r.N) }),
		realColumn("mean", "The mean score.", func(r irtRow) model.Number { return r.Mean }),
		realColumn("a", "The slope, or discrimination.", func(r irtRow) model.Number { return r.A }),
		realColumn("b", "The difficulty; of a polytomous item, the mean of its steps.", func(r irtRow) model.Number { return r.B }),
		realColumn("c", "The chance of guessing rightly; NULL for a polytomous item.", func(r irtRow) model.Number { return r.C }),
		realColumn("d", "The intercept, −scale · a · b.", func(r irtRow) model.Number { return r.D }),
		arrayColumn("steps", "A polytomous item's thresholds on the scale of θ, as a JSON array.", func(r irtRow) []model.Number { return r.Steps }),
		realColumn("se_a", "The standard error of a; NULL where it is fixed.", func(r irtRow) model.Number { return r.SEA }),
		realColumn("se_b", "The standard error of b.", func(r irtRow) model.Number { return r.SEB }),
		realColumn("se_c", "The standard error of c.", func(r irtRow) model.Number { return r.SEC }),
		arrayColumn("se_steps", "The standard errors of the steps.", func(r irtRow) []model.Number { return r.SESteps }),
		realColumn("scale", "The constant in the formula.", func(r irtRow) float64 { return r.Scale }),
		realColumn("pop_mean", "The population's mean; NULL with groups or a histogram.", func(r irtRow) model.Number { return r.moment(r.population.Mean) }),
		realColumn("pop_sd", "The population's SD; NULL with groups or a histogram.", func(r irtRow) model.Number { return r.moment(r.population.SD) }),
		flagsColumn(func(r irtRow) response.Flags { return r.Flags }),
	}
}
