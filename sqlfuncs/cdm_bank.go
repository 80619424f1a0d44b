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

func dinaRows(m *cdm.Model) (function.Rows[*cdm.Item], error) {
	parts := make([]*cdm.Item, 0, len(m.Items))
	for i := range m.Items {
		parts = append(parts, m.Items[i].Parts()...)
	}
	return function.Rows[*cdm.Item]{Outer: len(parts), Inner: 1, At: func(i, _ int) *cdm.Item { return parts[i] }}, nil
}

func dinaColumns() []function.Field[*cdm.Item] {
	return []function.Field[*cdm.Item]{
		itemColumn(func(it *cdm.Item) response.ID { return it.ID }),
		textColumn("model", "The item's model.", func(it *cdm.Item) cdm.Kind { return it.Kind }),
		arrayColumn("attributes", attributesHelp, func(it *cdm.Item) []string { return it.Attributes }),
		function.NewField("n", function.Integer, "The number of answers.",
			func(it *cdm.Item) host.Value { return host.Count(it.N) }),
		realColumn("mean", "The share of them that is right.", func(it *cdm.Item) model.Number { return it.Mean }),
		realColumn("guess", "The chance of a right answer without what the item needs.",
			func(it *cdm.Item) model.Number { return it.Guess }),
		realColumn("slip", "The chance of a wrong answer with it.", func(it *cdm.Item) model.Number { return it.Slip }),
		realColumn("se_guess", "The standard error of guess.",
			func(it *cdm.Item) model.Number { return it.SEGuess }).Needs(standardErrors),
		realColumn("se_slip", "The standard error of slip.",
			func(it *cdm.Item) model.Number { return it.SESlip }).Needs(standardErrors),
		flagsColumn(func(it *cdm.Item) response.Flags { return it.Flags }),
		stepColumn(func(it *cdm.Item) *cdm.Item { return it }),
	}
}

// patternRow is one pattern of an item or of a step.
type patternRow struct {
	item *cdm.Item
	*cdm.Pattern
}

func allPatternRows(m *cdm.Model) (function.Rows[*patternRow], error) { return patternRows(m.Items) }

func patternRows(items []cdm.Item) (function.Rows[*patternRow], error) {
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
				rows = append(rows, patternRow{item, &item.Patterns[pattern]})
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
	return append(patternColumns(), stepColumn(func(r *patternRow) *cdm.Item { return r.item }))
}
