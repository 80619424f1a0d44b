package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	testAnswersHandle = option.NewText("test", "SOURCE",
		"The answers to predict, read as the responses are. The model should not have been fitted to them.")
	hideHandle = option.NewNumber("hide", "0.2",
		"Without test=: the share of the responses to hide and predict.", 1e-6, 1)
)

func psyqlEvaluate() *function.Function {
	type row = *assess.Evaluation
	return &function.Function{
		Name: "psyql_evaluate",
		Help: "Says how well a model predicts answers that are hidden from it: from the person's other answers, " +
			"or under a tracing model from their earlier ones.",
		Example: "SELECT * FROM psyql_evaluate('SELECT * FROM ecpe WHERE person > 2000', " +
			"irt_fit('SELECT * FROM ecpe WHERE person <= 2000'))",
		Arguments: responsesAndModel,
		Options:   eitherOptions(testAnswersHandle.Spec, hideHandle.Spec, seedHandle.Spec, normHandle.Spec),
		Table: function.NewTable(evaluate,
			intColumn("n", "The number of answers predicted.", func(r row) int { return r.N }),
			realColumn("log_loss", "The mean of −ln P(the score given); lower is better.",
				func(r row) float64 { return r.LogLoss }),
			realColumn("auc", "The chance that a right answer had a higher prediction than a wrong one, on 0/1 items.",
				func(r row) float64 { return r.AUC }),
			realColumn("rmse", "The root mean square of the score less the expected score.",
				func(r row) float64 { return r.RMSE }),
			realColumn("accuracy", "The share of answers that had the most probable score.",
				func(r row) float64 { return r.Accuracy }),
			realColumn("baseline_log_loss", "The log-loss of each item's shares of scores, whoever the person is.",
				func(r row) float64 { return r.BaselineLogLoss }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
		),
	}
}

func evaluate(c *function.Call) (rows function.Rows[*assess.Evaluation], _ error) {
	m, err := modelOf[model.Model](c, c.Arguments[1])
	if err != nil {
		return rows, err
	}
	known, err := answersFor(c, m, c.Arguments[0])
	if err != nil {
		return rows, err
	}
	test, err := testAnswers(c, m)
	if err != nil {
		return rows, err
	}
	return function.Compute(c, func() (function.Rows[*assess.Evaluation], error) {
		holdout, err := holdOut(c, known, test)
		if err != nil {
			return rows, err
		}
		matcher := func(data *response.Data) (*model.Matched, error) { return match(c, m, data) }
		evaluation, err := assess.Evaluate(c.Job, m, holdout, matcher)
		return function.List([]assess.Evaluation{evaluation}), err
	})
}

// testAnswers reads test=, or returns nil.
func testAnswers(c *function.Call, m model.Model) (*response.Data, error) {
	if !testAnswersHandle.Given(c.Options) {
		return nil, nil
	}
	if err := c.Options.Refuse("together with test=", hideHandle.Key, seedHandle.Key); err != nil {
		return nil, err
	}
	test, err := answersFor(c, m, testAnswersHandle.Get(c.Options))
	if err != nil {
		return nil, fmt.Errorf("test=: %w", err)
	}
	return test, nil
}

func holdOut(c *function.Call, known, test *response.Data) (assess.Holdout, error) {
	if test == nil {
		return assess.Hide(known, hideHandle.Get(c.Options), seed(c)), nil
	}
	return assess.Join(c.Job, known, test)
}
