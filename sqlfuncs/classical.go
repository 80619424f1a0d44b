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

// withMarks is withResponses for a function that has no model, and takes marks as they are.
func withMarks[T any](c *function.Call, task func(*reader.Responses) (T, error)) (T, error) {
	return withReading(c, reader.Request{Purpose: reader.ToDescribe}, task)
}

// classicalRows returns the rows that pick takes from the classical analysis.
func classicalRows[R any](pick func(*classical.Analysis) []R) func(*function.Call) (function.Rows[*R], error) {
	return func(c *function.Call) (function.Rows[*R], error) {
		analysis, err := withMarks(c, func(r *reader.Responses) (*classical.Analysis, error) {
			return classical.Analyse(c.Job, r.Data)
		})
		if err != nil {
			return function.Rows[*R]{}, err
		}
		return function.List(pick(analysis)), nil
	}
}

func cttItems() *function.Function {
	type row = *classical.Item
	return &function.Function{
		Name:      "ctt_items",
		Help:      "Gives each item's classical difficulty and discrimination.",
		Example:   "SELECT * FROM ctt_items('lsat')",
		Arguments: []function.Argument{responsesArgument},
		Options:   readingOptions(),
		Table: function.NewTable(classicalRows(func(a *classical.Analysis) []classical.Item { return a.Items }),
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n", itemAnswersHelp, func(r row) int { return r.N }),
			realColumn("mean", "The mean mark, counted from lowest=.", func(r row) float64 { return r.Mean }),
			realColumn("sd", "The marks' sample SD.", func(r row) float64 { return r.SD }),
			realColumn("r_rest", "The correlation with the total of the other items.",
				func(r row) float64 { return r.RRest }),
			realColumn("alpha_without", "The test's alpha without this item.",
				func(r row) float64 { return r.AlphaWithout }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func cttTest() *function.Function {
	type row = *classical.Test
	onlyTest := func(a *classical.Analysis) []classical.Test { return []classical.Test{a.Test} }
	return &function.Function{
		Name:      "ctt_test",
		Help:      "Describes the total score and its reliability, in one row.",
		Example:   "SELECT * FROM ctt_test('ecpe')",
		Arguments: []function.Argument{responsesArgument},
		Options:   readingOptions(),
		Table: function.NewTable(classicalRows(onlyTest),
			intColumn("n_persons", "The number of persons with an answer.", func(r row) int { return r.Persons }),
			intColumn("n_items", "The number of items with an answer.", func(r row) int { return r.Items }),
			realColumn("mean",
				"The mean total; with a few answers skipped, the sum of the items' means; NULL for different tests.",
				func(r row) float64 { return r.Mean }),
			realColumn("sd", "The totals' sample SD, pooled within sets of items.", func(r row) float64 {
				return r.SD
			}),
			realColumn("alpha", "Cronbach's alpha, pooled within sets of items.", func(r row) float64 {
				return r.Alpha
			}),
			realColumn("sem", "The standard error of measurement, in points.", func(r row) float64 { return r.SEM }),
			intColumn("n_forms", "The number of different sets of items that persons took.",
				func(r row) int { return r.Forms }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func cttOptions() *function.Function {
	type row = *classical.Option
	return &function.Function{
		Name: "ctt_options",
		Help: "Shows who gave each answer or rating to each item, and with key= points out a likely wrong key.",
		Example: "SELECT * FROM ctt_options('sat_raw', 'layout=wide', 'key=sat_key', 'missing=8') " +
			"WHERE item = 'S32'",
		Arguments: []function.Argument{responsesArgument},
		Options:   readingOptions(),
		Table: function.NewTable(optionRows,
			itemColumn(func(r row) response.ID { return r.Item }),
			function.NewField("option", function.ID, "The answer, as it went in; NULL for a blank of wrong=.",
				func(r row) host.Value { return r.Value }),
			function.NewField("is_key", function.Integer, "1 for a right answer of key=, otherwise 0.",
				func(r row) host.Value { return host.Bool(r.IsKey) }),
			intColumn("n", "How often it was given.", func(r row) int { return r.N }),
			realColumn("share", "Its share of the item's answers.", func(r row) float64 { return r.Share }),
			realColumn("r_rest", "The correlation between giving it and the total of the other items.",
				func(r row) float64 { return r.RRest }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
			function.NewField("version", function.Text, "The version of the test, where each has its own key.",
				func(r row) host.Value { return textOrNull(r.Version) }),
		),
	}
}

func textOrNull(text string) host.Value {
	if text == "" {
		return host.Null
	}
	return host.Text(text)
}

// optionRows reads ratings or marks if there is no key and the answers are numbers, and otherwise raw answers.
func optionRows(c *function.Call) (function.Rows[*classical.Option], error) {
	var options [][]classical.Option
	err := reader.ErrNotScores
	if !reader.HasKey(c.Options) {
		options, err = withMarks(c, func(r *reader.Responses) ([][]classical.Option, error) {
			return classical.Ratings(c.Job, r.Data)
		})
	}
	if errors.Is(err, reader.ErrNotScores) {
		request := reader.Request{Purpose: reader.ToDescribe, Choices: true}
		options, err = withReading(c, request, func(r *reader.Responses) ([][]classical.Option, error) {
			return classical.Key(r.Choices).Options(c.Job, r.Data)
		})
	}
	return function.List(slices.Concat(options...)), err
}
