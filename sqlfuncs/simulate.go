package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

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
