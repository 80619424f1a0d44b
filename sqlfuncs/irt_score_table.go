package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	conversionHandle = option.NewChoice("method",
		"The estimate from the total alone: the posterior mean, or with no prior the weighted or plain maximum of its "+
			"likelihood, or the ability whose expected total it is.", irt.EAP, irt.WLE, irt.ML, irt.TCC)

	totalShares = function.NewNeed("the totals' distribution")
)

type conversionRow = byTotal[irt.Conversion]

func irtScoreTable() *function.Function {
	return &function.Function{
		Name:      "irt_score_table",
		Help:      "Gives the table that converts a form's raw total to an ability.",
		Example:   "SELECT * FROM irt_score_table(irt_fit('lsat'))",
		Arguments: []function.Argument{modelArgument},
		Options: slices.Concat(
			[]option.Spec{irtFormHandle.Spec, conversionHandle.Spec, normHandle.Spec}, normalOptions, resourceOptions),
		Table: function.NewTable(conversionRows,
			rawTotalColumn[irt.Conversion](),
			realColumn("theta", "The ability, given only that total.",
				func(r conversionRow) model.Number { return r.value.Theta }),
			realColumn("se", "Its standard error; for EAP, the posterior SD.",
				func(r conversionRow) model.Number { return r.value.SE }),
			realColumn("share", "The share of the population that is expected to get that total.",
				func(r conversionRow) model.Number { return r.value.Share }).Needs(totalShares),
			flagsColumn(func(r conversionRow) response.Flags { return r.value.Flags }),
		),
	}
}

func conversionRows(c *function.Call) (function.Rows[conversionRow], error) {
	return withIRTForm(c, func(m *irt.Model, items []int) (function.Rows[conversionRow], error) {
		table, err := m.ScoreTable(c.Job, items, conversionHandle.Get(c.Options), c.Needs(totalShares))
		return totalRows(table), err
	})
}
