package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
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
