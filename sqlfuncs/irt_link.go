package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

func irtLink() *function.Function {
	return modelFunction(function.Function{
		Name: "irt_link", Help: "Puts a model on a reference's scale through the items that they share, and shows which of those drift.",
		Example:   "SELECT * FROM irt_link(irt_fit('SELECT * FROM ecpe WHERE person <= 1500'), irt_fit('SELECT * FROM ecpe WHERE person > 1500')) LIMIT 3",
		Arguments: []function.Argument{modelArgument, {Name: "reference", Help: "The model whose scale is wanted, in any of the same forms."}},
		Options:   append([]option.Spec{option.Choice("method", "What is matched: the expected totals, each item's curves, or the thresholds' mean and SD.", irt.StockingLord, irt.Haebara, irt.MeanSigma)}, normalOptions...),
	}, func(c *function.Call) (*irt.Linked, error) {
		reference, err := modelOf[*irt.Model](c, c.Arguments[1])
		if err != nil {
			return nil, err
		}
		return withModel(c, func(m *irt.Model) (*irt.Linked, error) {
			return irt.Link(c.Job, m, reference, irt.LinkMethod(c.Options.Text("method")))
		})
	}, func(l *irt.Linked) (function.Rows[*irt.CommonItem], error) { return function.List(l.Common), nil },
		itemColumn(func(r *irt.CommonItem) response.ID { return r.ID }),
		realColumn("b", "The difficulty in the model.", func(r *irt.CommonItem) model.Number { return r.B }),
		realColumn("b_linked", "That difficulty on the reference's scale.", func(r *irt.CommonItem) model.Number { return r.Linked }),
		realColumn("b_reference", "The difficulty in the reference.", func(r *irt.CommonItem) model.Number { return r.Reference }),
		realColumn("drift", "b_linked − b_reference.", func(r *irt.CommonItem) model.Number { return r.Drift }),
		flagsColumn(func(r *irt.CommonItem) response.Flags { return r.Flags }),
	)
}
