package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var parametersOption = option.NewChoice("parameters",
	"Whether the model's parameters were estimated from these responses, which costs the test degrees of freedom.",
	"estimated", "fixed")

func estimatedHere(c *function.Call) bool { return parametersOption.Get(c.Options) == "estimated" }

// The costly parts of the fit statistics.
var (
	totalsTest  = function.NewNeed("S-X²")
	itemPairs   = function.NewNeed("the pairs of items")
	marginsTest = function.NewNeed("M2")
)

// freedomColumn is NULL where there is no test.
func freedomColumn[R any](get func(R) int) function.Field[R] {
	return function.NewField("df", function.Integer, "Its degrees of freedom.", func(r R) host.Value {
		if get(r) == 0 {
			return host.Null
		}
		return host.Int(get(r))
	})
}

func psyqlItemFit() *function.Function {
	type row = *goodness.Item
	return &function.Function{
		Name:      "psyql_item_fit",
		Help:      "Shows how far each item's answers depart from a model; with groups, also in each group.",
		Example:   "SELECT * FROM psyql_item_fit('ecpe', irt_fit('ecpe', 'model=rasch')) ORDER BY rmsd DESC LIMIT 3",
		Arguments: responsesAndModel,
		Options:   eitherOptions(parametersOption.Spec),
		Table: function.NewTable(itemFitRows,
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n", "The number of answers.", func(r row) int { return r.N }),
			realColumn("rmsd", "The root mean square difference of observed and modelled proportions.",
				func(r row) float64 { return r.RMSD }),
			realColumn("infit", "The information-weighted mean square; 1 is as modelled.",
				func(r row) float64 { return r.Infit }),
			realColumn("outfit", "The unweighted mean square, which heeds surprising answers more.",
				func(r row) float64 { return r.Outfit }),
			realColumn("s_x2", "Orlando and Thissen's test, which compares persons with the same items and total.",
				func(r row) float64 { return r.SX2 }).Needs(totalsTest),
			freedomColumn(func(r row) int { return r.DF }).Needs(totalsTest),
			realColumn("p_value", "Its p-value.", func(r row) float64 { return r.P }).Needs(totalsTest),
			flagsColumn(func(r row) response.Flags { return r.Flags }).Needs(totalsTest),
			realColumn("chance_rmsd", "The RMSD that sampling alone would give.",
				func(r row) float64 { return r.ChanceRMSD }),
			function.NewField("group", function.ID, "The group that the row is about, or NULL for everyone.",
				func(r row) host.Value { return r.Group }),
		),
	}
}

func itemFitRows(c *function.Call) (function.Rows[*goodness.Item], error) {
	items, err := withCohort(c, func(matched *model.Matched) ([]goodness.Item, error) {
		items, err := goodness.Items(c.Job, matched)
		if err == nil {
			items, err = goodness.WithGroups(c.Job, matched, items)
		}
		if err == nil && c.Needs(totalsTest) {
			err = goodness.TestItems(c.Job, matched, items, estimatedHere(c))
		}
		return items, err
	})
	return function.List(items), err
}

type modelFitRow struct {
	goodness.Likelihood
	pairs       goodness.Dependence
	margins     goodness.M2
	reliability float64
	flags       response.Flags
}

func psyqlModelFit() *function.Function {
	type row = *modelFitRow
	return &function.Function{
		Name:      "psyql_model_fit",
		Help:      "Sums up how well a model fits the responses, in one row.",
		Example:   "SELECT * FROM psyql_model_fit('ecpe', gdina_fit('ecpe', 'ecpe_q'))",
		Arguments: responsesAndModel,
		Options:   eitherOptions(parametersOption.Spec),
		Table: function.NewTable(modelFitRows,
			realColumn("loglik", "The marginal log-likelihood of these responses.",
				func(r row) model.Number { return r.LogLik }),
			realColumn("aic", "Akaike's criterion, with all of the model's parameters.",
				func(r row) model.Number { return r.AIC }),
			realColumn("bic", "Schwarz's criterion; lower is better.", func(r row) model.Number { return r.BIC }),
			realColumn("srmsr", "The root mean square of observed less modelled correlations between items.",
				func(r row) float64 { return r.pairs.SRMSR }).Needs(itemPairs),
			realColumn("max_q3", "The correlation between two items' residuals that is furthest from 0, with its sign.",
				func(r row) float64 { return r.pairs.MaxQ3 }).Needs(itemPairs),
			realColumn("reliability", "The reliability of EAP abilities, or its mean over dimensions or attributes.",
				func(r row) float64 { return r.reliability }),
			function.NewField("q3_item", function.ID, "One of the two items that have max_q3.",
				func(r row) host.Value { return r.pairs.Pair[0] }).Needs(itemPairs),
			function.NewField("q3_other", function.ID, "The other.",
				func(r row) host.Value { return r.pairs.Pair[1] }).Needs(itemPairs),
			flagsColumn(func(r row) response.Flags { return r.flags }).Needs(itemPairs),
			realColumn("m2", "Maydeu-Olivares and Joe's test of the margins of single items and pairs.",
				func(r row) float64 { return r.margins.Chi2 }).Needs(marginsTest),
			freedomColumn(func(r row) int { return r.margins.DF }).Needs(marginsTest),
			realColumn("p_value", "Its p-value.", func(r row) float64 { return r.margins.P }).Needs(marginsTest),
			realColumn("rmsea", "The misfit that m2 shows for each person and degree of freedom; under 0.05 is close.",
				func(r row) float64 { return r.margins.RMSEA }).Needs(marginsTest),
		),
	}
}

func modelFitRows(c *function.Call) (function.Rows[*modelFitRow], error) {
	fit, err := withMatched(c, func(_ model.Model, matched *model.Matched) (fit modelFitRow, err error) {
		// The likelihood is that of the model as it stands, so that new responses can choose between models.
		fit.Likelihood, err = goodness.NewLikelihood(c.Job, matched)
		if err == nil {
			matched, err = inCohort(c, matched)
		}
		if err == nil {
			fit.reliability, err = goodness.Reliability(c.Job, matched)
		}
		if err == nil && c.Needs(itemPairs) {
			fit.pairs, err = goodness.NewDependence(c.Job, matched)
		}
		if err == nil && c.Needs(marginsTest) {
			fit.margins, err = goodness.NewM2(c.Job, matched, estimatedHere(c))
		}
		fit.flags = goodness.Flags(matched) | fit.pairs.Flags | fit.margins.Flags
		return fit, err
	})
	return function.List([]modelFitRow{fit}), err
}
