package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var plausibleDrawsHandle = option.NewWhole("draws", "5", "The number of values for each person.", 1, 1000)

type plausibleRow struct {
	person    response.ID
	dimension string
	draw      int
	theta     float64
	flags     response.Flags
}

func irtPlausible() *function.Function {
	return &function.Function{
		Name: "irt_plausible",
		Help: "Draws plausible values: abilities for analyses of groups, given the answers and the covariates.",
		Example: "SELECT draw, avg(theta) AS mean, avg(theta > 1) AS above_1 " +
			"FROM irt_plausible('ecpe', irt_fit('ecpe'), 'draws=3') GROUP BY draw",
		Arguments: responsesAndModel,
		Options:   readingOptions(covariatesHandle.Spec, plausibleDrawsHandle.Spec, seedHandle.Spec),
		Table: function.NewTable(plausibleRows,
			personColumn(func(r plausibleRow) response.ID { return r.person }),
			irtDimensionColumn(func(r plausibleRow) string { return r.dimension }),
			intColumn("draw", "The number of the draw, from 1. Analyse each apart, and then pool the results.",
				func(r plausibleRow) int { return r.draw }).Key(function.Inner),
			realColumn("theta", "The plausible value. It is not a score of the person.",
				func(r plausibleRow) float64 { return r.theta }),
			flagsColumn(func(r plausibleRow) response.Flags { return r.flags }),
		),
	}
}

func plausibleRows(c *function.Call) (function.Rows[plausibleRow], error) {
	return withAnswers(c, func(m *irt.Model, data *response.Data) (function.Rows[plausibleRow], error) {
		draws := plausibleDrawsHandle.Get(c.Options)
		dimensions := m.Catalog().Dimensions
		seed := uint64(seedHandle.Get(c.Options))
		plausible, err := m.Plausible(c.Job, data, data.CovariatesFor(covariatesHandle.Key), draws, seed)
		perPerson := len(dimensions) * draws
		return function.Rows[plausibleRow]{Outer: len(data.Persons), Inner: perPerson, At: func(
			person, k int,
		) plausibleRow {
			return plausibleRow{
				person: data.Persons[person], dimension: dimensions[k/draws], draw: k%draws + 1,
				theta: plausible.Values[person*perPerson+k], flags: plausible.Flags[person],
			}
		}}, err
	})
}
