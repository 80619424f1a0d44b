package sqlfuncs

import (
	"errors"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	targetFormHandle = option.NewText("to", "ITEMS",
		"The form in whose totals the result is given; by default all of the model's items.")
	equatingHandle = option.NewChoice("method",
		"What two equivalent totals share: the ability that has them as its expected totals, "+
			"or their percentile rank in the population.", irt.TrueScore, irt.ObservedScore)
)

type equatedRow = byTotal[irt.Equated]

func irtEquate() *function.Function {
	return &function.Function{
		Name:      "irt_equate",
		Help:      "Gives each raw total on one form as the equivalent total on another, from a bank that has both.",
		Example:   `SELECT * FROM irt_equate(irt_fit('lsat'), 'from=["L1", "L2", "L5"]', 'to=["L2", "L3", "L4"]')`,
		Arguments: []function.Argument{modelArgument},
		Options: slices.Concat(
			[]option.Spec{irtFormHandle.Spec, targetFormHandle.Spec, equatingHandle.Spec, normHandle.Spec},
			normalOptions, resourceOptions),
		Table: function.NewTable(equatedRows,
			rawTotalColumn[irt.Equated](),
			realColumn("equated", "The equivalent total on the form to=.",
				func(r equatedRow) float64 { return r.value.Total }),
			flagsColumn(func(r equatedRow) response.Flags { return r.value.Flags }),
		),
	}
}

func equatedRows(c *function.Call) (rows function.Rows[equatedRow], err error) {
	if !irtFormHandle.Given(c.Options) && !targetFormHandle.Given(c.Options) {
		return rows, errors.New("list the two forms' items with from= and to=")
	}
	target, err := readIRTForm(c, targetFormHandle)
	if err != nil {
		return rows, err
	}
	return withIRTForm(c, func(m *irt.Model, from []int) (rows function.Rows[equatedRow], err error) {
		to, err := target.orAll(m)
		if err != nil {
			return rows, err
		}
		equated, err := m.Equate(c.Job, from, to, equatingHandle.Get(c.Options))
		return totalRows(equated), err
	})
}
