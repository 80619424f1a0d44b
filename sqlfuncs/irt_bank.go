package sqlfuncs

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	addItemsHandle = option.NewText("add", "MODEL",
		"Items to add, which must be on the same scale. The population and the norm stay.")
	retireItemsHandle = option.NewText("retire", "ITEMS",
		"Items that still score old answers but are never offered, as a table, a query or a JSON array.")
	dropItemsHandle = option.NewText("drop", "ITEMS", "Items to take out. One that add= also has is replaced.")
)

func irtBank() *function.Function {
	return modelFunction(function.Function{
		Name: "irt_bank",
		Help: "Gives any IRT model's rows as irt_fit would, or its JSON, with items added, retired or dropped. " +
			"This is also how a typed-in table gets stored.",
		Example:   "SELECT item, model, a, b, d FROM irt_bank('SELECT ''q1'' AS item, 1.2 AS a, -0.5 AS b')",
		Arguments: []function.Argument{modelArgument},
		Options: slices.Concat([]option.Spec{
			addItemsHandle.Spec, retireItemsHandle.Spec, dropItemsHandle.Spec,
		}, normalOptions),
	}, editIRTBank, irtRows, irtColumns()...)
}

func editIRTBank(c *function.Call) (*irt.Model, error) {
	var edits irt.Edits
	var err error
	edits.Add, err = optionalModel[*irt.Model](c, addItemsHandle.Key)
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
	return withModel(c, func(m *irt.Model) (*irt.Model, error) { return m.Edit(edits) })
}

// irtItemList reads the items that an option lists. It returns nil if the option is not given.
func irtItemList(c *function.Call, list option.Handle[string]) ([]response.ID, error) {
	if !list.Given(c.Options) {
		return nil, nil
	}
	ids, err := bank.Items(c.Conn, list.Get(c.Options))
	if err != nil {
		return nil, fmt.Errorf("%s=: %w", list.Key, err)
	}
	return ids, nil
}

type irtRow struct {
	*irt.Item
	dimension string
	bank      *irt.Bank
	codes     func(item response.ID) host.Value
}

func irtRows(m *irt.Model) (function.Rows[irtRow], error) {
	codes := m.Reading.RowCodes()
	rows := make([]irtRow, 0, len(m.Items))
	for i := range m.Items {
		item := &m.Items[i]
		if item.Loadings == nil {
			rows = append(rows, irtRow{Item: item, bank: &m.Bank, codes: codes})
		}
		for k := range item.Loadings {
			row := item.Row(k)
			rows = append(rows, irtRow{Item: &row.Item, dimension: row.Dimension, bank: &m.Bank, codes: codes})
		}
	}
	return function.Rows[irtRow]{Outer: len(rows), Inner: 1, At: func(i, _ int) irtRow { return rows[i] }}, nil
}

// normalMoments returns unknown figures where a mean and an SD would not describe the population, so that a table
// copy says why it cannot score, and does not score differently.
func normalMoments(p irt.Population) irt.Distribution {
	if p.IsNormal() {
		return p.Distribution
	}
	return irt.Distribution{Mean: model.Unknown, SD: model.Unknown}
}

func (r irtRow) population() irt.Distribution { return normalMoments(r.bank.Population) }

func (r irtRow) norm() irt.Distribution {
	for _, dimension := range r.bank.Norm.Dimensions {
		if dimension.Name == r.dimension {
			return irt.Distribution{Mean: dimension.Mean, SD: dimension.SD}
		}
	}
	return normalMoments(irt.Population{Distribution: r.bank.Norm})
}

// correlations completes the norm of a model with dimensions, so that a table copy scores as the model does.
func (r irtRow) correlations() host.Value {
	with := map[string]model.Number{}
	for _, c := range r.bank.Norm.Correlations {
		switch r.dimension {
		case c.Dimension:
			with[c.Other] = c.Correlation
		case c.Other:
			with[c.Dimension] = c.Correlation
		}
	}
	text, err := host.JSON(with)
	if len(with) == 0 || err != nil {
		return host.Null
	}
	return text
}

func (r irtRow) answers() host.Value {
	text, err := host.JSON(r.Answers)
	if r.Answers == nil || err != nil {
		return host.Null
	}
	return text
}

// dimensionValue is NULL in a model with one dimension, which has no name.
func dimensionValue(name string) host.Value {
	if name == "" {
		return host.Null
	}
	return host.Text(name)
}

func irtColumns() []function.Field[irtRow] {
	return []function.Field[irtRow]{
		itemColumn(func(r irtRow) response.ID { return r.ID }),
		textColumn("model", "The item's model.", func(r irtRow) irt.Kind { return r.Kind }),
		function.NewField("n", function.Integer, "The number of answers.",
			func(r irtRow) host.Value { return host.Count(r.N) }),
		realColumn("mean", "The mean score.", func(r irtRow) model.Number { return r.Mean }),
		realColumn("a", "The slope, or discrimination.", func(r irtRow) model.Number { return r.A }),
		realColumn("b", "The difficulty; of a polytomous item, the mean of its steps.",
			func(r irtRow) model.Number { return r.B }),
		realColumn("c", "The chance of guessing rightly; NULL for a polytomous item.",
			func(r irtRow) model.Number { return r.C }),
		realColumn("d", "The intercept, −scale · a · b. On several dimensions, a here is the length of the slopes.",
			func(r irtRow) model.Number { return r.D }),
		arrayColumn("steps", "A polytomous item's thresholds on the scale of θ, as a JSON array.",
			func(r irtRow) []model.Number { return r.Steps }),
		realColumn("se_a", "The standard error of a; NULL where it is fixed.",
			func(r irtRow) model.Number { return r.SEA }).Needs(standardErrors),
		realColumn("se_b", "The standard error of b.", func(r irtRow) model.Number {
			return r.SEB
		}).Needs(standardErrors),
		realColumn("se_c", "The standard error of c.", func(r irtRow) model.Number {
			return r.SEC
		}).Needs(standardErrors),
		arrayColumn("se_steps", "The standard errors of the steps.", func(r irtRow) []model.Number {
			return r.SESteps
		}).Needs(standardErrors),
		realColumn("scale", "The constant in the formula.", func(r irtRow) float64 { return r.Scale }),
		realColumn("pop_mean", "The mean of the cohort that was fitted; NULL with groups, dimensions or a histogram.",
			func(r irtRow) model.Number { return r.population().Mean }),
		realColumn("pop_sd", "That cohort's SD.", func(r irtRow) model.Number { return r.population().SD }),
		flagsColumn(func(r irtRow) response.Flags { return r.Flags }),
		realColumn("norm_mean", "The mean of the norm, by which persons are scored; NULL with a histogram.",
			func(r irtRow) model.Number { return r.norm().Mean }),
		realColumn("norm_sd", "The norm's SD.", func(r irtRow) model.Number { return r.norm().SD }),
		realColumn("displacement", "How much harder an anchor was in these responses than its b says.",
			func(r irtRow) model.Number { return r.Displacement }),
		function.NewField("dimension", function.Text, "The dimension that a is the slope on; NULL with only one.",
			func(r irtRow) host.Value { return dimensionValue(r.dimension) }),
		function.NewField("answers", function.Text,
			"A nominal item's raw answers, each with its a and d, as a JSON array.",
			irtRow.answers).Needs(standardErrors),
		function.NewField("correlations", function.Text,
			"The norm's correlations of the row's dimension with the others, as a JSON object.", irtRow.correlations),
		codesColumn(func(r irtRow) host.Value { return r.codes(r.ID) }),
	}
}
