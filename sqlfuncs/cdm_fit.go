package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

var monotoneOption = option.Choice("monotone", "Whether mastering one more attribute may never lower the chance of success.", "off", "on")

func diagnosisOptions(own ...option.Spec) []option.Spec {
	return fitOptions(append(own,
		monotoneOption,
		option.Choice("classes", "The population: a free proportion for each profile, all equal, independent attributes, or free within sets of attributes that share items.",
			cdm.Estimated, cdm.Uniform, cdm.Independent, cdm.Blocks),
		option.Text("hierarchy", "TABLE", "Prerequisites, as rows of (attribute, requires)."),
	)...)
}

func dinaFit() *function.Function {
	return modelFunction(function.Function{
		Name: "dina_fit", Help: "Fits the DINA or DINO model: a guess and a slip for each item.",
		Example:   "SELECT item, attributes, guess, slip FROM dina_fit('ecpe', 'ecpe_q') LIMIT 3",
		Arguments: []function.Argument{responsesArgument, qmatrixArgument},
		Options:   diagnosisOptions(option.Choice("model", "Whether an item needs all of its attributes, or any one.", cdm.DINA, cdm.DINO)),
	}, fitDiagnosis, func(m *cdm.Model) (function.Rows[*cdm.Item], error) { return function.List(m.Items), nil }, dinaColumns()...)
}

func gdinaFit() *function.Function {
	return modelFunction(function.Function{
		Name: "gdina_fit", Help: "Fits the G-DINA model or a reduced form: a chance of success for each pattern of an item's attributes.",
		Example:   "SELECT item, attributes, pattern, round(p, 2) AS p, round(se, 2) AS se FROM gdina_fit('ecpe', 'ecpe_q') WHERE item = 'E3'",
		Arguments: []function.Argument{responsesArgument, qmatrixArgument},
		Options: diagnosisOptions(
			option.Choice("model", "The item model.", cdm.Kinds...),
			option.Choice("link", "The scale of delta.", cdm.Links...).With("model=gdina"),
		),
	}, fitDiagnosis, allPatternRows, patternColumns()...)
}

func fitDiagnosis(c *function.Call) (m *cdm.Model, err error) {
	o := c.Options
	options := cdm.FitOptions{
		Control: control(c), Model: cdm.Kind(o.Text("model")), Link: cdm.Link(o.Text("link")), Monotone: o.Text("monotone") == "on",
		Classes: cdm.Classes(o.Text("classes")), Prior: model.Prior(o.Text("prior")), Starts: o.Int("starts"), Seed: seed(c), SkipErrors: skipErrors(c),
	}
	q, err := bank.QMatrix(c.Conn, c.Arguments[1])
	if err != nil {
		return nil, err
	}
	if o.Has("hierarchy") {
		if options.Hierarchy, err = bank.Hierarchy(c.Conn, o.Text("hierarchy")); err != nil {
			return nil, fmt.Errorf("hierarchy=: %w", err)
		}
	}
	if options.Start, err = optionalModel[*cdm.Model](c, "start"); err != nil {
		return nil, err
	}
	m, err = withResponses(c, func(r *reader.Responses) (*cdm.Model, error) { return cdm.Fit(c.Job, r.Data, q, options) })
	return recorded(c, m, err)
}

var uniformOption = option.Choice("classes", "Diagnosis: use a uniform population, which a table of items needs.", cdm.Uniform).Optional()

func cdmBank() *function.Function {
	return modelFunction(function.Function{
		Name: "cdm_bank", Help: "Gives any diagnosis model's rows as gdina_fit would, or its JSON, which is how a typed-in table gets stored.",
		Example:   `SELECT item, pattern, p FROM cdm_bank('SELECT ''q1'' AS item, ''["add", "carry"]'' AS attributes, 0.2 AS guess, 0.1 AS slip')`,
		Arguments: []function.Argument{modelArgument}, Options: []option.Spec{uniformOption},
	}, func(c *function.Call) (*cdm.Model, error) {
		return withModel(c, func(m *cdm.Model) (*cdm.Model, error) { return m, nil })
	}, allPatternRows, patternColumns()...)
}

const attributesHelp = "The attributes that the item needs, as a JSON array."

func dinaColumns() []function.Field[*cdm.Item] {
	return []function.Field[*cdm.Item]{
		itemColumn(func(it *cdm.Item) response.ID { return it.ID }),
		textColumn("model", "The item's model.", func(it *cdm.Item) cdm.Kind { return it.Kind }),
		arrayColumn("attributes", attributesHelp, func(it *cdm.Item) []string { return it.Attributes }),
		function.NewField("n", function.Integer, "The number of answers.", func(it *cdm.Item) host.Value { return host.Count(it.N) }),
		realColumn("mean", "The share of them that is right.", func(it *cdm.Item) model.Number { return it.Mean }),
		realColumn("guess", "The chance of a right answer without what the item needs.", func(it *cdm.Item) model.Number { return it.Guess }),
		realColumn("slip", "The chance of a wrong answer with it.", func(it *cdm.Item) model.Number { return it.Slip }),
		realColumn("se_guess", "The standard error of guess.", func(it *cdm.Item) model.Number { return it.SEGuess }),
		realColumn("se_slip", "The standard error of slip.", func(it *cdm.Item) model.Number { return it.SESlip }),
		flagsColumn(func(it *cdm.Item) response.Flags { return it.Flags }),
	}
}

type patternRow struct {
	item *cdm.Item
	*cdm.Pattern
}

func allPatternRows(m *cdm.Model) (function.Rows[*patternRow], error) { return patternRows(m.Items) }

func patternRows(items []cdm.Item) (function.Rows[*patternRow], error) {
	var rows []patternRow
	for i := range items {
		item := &items[i]
		if len(item.Attributes) > cdm.MaxItemAttributes {
			return function.Rows[*patternRow]{}, fmt.Errorf("item %s needs %d attributes and the limit for a row per pattern is %d; use dina_fit or psyql_dina_items", item.ID, len(item.Attributes), cdm.MaxItemAttributes)
		}
		for pattern := range item.Patterns {
			rows = append(rows, patternRow{item, &item.Patterns[pattern]})
		}
	}
	return function.List(rows), nil
}

func patternColumns() []function.Field[*patternRow] {
	return []function.Field[*patternRow]{
		itemColumn(func(r *patternRow) response.ID { return r.item.ID }),
		textColumn("model", "The item's model.", func(r *patternRow) cdm.Kind { return r.item.Kind }),
		arrayColumn("attributes", attributesHelp, func(r *patternRow) []string { return r.item.Attributes }),
		textColumn("pattern", "A digit for each of attributes: 1 for mastered.", func(r *patternRow) string { return r.Pattern.Pattern }),
		realColumn("n", "The expected number of the item's takers who have this pattern.", func(r *patternRow) model.Number { return r.N }),
		realColumn("p", "Their chance of a right answer.", func(r *patternRow) model.Number { return r.P }),
		realColumn("se", "The standard error of p.", func(r *patternRow) model.Number { return r.SE }),
		realColumn("delta", "The effect of the pattern's attributes together, under the link.", func(r *patternRow) model.Number { return r.Delta }),
		flagsColumn(func(r *patternRow) response.Flags { return r.Flags }),
	}
}
