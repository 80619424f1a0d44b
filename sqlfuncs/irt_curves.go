package sqlfuncs

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	curveLowHandle = option.NewNumber("low", "",
		"The lowest ability; by default 4 SDs below the norm's mean.", -1e9, 1e9)
	curveHighHandle   = option.NewNumber("high", "", "The highest ability; by default 4 SDs above.", -1e9, 1e9)
	curvePointsHandle = option.NewWhole("points", "81", "The number of abilities.", 1, 100_000)
	curveThetaHandle  = option.NewNumber("theta", "", "A single ability, in place of a range.", -1e9, 1e9)
)

type curveRow struct {
	item                         response.ID
	theta, expected, information float64
}

func irtCurves() *function.Function {
	return &function.Function{
		Name: "irt_curves",
		Help: "Gives each item's expected score and information over a range of abilities, or at one.",
		Example: "SELECT theta, sum(expected) AS total, sum(info) AS info " +
			"FROM irt_curves(irt_fit('lsat'), 'points=5') GROUP BY theta",
		Arguments: []function.Argument{modelArgument},
		Options: []option.Spec{
			curveLowHandle.Spec, curveHighHandle.Spec, curvePointsHandle.Spec, curveThetaHandle.Spec,
			irtFormHandle.Spec,
		},
		Table: function.NewTable(curveRows,
			itemColumn(func(r curveRow) response.ID { return r.item }),
			realColumn("theta",
				"The ability; with several dimensions, on the one or the composite that the item measures.",
				func(r curveRow) float64 { return r.theta }).Key(function.Inner),
			realColumn("expected", "The expected score, or the chance of a right answer; NULL for a nominal item.",
				func(r curveRow) float64 { return r.expected }),
			realColumn("info", "The Fisher information.", func(r curveRow) float64 { return r.information }),
		),
	}
}

func curveRows(c *function.Call) (function.Rows[curveRow], error) {
	return withIRTForm(c, func(m *irt.Model, items []int) (rows function.Rows[curveRow], err error) {
		thetas, err := curveAbilities(m, c.Options)
		if err != nil {
			return rows, err
		}
		curves := m.Curves(thetas)
		var expected, information []float64
		evaluated := -1
		at := func(i, q int) curveRow {
			item := &m.Items[items[i]]
			if evaluated != i {
				evaluated = i
				expected = curves.Expected(items[i])
				information = curves.Information(items[i])
			}
			row := curveRow{item: item.ID, theta: thetas[q], expected: expected[q], information: information[q]}
			if item.Answers != nil {
				row.expected = float64(model.Unknown)
			}
			return row
		}
		return function.Rows[curveRow]{Outer: len(items), Inner: len(thetas), At: at}, nil
	})
}

func curveAbilities(m *irt.Model, o option.Values) ([]float64, error) {
	const reach = 4 // SDs
	if curveThetaHandle.Given(o) {
		err := o.Refuse("with theta=", curveLowHandle.Key, curveHighHandle.Key, curvePointsHandle.Key)
		return []float64{curveThetaHandle.Get(o)}, err
	}
	low := float64(m.Norm.Mean - reach*m.Norm.SD)
	high := float64(m.Norm.Mean + reach*m.Norm.SD)
	if !m.Norm.SD.Known() {
		low = -reach
		high = reach
	}
	if curveLowHandle.Given(o) {
		low = curveLowHandle.Get(o)
	}
	if curveHighHandle.Given(o) {
		high = curveHighHandle.Get(o)
	}
	points := curvePointsHandle.Get(o)
	switch {
	case low == high, points == 1 && curveLowHandle.Given(o) && !curveHighHandle.Given(o):
		return []float64{low}, nil
	case low > high:
		return nil, fmt.Errorf("low=%v must be below high=%v", low, high)
	case points == 1:
		return nil, fmt.Errorf("points=1 cannot span %v to %v; give the one ability as theta=", low, high)
	}
	thetas := floats.Span(make([]float64, points), low, high)
	for q, theta := range thetas {
		thetas[q] = scalar.Round(theta, 10) // so that WHERE theta = 0.3 finds its row
	}
	return thetas, nil
}
