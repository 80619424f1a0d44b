package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

type totalRow struct {
	total int
	irt.Ability
}

func irtScoreTable() *function.Function {
	return &function.Function{
		Name: "irt_score_table", Help: "Gives the table that converts a form's raw total to an ability.",
		Example:   "SELECT * FROM irt_score_table(irt_fit('lsat'))",
		Arguments: []function.Argument{modelArgument},
		Options:   slices.Concat([]option.Spec{option.Text("from", "TABLE", "The form's items, as a table or a JSON array; by default all.")}, normalOptions, resourceOptions),
		Table: function.NewTable(func(c *function.Call) (rows function.Rows[totalRow], err error) {
			choose, err := chosenItems(c)
			if err != nil {
				return rows, err
			}
			return withModel(c, func(m *irt.Model) (rows function.Rows[totalRow], err error) {
				items, err := choose(m)
				if err != nil {
					return rows, err
				}
				abilities, err := m.ScoreTable(c.Job, items)
				return function.Rows[totalRow]{Outer: len(abilities), Inner: 1, At: func(total, _ int) totalRow { return totalRow{total, abilities[total]} }}, err
			})
		},
			intColumn("total", "The sum of the scores, each counted from 0.", func(r totalRow) int { return r.total }).Key(function.Outer),
			realColumn("theta", "The posterior mean of ability, given only that total.", func(r totalRow) model.Number { return r.Theta }),
			realColumn("se", "The posterior SD.", func(r totalRow) model.Number { return r.SE }),
		),
	}
}
