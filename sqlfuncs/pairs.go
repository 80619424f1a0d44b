package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

type pairRow struct {
	*goodness.Pair
	ids []response.ID
}

func psyqlPairs() *function.Function {
	return &function.Function{
		Name:      "psyql_pairs",
		Help:      "Shows how far each pair of items goes together beyond what a model explains.",
		Example:   "SELECT * FROM psyql_pairs('ecpe', irt_fit('ecpe')) ORDER BY abs(q3) DESC LIMIT 3",
		Arguments: responsesAndModel,
		Options:   eitherOptions(),
		Table: function.NewTable(pairRows,
			itemColumn(func(r pairRow) response.ID { return r.ids[r.Item] }),
			function.NewField("other", function.ID, "An item that comes later in the model.",
				func(r pairRow) host.Value { return r.ids[r.Other] }),
			intColumn("n", "The number of persons who answered both.", func(r pairRow) int { return r.N }),
			realColumn("q3", "The correlation of their residuals.", func(r pairRow) float64 { return r.Q3 }),
			flagsColumn(func(r pairRow) response.Flags { return r.Flags }),
		),
	}
}

func pairRows(c *function.Call) (function.Rows[pairRow], error) {
	return withCohort(c, func(matched *model.Matched) (function.Rows[pairRow], error) {
		pairs, err := goodness.Pairs(c.Job, matched)
		at := func(i, _ int) pairRow { return pairRow{&pairs[i], matched.Model.Catalog().IDs} }
		return function.Rows[pairRow]{Outer: len(pairs), Inner: 1, At: at}, err
	})
}
