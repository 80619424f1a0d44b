package sqlfuncs

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/option"
)

func irtProb() *function.Function {
	return atAbility(function.Function{
		Name: "irt_prob", Help: "Gives the chance of a right answer to a 0/1 item.", Example: "SELECT irt_prob(0.5, 1.2, -0.3, 0.2)",
	}, func(p, _ float64) float64 { return p })
}

func irtInfo() *function.Function {
	return atAbility(function.Function{
		Name: "irt_info", Help: "Gives the Fisher information of a 0/1 item.", Example: "SELECT irt_info(0.5, 1.2, -0.3, 0.2)",
	}, func(_, information float64) float64 { return information })
}

// atAbility completes the declaration of a scalar of an ability and an item's parameters.
func atAbility(f function.Function, pick func(p, information float64) float64) *function.Function {
	f.Arguments = slices.Concat([]function.Argument{{Name: "theta", Help: "The ability. The result is NULL if theta, a or b is."}}, curveArguments)
	f.Pure = func(arguments []host.Value) (host.Value, error) {
		if slices.Contains(arguments[:3], host.Null) {
			return host.Null, nil
		}
		theta, ok := host.Number(arguments[0])
		if !ok {
			return host.Null, fmt.Errorf("theta is %s, which is not a number", arguments[0])
		}
		p := defaultParameters
		for i, v := range arguments[1:] {
			if err := p.read(i, v); err != nil {
				return host.Null, err
			}
		}
		curve, err := p.curve()
		return host.Real(pick(curve.At(theta))), err
	}
	return &f
}

type curveRow struct {
	item                         response.ID
	theta, expected, information float64
}

func irtCurves() *function.Function {
	return &function.Function{
		Name: "irt_curves", Help: "Gives each item's expected score and information over a range of abilities, for plotting.",
		Example:   "SELECT theta, sum(expected) AS total, sum(info) AS info FROM irt_curves(irt_fit('lsat'), 'points=5') GROUP BY theta",
		Arguments: []function.Argument{modelArgument},
		Options: []option.Spec{
			option.Number("low", "", "The lowest ability; by default 4 SDs below the population's mean.", -1e9, 1e9),
			option.Number("high", "", "The highest ability; by default 4 SDs above.", -1e9, 1e9),
			option.Whole("points", "81", "The number of abilities.", 2, 100_000),
		},
		Table: function.NewTable(func(c *function.Call) (function.Rows[curveRow], error) {
			return withModel(c, func(m *irt.Model) (function.Rows[curveRow], error) { return curveRows(m, c.Options) })
		},
			itemColumn(func(r curveRow) response.ID { return r.item }),
			realColumn("theta", "The ability.", func(r curveRow) float64 { return r.theta }).Key(function.Inner),
			realColumn("expected", "The expected score; for a 0/1 item, the chance of a right answer.", func(r curveRow) float64 { return r.expected }),
			realColumn("info", "The Fisher information.", func(r curveRow) float64 { return r.information }),
		),
	}
}

func curveRows(m *irt.Model, o option.Values) (function.Rows[curveRow], error) {
	mean, sd := m.Population.Mean, m.Population.SD
	if !sd.Known() {
		mean, sd = 0, 1
	}
	o = o.Or("low", host.Real(mean-4*sd).Key()).Or("high", host.Real(mean+4*sd).Key())
	if o.Float("low") >= o.Float("high") {
		return function.Rows[curveRow]{}, fmt.Errorf("low=%s must be below high=%s", o.Text("low"), o.Text("high"))
	}
	thetas := floats.Span(make([]float64, o.Int("points")), o.Float("low"), o.Float("high"))
	for q, theta := range thetas {
		thetas[q] = scalar.Round(theta, 10) // so that WHERE theta = 0.3 finds its row
	}
	var expected, information []float64
	items, curves, held := m.Catalog().Usable(), m.Curves(thetas), -1
	return function.Rows[curveRow]{Outer: len(items), Inner: len(thetas), At: func(i, q int) curveRow {
		if held != i {
			held, expected, information = i, curves.Expected(items[i]), curves.Information(items[i])
		}
		return curveRow{m.Items[items[i]].ID, thetas[q], expected[q], information[q]}
	}}, nil
}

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
