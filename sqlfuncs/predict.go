package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

type predictionRow struct {
	respondent
	*assess.Predictor
	i int
}

func psyqlPredict() *function.Function {
	return &function.Function{
		Name: "psyql_predict", Help: "Gives each person's expected score on every item of the model, answered or not. The rows stream.",
		Example:   `SELECT item, expected, score FROM psyql_predict('{"L1": 1, "L3": 0}', irt_fit('lsat'))`,
		Arguments: responsesAndModel, Options: eitherOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[predictionRow], error) {
			return withMatched(c, func(_ model.Model, matched *model.Matched) (rows function.Rows[predictionRow], err error) {
				predictor, err := assess.NewPredictor(c.Job, matched)
				if err != nil {
					return rows, err
				}
				return function.Rows[predictionRow]{Outer: len(matched.N), Inner: len(predictor.Items), At: func(person, i int) predictionRow {
					return predictionRow{respondent{matched, person}, predictor, i}
				}}, nil
			})
		},
			personColumn(predictionRow.id),
			itemColumn(func(r predictionRow) response.ID { return r.Model.Catalog().IDs[r.Items[r.i]] }).Key(function.Inner),
			realColumn("expected", "The posterior mean of the score; for a 0/1 item, the chance of a right answer.", func(r predictionRow) float64 { return r.Expected(r.person, r.i) }),
			function.NewField("score", function.Integer, "The person's own score, counted from 0; NULL if they have none.", func(r predictionRow) host.Value {
				if score, answered := r.Score(r.person, r.i); answered {
					return host.Int(score)
				}
				return host.Null
			}),
			flagsColumn(predictionRow.flags),
		),
	}
}
