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

var (
	calibrationMethodHandle = option.NewChoice("method",
		"How to choose a Q-vector: by penalised regression (scad), by posterior probability (bayes), by BIC given "+
			"each person's posterior (sie) or most probable profile (jea), or by the purest split (igeocm, gini).",
		calibrate.Methods...)
	newItemModelHandle = option.NewChoice("model",
		"The new items' model; by default the bank's, and gdina for a mixed bank.", cdm.Kinds...).Optional()
	knownQHandle = option.NewText("qmatrix", "TABLE",
		"The attributes of those new items whose Q-vector is known. They may be new to the bank.")
	leastAnswersHandle = option.NewWhole("min_n", "30", "An item with fewer answers is flagged and not added.", 1, 1e15)
	redoHandle         = option.NewText("redo", "TABLE",
		"Items of the model to calibrate again, as a table or a JSON array.")
	newItemPriorHandle = option.NewChoice("prior",
		"Which probabilities get a weak prior: all, those that the data cannot determine, or none.",
		model.Weak, model.Auto, model.None)

	qProbability = function.NewNeed("the probability of a Q-vector")
)

func gdinaCalibrate() *function.Function {
	rows := func(r *calibrate.Result) (function.Rows[*patternRow], error) { return patternRows(r.New, nil) }
	return modelFunction(function.Function{
		Name: "gdina_calibrate",
		Help: "Finds the Q-vector and parameters of each item that a diagnosis model lacks. " +
			"Its value is the model with them added.",
		Example: "SELECT item, attributes, pattern, round(p, 2) AS p, round(q_prob, 2) AS q_prob " +
			"FROM gdina_calibrate('ecpe', gdina_fit('SELECT * FROM ecpe WHERE item <> ''E12''', 'ecpe_q'))",
		Arguments: responsesAndModel,
		Options: cdmOptions(
			calibrationMethodHandle.Spec, newItemModelHandle.Spec, knownQHandle.Spec, leastAnswersHandle.Spec,
			redoHandle.Spec, monotoneHandle.Spec, newItemPriorHandle.Spec, errorsHandle.Spec, seedHandle.Spec,
			toleranceHandle.Spec, maxIterationsHandle.Spec,
		),
	}, calibrateItems, rows, calibrationColumns()...)
}

func calibrationColumns() []function.Field[*patternRow] {
	columns := patternColumns()
	at := slices.IndexFunc(columns, func(f function.Field[*patternRow]) bool { return f.Name == "pattern" })
	columns[at].Help += " An item that was left out has one row, where this is NULL."
	columns[at].Get = func(r *patternRow) host.Value {
		if r.item.Attributes == nil {
			return host.Null
		}
		return host.Text(r.Pattern.Pattern)
	}
	probability := realColumn("q_prob", "The posterior probability of the chosen Q-vector; NULL for one from qmatrix=.",
		func(r *patternRow) model.Number { return r.item.QProb })
	return append(columns, probability.Needs(qProbability))
}

func calibrateItems(c *function.Call) (*calibrate.Result, error) {
	m, err := modelOf[*cdm.Model](c, c.Arguments[1])
	if err != nil {
		return nil, err
	}
	if !m.Population.Stated() {
		c.Options = classesHandle.Or(c.Options, string(cdm.AutoClasses))
	}
	options, err := calibrationOptions(c)
	if err != nil {
		return nil, err
	}
	result, err := withResponses(c, func(r *reader.Responses) (*calibrate.Result, error) {
		used, err := diagnosisPopulated(c, m, r.Data)
		if err != nil {
			return nil, err
		}
		grown, err := calibrate.Run(c.Job, used, r.Data, options)
		// A table of items has no way of reading answers to keep, so it takes this call's.
		if err == nil && !m.Population.Stated() {
			grown.Reading = r.Reading
		}
		return grown, err
	})
	result, err = recorded(c, result, err)
	// The bank's groups are still found in the column that its fit used.
	if column, grouped := m.Options[personGroupHandle.Key]; grouped && err == nil {
		result.Options[personGroupHandle.Key] = column
	}
	return result, err
}

func calibrationOptions(c *function.Call) (options calibrate.Options, err error) {
	prior := newItemPriorHandle.Get(c.Options)
	options = calibrate.Options{
		Control:    control(c),
		Method:     calibrationMethodHandle.Get(c.Options),
		Model:      newItemModelHandle.Get(c.Options),
		Monotone:   monotoneHandle.Get(c.Options).Holds(prior),
		Prior:      prior,
		MinAnswers: leastAnswersHandle.Get(c.Options),
		Seed:       seed(c),
		SkipErrors: skipErrors(c),
		SkipQProb:  !c.Needs(qProbability),
	}
	if knownQHandle.Given(c.Options) {
		options.Known, err = bank.QMatrix(c.Conn, knownQHandle.Get(c.Options))
		if err != nil {
			return options, fmt.Errorf("qmatrix=: %w", err)
		}
	}
	if redoHandle.Given(c.Options) {
		options.Redo, err = bank.Items(c.Conn, redoHandle.Get(c.Options))
		if err != nil {
			return options, fmt.Errorf("redo=: %w", err)
		}
	}
	return options, nil
}
