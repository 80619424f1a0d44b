package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

type classRow struct {
	*cdm.Block
	number, profile int
}

func cdmClasses() *function.Function {
	return &function.Function{
		Name: "cdm_classes", Help: "Gives the share of the population that has each profile.",
		Example:   "SELECT attributes, proportion FROM cdm_classes(gdina_fit('ecpe', 'ecpe_q')) ORDER BY proportion DESC LIMIT 4",
		Arguments: []function.Argument{modelArgument}, Options: []option.Spec{uniformOption},
		Table: function.NewTable(func(c *function.Call) (function.Rows[*classRow], error) {
			return withModel(c, func(m *cdm.Model) (function.Rows[*classRow], error) {
				var rows []classRow
				for b, block := range m.Population.Blocks {
					for profile, share := range block.Proportions {
						if share > 0 {
							rows = append(rows, classRow{&m.Population.Blocks[b], b + 1, profile})
						}
					}
				}
				if rows == nil {
					return function.List(rows), cdm.ErrNoPopulation
				}
				return function.List(rows), nil
			})
		},
			arrayColumn("attributes", "The attributes mastered, as a JSON array.", func(r *classRow) []string { return r.Names(r.profile) }).Key(function.Outer),
			realColumn("proportion", "The profile's share; a hierarchy's impossible profiles have no row.", func(r *classRow) float64 { return r.Proportions[r.profile] }),
			intColumn("block", "Which block of classes=blocks the profile is of; otherwise 1.", func(r *classRow) int { return r.number }),
		),
	}
}

type accuracyRow struct {
	attribute host.Value
	cdm.Accuracy
}

func cdmAccuracy() *function.Function {
	return &function.Function{
		Name: "cdm_accuracy", Help: "Gives the expected accuracy and consistency of the classifications.",
		Example:   "SELECT * FROM cdm_accuracy('ecpe', gdina_fit('ecpe', 'ecpe_q'))",
		Arguments: responsesAndModel, Options: cdmOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[*accuracyRow], error) {
			return withMatched(c, func(m *cdm.Model, matched *model.Matched) (function.Rows[*accuracyRow], error) {
				accuracies, err := cdm.Accuracies(c.Job, matched)
				rows := make([]accuracyRow, len(accuracies))
				for i, accuracy := range accuracies {
					if rows[i].Accuracy = accuracy; i < len(m.Population.Attributes) {
						rows[i].attribute = host.Text(m.Population.Attributes[i].Name)
					}
				}
				return function.List(rows), err
			})
		},
			function.NewField("attribute", function.Text, "The attribute, or NULL for the whole profile.", func(r *accuracyRow) host.Value { return r.attribute }),
			realColumn("prevalence", "The expected share of these persons who have mastered it.", func(r *accuracyRow) float64 { return r.Prevalence }),
			realColumn("accuracy", "The expected share classified rightly.", func(r *accuracyRow) float64 { return r.Accuracy.Accuracy }),
			realColumn("consistency", "The expected share that two draws from the posterior would classify alike.", func(r *accuracyRow) float64 { return r.Consistency }),
		),
	}
}

type validationRow struct {
	item *cdm.Item
	cdm.Validation
}

func cdmValidate() *function.Function {
	return &function.Function{
		Name: "cdm_validate", Help: "Checks each item's Q-vector against the smallest that accounts for most of the item's variance between profiles.",
		Example:   "SELECT * FROM cdm_validate('ecpe', gdina_fit('ecpe', 'ecpe_q')) WHERE suggested <> attributes",
		Arguments: responsesAndModel,
		Options:   cdmOptions(option.Number("cutoff", "0.95", "The share of the variance that a suggestion must account for.", 0, 1)),
		Table: function.NewTable(func(c *function.Call) (function.Rows[validationRow], error) {
			return withMatched(c, func(m *cdm.Model, matched *model.Matched) (function.Rows[validationRow], error) {
				all, err := cdm.Validate(c.Job, matched, c.Options.Float("cutoff"))
				return function.Rows[validationRow]{Outer: len(all), Inner: 1, At: func(i, _ int) validationRow { return validationRow{&m.Items[all[i].Item], all[i]} }}, err
			})
		},
			itemColumn(func(r validationRow) response.ID { return r.item.ID }),
			arrayColumn("attributes", attributesHelp, func(r validationRow) []string { return r.item.Attributes }),
			realColumn("pvaf", "The proportion of variance that they account for.", func(r validationRow) float64 { return r.PVAF }),
			arrayColumn("suggested", "The smallest Q-vector that reaches the cutoff.", func(r validationRow) []string { return r.Suggested }),
			realColumn("suggested_pvaf", "The proportion of variance that it accounts for.", func(r validationRow) float64 { return r.SuggestedPVAF }),
		),
	}
}
