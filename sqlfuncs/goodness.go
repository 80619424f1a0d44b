package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

func psyqlItemFit() *function.Function {
	type row = *goodness.Item
	return &function.Function{
		Name: "psyql_item_fit", Help: "Shows how far each item's answers depart from a model of either family.",
		Example:   "SELECT * FROM psyql_item_fit('ecpe', irt_fit('ecpe', 'model=rasch')) ORDER BY rmsd DESC LIMIT 3",
		Arguments: responsesAndModel,
		Options: eitherOptions(option.Choice("parameters",
			"Whether the items' parameters were estimated from these responses, which costs S-X² degrees of freedom.", "estimated", "fixed")),
		Table: function.NewTable(func(c *function.Call) (function.Rows[row], error) {
			return withMatched(c, func(_ model.Model, matched *model.Matched) (function.Rows[row], error) {
				items, err := goodness.Items(c.Job, matched)
				if err == nil && c.Reads("s_x2", "df", "p_value", "flags") {
					err = goodness.TestItems(c.Job, matched, items, c.Options.Text("parameters") == "estimated")
				}
				return function.List(items), err
			})
		},
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n", itemAnswersHelp, func(r row) int { return r.N }),
			realColumn("rmsd", "The root mean square difference of observed and modelled proportions.", func(r row) float64 { return r.RMSD }),
			realColumn("infit", "The information-weighted mean square; 1 is as modelled.", func(r row) float64 { return r.Infit }),
			realColumn("outfit", "The unweighted mean square, which heeds surprising answers more.", func(r row) float64 { return r.Outfit }),
			realColumn("s_x2", "Orlando and Thissen's test, which compares persons with the same items and total.", func(r row) float64 { return r.SX2 }),
			function.NewField("df", function.Integer, "Its degrees of freedom.", func(r row) host.Value {
				if r.DF == 0 {
					return host.Null
				}
				return host.Int(r.DF)
			}),
			realColumn("p_value", "Its p-value.", func(r row) float64 { return r.P }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
			realColumn("chance_rmsd", "The RMSD that sampling alone would give.", func(r row) float64 { return r.ChanceRMSD }),
		),
	}
}

type modelFitRow struct {
	goodness.Likelihood
	goodness.Dependence
	reliability float64
}

func psyqlModelFit() *function.Function {
	type row = *modelFitRow
	return &function.Function{
		Name: "psyql_model_fit", Help: "Sums up how well a model of either family fits the responses, in one row.",
		Example:   "SELECT * FROM psyql_model_fit('ecpe', gdina_fit('ecpe', 'ecpe_q'))",
		Arguments: responsesAndModel, Options: eitherOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[row], error) {
			return withMatched(c, func(_ model.Model, matched *model.Matched) (function.Rows[row], error) {
				fit, err := modelFit(c, matched)
				return function.List([]modelFitRow{fit}), err
			})
		},
			realColumn("loglik", "The marginal log-likelihood of these responses.", func(r row) model.Number { return r.LogLik }),
			realColumn("aic", "Akaike's criterion, with all of the model's parameters.", func(r row) model.Number { return r.AIC }),
			realColumn("bic", "Schwarz's criterion; lower is better.", func(r row) model.Number { return r.BIC }),
			realColumn("srmsr", "The root mean square of observed less modelled correlations between items.", func(r row) float64 { return r.SRMSR }),
			realColumn("max_q3", "The largest correlation between two items' residuals.", func(r row) float64 { return r.MaxQ3 }),
			realColumn("reliability", "The reliability of EAP abilities, or the mean reliability of the attributes.", func(r row) float64 { return r.reliability }),
			function.NewField("q3_item", function.ID, "One of the two items that have max_q3.", func(r row) host.Value { return r.Pair[0] }),
			function.NewField("q3_other", function.ID, "The other.", func(r row) host.Value { return r.Pair[1] }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

// modelFit works out the pairs of items only if the query reads them, since they cost the most.
func modelFit(c *function.Call, matched *model.Matched) (fit modelFitRow, err error) {
	if fit.Likelihood, err = goodness.NewLikelihood(c.Job, matched); err != nil {
		return fit, err
	}
	if c.Reads("srmsr", "max_q3", "q3_item", "q3_other", "flags") {
		if fit.Dependence, err = goodness.NewDependence(c.Job, matched); err != nil {
			return fit, err
		}
	}
	fit.Flags |= response.UnknownItems.If(slices.ContainsFunc(matched.Flags, func(f response.Flags) bool { return f.Has(response.UnknownItems) }))
	fit.reliability, err = goodness.Reliability(c.Job, matched)
	return fit, err
}
