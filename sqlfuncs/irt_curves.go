package sqlfuncs

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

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
