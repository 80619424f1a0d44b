package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

func psyqlVersion() *function.Function {
	return &function.Function{
		Name: "psyql_version", Help: "Gives the release of psyql.", Example: "SELECT psyql_version()",
		Pure: func([]host.Value) (host.Value, error) { return host.Text(model.Version), nil },
	}
}

type helpRow struct{ function, kind, name, help string }

func psyqlHelp() *function.Function {
	return &function.Function{
		Name: "psyql_help", Help: "Lists every function, argument, option and column, with a line on each.",
		Example: "SELECT name, help FROM psyql_help WHERE function = 'cdm_classes' AND kind = 'column'",
		Table: function.NewTable(func(*function.Call) (function.Rows[*helpRow], error) {
			return function.List(helpRows()), nil
		},
			textColumn("function", "The function.", func(r *helpRow) string { return r.function }),
			textColumn("kind", "What the row is about: function, argument, option or column.", func(r *helpRow) string {
				return r.kind
			}),
			textColumn("name", "Its name; for a function, how it is called.", func(r *helpRow) string {
				return r.name
			}),
			textColumn("help", "What it is for.", func(r *helpRow) string { return r.help }),
		),
	}
}

func helpRows() (rows []helpRow) {
	for _, f := range All() {
		rows = append(rows, helpRow{f.Name, "function", f.Signature(), f.Help + " (" + f.Forms() + ")"})
		for _, argument := range f.Arguments {
			rows = append(rows, helpRow{f.Name, "argument", argument.Name, argument.Help})
		}
		for _, spec := range f.Options {
			rows = append(rows, helpRow{f.Name, "option", spec.Key, spec.Shape + ": " + spec.Meaning()})
		}
		if f.Table != nil {
			for _, column := range f.Table.Columns {
				rows = append(rows, helpRow{f.Name, "column", column.Name, column.Help})
			}
		}
	}
	return rows
}
