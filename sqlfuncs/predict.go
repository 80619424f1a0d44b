package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// predictions is what the rows of psyql_predict share.
type predictions struct {
	*assess.Predictor
	matched *model.Matched
	ids     []response.ID
}

// predictionRow is a person, and the i-th of the predictor's items.
type predictionRow struct {
	*predictions
	person, i int
}

func (r predictionRow) score() host.Value {
	if score, answered := r.Score(r.person, r.i); answered {
		return host.Int(score)
	}
	return host.Null
}

func psyqlPredict() *function.Function {
	return &function.Function{
		Name: "psyql_predict",
		Help: "Gives each person's expected score on every item of the model, answered or not; " +
			"under a tracing model, if that item came next. The rows stream.",
		Example:   `SELECT item, expected, score FROM psyql_predict('{"L1": 1, "L3": 0}', irt_fit('lsat'))`,
		Arguments: responsesAndModel,
		Options:   eitherOptions(normHandle.Spec),
		Table: function.NewTable(predictAll,
			personColumn(func(r predictionRow) response.ID { return r.matched.Data.Persons[r.person] }),
			itemColumn(func(r predictionRow) response.ID { return r.ids[r.Items[r.i]] }).Key(function.Inner),
			realColumn("expected", "The posterior mean of the score; for a 0/1 item, the chance of a right answer.",
				func(r predictionRow) float64 { return r.Expected(r.person, r.i) }),
			function.NewField("score", function.Integer,
				"The person's own score, counted from 0; NULL if they have none.", predictionRow.score),
			flagsColumn(func(r predictionRow) response.Flags { return r.matched.Flags[r.person] }),
		),
	}
}

func predictAll(c *function.Call) (function.Rows[predictionRow], error) {
	return withMatched(c, func(m model.Model, matched *model.Matched) (rows function.Rows[predictionRow], _ error) {
		predictor, err := assess.NewPredictor(c.Job, matched)
		if err != nil {
			return rows, err
		}
		shared := &predictions{Predictor: predictor, matched: matched, ids: m.Catalog().IDs}
		at := func(person, i int) predictionRow { return predictionRow{shared, person, i} }
		return function.Rows[predictionRow]{Outer: len(matched.N), Inner: len(predictor.Items), At: at}, nil
	})
}
