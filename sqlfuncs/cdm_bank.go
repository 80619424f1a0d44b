package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

func cdmBank() *function.Function {
	add := addItemsHandle.Explained("Items to add. The population stays, and gains any attributes that it lacks.")
	return modelFunction(function.Function{
		Name: "cdm_bank",
		Help: "Gives any diagnosis model's rows as gdina_fit would, or its JSON, with items added, " +
			"retired or dropped. " +
			"This is also how a typed-in table gets stored.",
		Example: `SELECT item, pattern, p FROM cdm_bank(` +
			`'SELECT ''q1'' AS item, ''["add", "carry"]'' AS attributes, 0.2 AS guess, 0.1 AS slip')`,
		Arguments: []function.Argument{modelArgument},
		Options: []option.Spec{
			add.Spec, retireItemsHandle.Spec, dropItemsHandle.Spec, uniformOption, routeHandle.Spec,
		},
	}, editDiagnosisBank, allPatternRows, steppedPatternColumns()...)
}

func editDiagnosisBank(c *function.Call) (_ *cdm.Model, err error) {
	var edits cdm.Edits
	edits.Add, err = optionalModel[*cdm.Model](c, addItemsHandle.Key)
	if err != nil {
		return nil, err
	}
	edits.Retire, err = irtItemList(c, retireItemsHandle)
	if err != nil {
		return nil, err
	}
	edits.Drop, err = irtItemList(c, dropItemsHandle)
	if err != nil {
		return nil, err
	}
	return withModel(c, func(m *cdm.Model) (*cdm.Model, error) { return m.Edit(edits) })
}

const attributesHelp = "The attributes that the item needs, as a JSON array."

// stepColumn is NULL for an item that is scored 0 or 1.
func stepColumn[R any](item func(R) *cdm.Item) function.Field[R] {
	return function.NewField("step", function.Integer, "Of an item scored 0, 1, 2, …: the step to that score.",
		func(row R) host.Value {
			if step := item(row).Step; step > 0 {
				return host.Int(step)
			}
			return host.Null
		})
}

// carried is what each row says of its model, so that a table of the rows reads and judges answers as the model does.
type carried struct {
	codes func(item response.ID) host.Value
	flat  host.Value
}

func carriedBy(m *cdm.Model) *carried {
	c := &carried{codes: m.Reading.RowCodes()}
	var flat []string
	for _, attribute := range m.Population.Attributes {
		if attribute.Flags.Has(response.Flat) {
			flat = append(flat, attribute.Name)
		}
	}
	if flat != nil {
		c.flat = host.Array(flat)
	}
	return c
}

func carriedColumns[R any](of func(R) (*cdm.Item, *carried)) []function.Field[R] {
	return []function.Field[R]{
		codesColumn(func(row R) host.Value {
			item, c := of(row)
			return c.codes(item.ID)
		}),
		function.NewField("flat_attributes", function.Text,
			"The model's attributes that are flagged flat, as a JSON array.", func(row R) host.Value {
				_, c := of(row)
				return c.flat
			}),
	}
}

// dinaRow is an item or a step.
type dinaRow struct {
	*cdm.Item
	carried *carried
}

func dinaRows(m *cdm.Model) (function.Rows[*dinaRow], error) {
	c := carriedBy(m)
	rows := make([]dinaRow, 0, len(m.Items))
	for i := range m.Items {
		for _, part := range m.Items[i].Parts() {
			rows = append(rows, dinaRow{part, c})
		}
	}
	return function.List(rows), nil
}

func dinaColumns() []function.Field[*dinaRow] {
	columns := []function.Field[*dinaRow]{
		itemColumn(func(it *dinaRow) response.ID { return it.ID }),
		textColumn("model", "The item's model.", func(it *dinaRow) cdm.Kind { return it.Kind }),
		arrayColumn("attributes", attributesHelp, func(it *dinaRow) []string { return it.Attributes }),
		function.NewField("n", function.Integer, "The number of answers.",
			func(it *dinaRow) host.Value { return host.Count(it.N) }),
		realColumn("mean", "The share of them that is right.", func(it *dinaRow) model.Number { return it.Mean }),
		realColumn("guess", "The chance of a right answer without what the item needs.",
			func(it *dinaRow) model.Number { return it.Guess }),
		realColumn("slip", "The chance of a wrong answer with it.", func(it *dinaRow) model.Number { return it.Slip }),
		realColumn("se_guess", "The standard error of guess.",
			func(it *dinaRow) model.Number { return it.SEGuess }).Needs(standardErrors),
		realColumn("se_slip", "The standard error of slip.",
			func(it *dinaRow) model.Number { return it.SESlip }).Needs(standardErrors),
		flagsColumn(func(it *dinaRow) response.Flags { return it.Flags }),
		stepColumn(func(it *dinaRow) *cdm.Item { return it.Item }),
	}
	return append(columns, carriedColumns(func(r *dinaRow) (*cdm.Item, *carried) { return r.Item, r.carried })...)
}

// patternRow is one pattern of an item or of a step.
type patternRow struct {
	item *cdm.Item
	*cdm.Pattern
	carried *carried
}

func allPatternRows(m *cdm.Model) (function.Rows[*patternRow], error) {
	return patternRows(m.Items, carriedBy(m))
}

func patternRows(items []cdm.Item, c *carried) (function.Rows[*patternRow], error) {
	var rows []patternRow
	for i := range items {
		for _, item := range items[i].Parts() {
			if len(item.Attributes) > cdm.MaxItemAttributes {
				return function.Rows[*patternRow]{}, fmt.Errorf(
					"item %s needs %d attributes and the limit for a row per pattern is %d; "+
						"use dina_fit or psyql_dina_items",
					item.ID, len(item.Attributes), cdm.MaxItemAttributes)
			}
			for pattern := range item.Patterns {
				rows = append(rows, patternRow{item, &item.Patterns[pattern], c})
			}
		}
	}
	return function.List(rows), nil
}

func patternColumns() []function.Field[*patternRow] {
	return []function.Field[*patternRow]{
		itemColumn(func(r *patternRow) response.ID { return r.item.ID }),
		textColumn("model", "The item's model.", func(r *patternRow) cdm.Kind { return r.item.Kind }),
		arrayColumn("attributes", attributesHelp, func(r *patternRow) []string { return r.item.Attributes }),
		textColumn("pattern", "A digit for each of attributes: 1 for mastered.",
			func(r *patternRow) string { return r.Pattern.Pattern }),
		realColumn("n", "The expected number of the item's takers who have this pattern.",
			func(r *patternRow) model.Number { return r.N }),
		realColumn("p", "Their chance of a right answer.", func(r *patternRow) model.Number { return r.P }),
		realColumn("se", "The standard error of p.", func(r *patternRow) model.Number {
			return r.SE
		}).Needs(standardErrors),
		realColumn("delta", "The effect of the pattern's attributes together, under the link.",
			func(r *patternRow) model.Number { return r.Delta }),
		flagsColumn(func(r *patternRow) response.Flags { return r.Flags }),
	}
}

func steppedPatternColumns() []function.Field[*patternRow] {
	columns := append(patternColumns(), stepColumn(func(r *patternRow) *cdm.Item { return r.item }))
	return append(columns, carriedColumns(func(r *patternRow) (*cdm.Item, *carried) { return r.item, r.carried })...)
}
