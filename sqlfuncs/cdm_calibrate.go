package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/calibrate"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

func gdinaCalibrate() *function.Function {
	return modelFunction(function.Function{
		Name: "gdina_calibrate", Help: "Finds the Q-vector and parameters of each item that a diagnosis model lacks. Its value is the model with them added.",
		Example:   `SELECT item, attributes, pattern, round(p, 2) AS p, round(q_prob, 2) AS q_prob FROM gdina_calibrate('ecpe', gdina_fit('SELECT * FROM ecpe WHERE item <> ''E12''', 'ecpe_q'))`,
		Arguments: responsesAndModel,
		Options: cdmOptions(slices.Concat([]option.Spec{
			option.Choice("method", "How to choose a Q-vector: by penalised regression, by posterior probability, or by BIC given each person's posterior or most probable profile.", calibrate.Methods...),
			option.Choice("model", "The new items' model; by default the bank's, and gdina for a mixed bank.", cdm.Kinds...).Optional(),
			option.Text("qmatrix", "TABLE", "The attributes of those new items whose Q-vector is known."),
			option.Whole("min_n", "30", "An item with fewer answers is flagged and not added.", 1, 1e15),
			option.Text("redo", "TABLE", "Items of the model to calibrate again, as a table or a JSON array."),
			option.NewSwitch("monotone", false, "Whether mastering one more attribute may never lower the chance of success.").Spec,
			option.Choice("prior", "Which probabilities get a weak prior: all, those that the data cannot determine, or none.", model.Weak, model.Auto, model.None),
			seOption, seedOption,
		}, controlOptions)...),
	}, calibrateItems, func(r *calibrate.Result) (function.Rows[*patternRow], error) { return patternRows(r.New) }, calibrationColumns()...)
}

func calibrationColumns() []function.Field[*patternRow] {
	columns := patternColumns()
	pattern := &columns[slices.IndexFunc(columns, func(f function.Field[*patternRow]) bool { return f.Name == "pattern" })]
	pattern.Help += " An item that was left out has one row, where this is NULL."
	pattern.Get = func(r *patternRow) host.Value {
		if r.item.Attributes == nil {
			return host.Null
		}
		return host.Text(r.Pattern.Pattern)
	}
	return append(columns, realColumn("q_prob", "The posterior probability of the chosen Q-vector; NULL for one from qmatrix=.",
		func(r *patternRow) model.Number { return r.item.QProb }))
}

func calibrateItems(c *function.Call) (*calibrate.Result, error) {
	m, err := modelOf[*cdm.Model](c, c.Arguments[1])
	if err != nil {
		return nil, err
	}
	if !m.Population.Stated() {
		c.Options = c.Options.Or("classes", string(cdm.Estimated))
	}
	options, err := calibrationOptions(c)
	if err != nil {
		return nil, err
	}
	result, err := withResponses(c, func(r *reader.Responses) (*calibrate.Result, error) {
		used, err := populated(c, m, r.Data)
		if err != nil {
			return nil, err
		}
		return calibrate.Run(c.Job, used.(*cdm.Model), r.Data, options)
	})
	return recorded(c, result, err)
}

func calibrationOptions(c *function.Call) (options calibrate.Options, err error) {
	o := c.Options
	options = calibrate.Options{
		Control: control(c), Method: calibrate.Method(o.Text("method")), Model: cdm.Kind(o.Text("model")), Monotone: o.Text("monotone") == "on",
		Prior: model.Prior(o.Text("prior")), MinAnswers: o.Int("min_n"), Seed: seed(c), SkipErrors: skipErrors(c), SkipQProb: !c.Reads("q_prob"),
	}
	if o.Has("qmatrix") {
		if options.Known, err = bank.QMatrix(c.Conn, o.Text("qmatrix")); err != nil {
			return options, fmt.Errorf("qmatrix=: %w", err)
		}
	}
	if o.Has("redo") {
		if options.Redo, err = bank.Items(c.Conn, o.Text("redo")); err != nil {
			return options, fmt.Errorf("redo=: %w", err)
		}
	}
	return options, nil
}
