package sqlfuncs

import (
	"errors"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

const itemAnswersHelp = "The number of answers."

// withScores is withResponses for a function that has no model to say which scores can occur.
func withScores[T any](c *function.Call, task func(*reader.Responses) (T, error)) (T, error) {
	return withReading(c, reader.Request{Purpose: reader.ToDescribe}, task)
}

// classicalRows returns the rows that pick takes from the classical analysis.
func classicalRows[R any](pick func(*classical.Analysis) []R) func(*function.Call) (function.Rows[*R], error) {
	return func(c *function.Call) (function.Rows[*R], error) {
		analysis, err := withScores(c, func(r *reader.Responses) (*classical.Analysis, error) { return classical.Analyse(c.Job, r.Data) })
		if err != nil {
			return function.Rows[*R]{}, err
		}
		return function.List(pick(analysis)), nil
	}
}

func cttItems() *function.Function {
	type row = *classical.Item
	return &function.Function{
		Name: "ctt_items", Help: "Gives each item's classical difficulty and discrimination.",
		Example:   "SELECT * FROM ctt_items('lsat')",
		Arguments: []function.Argument{responsesArgument}, Options: readingOptions(),
		Table: function.NewTable(classicalRows(func(a *classical.Analysis) []classical.Item { return a.Items }),
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n", itemAnswersHelp, func(r row) int { return r.N }),
			realColumn("mean", "The mean score, counted from 0.", func(r row) float64 { return r.Mean }),
			realColumn("sd", "The scores' sample SD.", func(r row) float64 { return r.SD }),
			realColumn("r_rest", "The correlation with the total of the other items.", func(r row) float64 { return r.RRest }),
			realColumn("alpha_without", "The test's alpha without this item.", func(r row) float64 { return r.AlphaWithout }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func cttTest() *function.Function {
	type row = *classical.Test
	return &function.Function{
		Name: "ctt_test", Help: "Describes the total score and its reliability, in one row.",
		Example:   "SELECT * FROM ctt_test('ecpe')",
		Arguments: []function.Argument{responsesArgument}, Options: readingOptions(),
		Table: function.NewTable(classicalRows(func(a *classical.Analysis) []classical.Test { return []classical.Test{a.Test} }),
			intColumn("n_persons", "The number of persons with an answer.", func(r row) int { return r.Persons }),
			intColumn("n_items", "The number of items with an answer.", func(r row) int { return r.Items }),
			realColumn("mean", "The mean total; NULL if persons took different items.", func(r row) float64 { return r.Mean }),
			realColumn("sd", "The totals' sample SD, pooled within sets of items.", func(r row) float64 { return r.SD }),
			realColumn("alpha", "Cronbach's alpha, pooled within sets of items.", func(r row) float64 { return r.Alpha }),
			realColumn("sem", "The standard error of measurement, in points.", func(r row) float64 { return r.SEM }),
			intColumn("n_forms", "The number of different sets of items that persons took.", func(r row) int { return r.Forms }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func cttOptions() *function.Function {
	type row = *classical.Option
	return &function.Function{
		Name: "ctt_options", Help: "Shows who chose each answer to each item, and points out a likely wrong key; needs key=.",
		Example:   "SELECT * FROM ctt_options('sat_raw', 'layout=wide', 'key=sat_key', 'missing=8') WHERE item = 'S32'",
		Arguments: []function.Argument{responsesArgument}, Options: readingOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[row], error) {
			if !c.Options.Has("key") {
				return function.Rows[row]{}, errors.New("this needs raw answers and their key; add 'key=TABLE', a table of (item, key)")
			}
			return withReading(c, reader.Request{Choices: true}, func(r *reader.Responses) (function.Rows[row], error) {
				options, err := classical.Key(r.Choices).Options(c.Job, r.Data)
				return function.List(slices.Concat(options...)), err
			})
		},
			itemColumn(func(r row) response.ID { return r.Item }),
			function.NewField("option", function.ID, "The answer, as it went in; NULL for a blank of wrong=.", func(r row) host.Value { return r.Value }),
			function.NewField("is_key", function.Integer, "1 for a right answer, otherwise 0.", func(r row) host.Value { return host.Bool(r.IsKey) }),
			intColumn("n", "How often it was given.", func(r row) int { return r.N }),
			realColumn("share", "Its share of the item's answers.", func(r row) float64 { return r.Share }),
			realColumn("r_rest", "The correlation between giving it and the total of the other items.", func(r row) float64 { return r.RRest }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}
