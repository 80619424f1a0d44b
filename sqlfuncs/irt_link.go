package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	linkMethodHandle = option.NewChoice("method",
		"What is matched: the expected totals, each item's curves, or the thresholds' mean and SD.",
		irt.StockingLord, irt.Haebara, irt.MeanSigma)
	linkPurifyHandle = option.NewSwitch("purify", true, "Whether the items that have drifted are left out of the line.")
	linkDriftHandle  = option.NewNumber("drift", "0.3",
		"How many logits apart an item's two curves must lie, beyond sampling error, for it to have drifted.", 1e-6,
		1e9)
)

type commonItemRow struct {
	*irt.CommonItem
	line *irt.Line
}

func irtLink() *function.Function {
	return modelFunction(function.Function{
		Name: "irt_link",
		Help: "Puts a model on a reference's scale through the items that they share, and shows which of those drift.",
		Example: "SELECT item, b, b_linked, b_reference, curve_drift, slope, intercept FROM irt_link(" +
			"irt_fit('SELECT * FROM ecpe WHERE person <= 1500'), irt_fit('SELECT * FROM ecpe " +
			"WHERE person > 1500')) LIMIT 3",
		Arguments: []function.Argument{
			modelArgument,
			{Name: "reference", Help: "The model whose scale is wanted, in any of the same forms."},
		},
		Options: slices.Concat(
			[]option.Spec{linkMethodHandle.Spec, linkPurifyHandle.Spec, linkDriftHandle.Spec}, normalOptions),
	}, linkIRT, commonItemRows,
		itemColumn(func(r commonItemRow) response.ID { return r.ID }),
		realColumn("b", "The difficulty in the model.", func(r commonItemRow) model.Number { return r.B }),
		realColumn("b_linked", "That difficulty on the reference's scale.",
			func(r commonItemRow) model.Number { return r.Linked }),
		realColumn("b_reference", "The difficulty in the reference.",
			func(r commonItemRow) model.Number { return r.Reference }),
		realColumn("drift", "b_linked − b_reference.", func(r commonItemRow) model.Number {
			return r.Linked - r.Reference
		}),
		flagsColumn(func(r commonItemRow) response.Flags { return r.Flags }),
		realColumn("curve_drift",
			"How far apart the two whole curves lie, as the shift in logits that differs as much.",
			func(r commonItemRow) float64 { return r.CurveDrift }),
		intColumn("used", "1 if the item helped to set the line, and otherwise 0.", func(r commonItemRow) int {
			if r.Used {
				return 1
			}
			return 0
		}),
		realColumn("slope", "The line's slope: an ability θ in the model becomes intercept + slope · θ.",
			func(r commonItemRow) model.Number { return r.line.Slope }),
		realColumn("intercept", "The line's intercept.", func(r commonItemRow) model.Number {
			return r.line.Intercept
		}),
		realColumn("se_slope", "The slope's linking error, by a jackknife over the items used; NULL where it is fixed.",
			func(r commonItemRow) model.Number { return r.line.SESlope }),
		realColumn("se_intercept", "The intercept's linking error.",
			func(r commonItemRow) model.Number { return r.line.SEIntercept }),
	)
}

func linkIRT(c *function.Call) (*irt.Linked, error) {
	reference, err := modelOf[*irt.Model](c, c.Arguments[1])
	if err != nil {
		return nil, err
	}
	return withModel(c, func(m *irt.Model) (*irt.Linked, error) {
		return irt.Link(c.Job, m, reference, irt.LinkOptions{
			Method:      linkMethodHandle.Get(c.Options),
			MostDrift:   linkDriftHandle.Get(c.Options),
			KeepDrifted: !linkPurifyHandle.Get(c.Options),
		})
	})
}

func commonItemRows(linked *irt.Linked) (function.Rows[commonItemRow], error) {
	at := func(i, _ int) commonItemRow { return commonItemRow{&linked.Common[i], linked.Link} }
	return function.Rows[commonItemRow]{Outer: len(linked.Common), Inner: 1, At: at}, nil
}
