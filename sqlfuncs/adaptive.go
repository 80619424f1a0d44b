package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/bank"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/option"
)

// chosenItems reads from=, and returns the way to find those items in a model.
func chosenItems(c *function.Call) (func(model.Model) ([]int, error), error) {
	if !c.Options.Has("from") {
		return func(m model.Model) ([]int, error) { return m.Catalog().Usable(), nil }, nil
	}
	ids, err := bank.Items(c.Conn, c.Options.Text("from"))
	if err != nil {
		return nil, fmt.Errorf("from=: %w", err)
	}
	return func(m model.Model) ([]int, error) {
		items, err := m.Catalog().Select(ids)
		if err != nil {
			return nil, fmt.Errorf("from=: %w", err)
		}
		return items, nil
	}, nil
}

type choiceRow struct {
	respondent
	*assess.Choice
}

func psyqlNext() *function.Function {
	return &function.Function{
		Name: "psyql_next", Help: "Chooses the best unseen items for each person, for an adaptive test or for practice.",
		Example:   `SELECT * FROM psyql_next('{"E1": 1, "E12": 0}', irt_fit('ecpe'), 'top=3')`,
		Arguments: responsesAndModel,
		Options: eitherOptions(
			option.Whole("top", "1", "How many items to give each person.", 1, response.MaxItems),
			option.Text("from", "TABLE", "The eligible items, as a table or a JSON array; by default all."),
			option.Choice("rule", "Information at the EAP, the default for IRT; or for diagnosis pwkl, the default, or gdi.", assess.Info, assess.PWKL, assess.GDI).Optional(),
			option.Number("target", "", "In place of a rule: choose the items whose chance of success is nearest to this.", 0, 1),
		),
		Table: function.NewTable(chooseNext,
			personColumn(choiceRow.id),
			intColumn("rank", "1 for the best item.", func(r choiceRow) int { return r.Rank }),
			itemColumn(func(r choiceRow) response.ID { return r.Model.Catalog().IDs[r.Item] }),
			realColumn("value", "The rule's value; with target=, the chance of success.", func(r choiceRow) float64 { return r.Value }),
			flagsColumn(choiceRow.flags),
		),
	}
}

func chooseNext(c *function.Call) (rows function.Rows[choiceRow], err error) {
	selection := assess.Selection{Rule: assess.Rule(c.Options.Text("rule")), Target: c.Options.Float("target"), Top: c.Options.Int("top")}
	if c.Options.Has("target") {
		if err := c.Options.Refuse("together with target=", "rule"); err != nil {
			return rows, err
		}
		selection.Rule = assess.Practice
	}
	choose, err := chosenItems(c)
	if err != nil {
		return rows, err
	}
	return withMatched(c, func(m model.Model, matched *model.Matched) (rows function.Rows[choiceRow], err error) {
		if selection.Eligible, err = choose(m); err != nil {
			return rows, err
		}
		choices, err := assess.Next(c.Job, matched, selection)
		return function.Rows[choiceRow]{Outer: len(choices), Inner: 1, At: func(i, _ int) choiceRow {
			return choiceRow{respondent{matched, choices[i].Person}, &choices[i]}
		}}, err
	})
}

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

type simulatedRow struct {
	*assess.Simulator
	ids       []response.ID
	person, i int
}

func (r simulatedRow) truth() host.Value {
	truth := r.Person(r.person).Truth
	if theta, ok := truth.(float64); ok {
		return host.Real(theta)
	}
	return host.Array(truth.([]string))
}

func psyqlSimulate() *function.Function {
	return &function.Function{
		Name: "psyql_simulate", Help: "Makes up persons from a model's population, and their answers. The rows stream.",
		Example:   "SELECT item, count(*) AS n, round(avg(score), 1) AS mean FROM psyql_simulate(irt_fit('lsat'), 'persons=5000') GROUP BY item",
		Arguments: []function.Argument{modelArgument},
		Options: slices.Concat([]option.Spec{
			option.Whole("persons", "1000", "The number of persons.", 1, 2e9),
			option.Whole("test_length", "", "How many items, drawn at random, each answers; by default all.", 1, response.MaxItems),
			seedOption, uniformOption,
		}, normalOptions),
		Table: function.NewTable(func(c *function.Call) (function.Rows[simulatedRow], error) {
			return withModel(c, func(m model.Model) (rows function.Rows[simulatedRow], err error) {
				s, err := assess.NewSimulator(m, c.Options.Int("test_length"), seed(c))
				if err != nil {
					return rows, err
				}
				return function.Rows[simulatedRow]{Outer: c.Options.Int("persons"), Inner: s.Length, At: func(person, i int) simulatedRow {
					return simulatedRow{s, m.Catalog().IDs, person, i}
				}}, nil
			})
		},
			intColumn("person", "The person's number, from 1.", func(r simulatedRow) int { return r.person + 1 }).Key(function.Outer),
			itemColumn(func(r simulatedRow) response.ID { return r.ids[r.Person(r.person).Items[r.i]] }).Key(function.NoAxis),
			intColumn("score", "The score.", func(r simulatedRow) int { return r.Person(r.person).Scores[r.i] }),
			function.NewField("truth", function.ID, "The person's ability, or the attributes that they have mastered as a JSON array.", simulatedRow.truth),
		),
	}
}
