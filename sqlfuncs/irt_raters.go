package sqlfuncs

import (
	"errors"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

func irtRaters() *function.Function {
	return &function.Function{
		Name: "irt_raters",
		Help: "Gives each rater's severity and fit, from a model that was fitted with rater=.",
		Example: "SELECT rater, n, severity, se FROM irt_raters(irt_fit(" +
			"'SELECT *, (person + length(item)) % 2 AS marker FROM science', 'model=pcm', 'rater=marker'))",
		Arguments: []function.Argument{modelArgument},
		Table:     function.NewTable(raterRows, raterColumns()...),
	}
}

func raterRows(c *function.Call) (function.Rows[*irt.Rater], error) {
	m, err := modelOf[*irt.Model](c, c.Arguments[0])
	if err != nil {
		return function.Rows[*irt.Rater]{}, err
	}
	if len(m.Raters) == 0 {
		return function.Rows[*irt.Rater]{}, errors.New("the model has no raters; fit it with rater=COLUMN, " +
			"and give the fit's JSON or its name in psyql_models, since a table of items does not hold them")
	}
	at := func(i, _ int) *irt.Rater { return &m.Raters[i] }
	return function.Rows[*irt.Rater]{Outer: len(m.Raters), Inner: 1, At: at}, nil
}

func raterColumns() []function.Field[*irt.Rater] {
	return []function.Field[*irt.Rater]{
		function.NewField("rater", function.ID, "The rater's id.", func(r *irt.Rater) host.Value { return r.ID }),
		function.NewField("n", function.Integer, "The number of scores that the rater gave.",
			func(r *irt.Rater) host.Value { return host.Count(r.N) }),
		realColumn("severity", "How much harder the rater makes every item, on the scale of b. Severities sum to 0.",
			func(r *irt.Rater) model.Number { return r.Severity }),
		realColumn("se", "The standard error of the severity.", func(r *irt.Rater) model.Number { return r.SE }),
		flagsColumn(func(r *irt.Rater) response.Flags { return r.Flags }),
		realColumn("infit",
			"The squared residuals over their expectation: above 1 is erratic, and below 1 too uniform.",
			func(r *irt.Rater) model.Number { return r.Infit }),
		realColumn("outfit", "The mean squared standardised residual, which a few surprising scores raise.",
			func(r *irt.Rater) model.Number { return r.Outfit }),
	}
}
