package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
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
