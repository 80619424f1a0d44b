package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

type accuracyRow struct {
	attribute host.Value
	cdm.Accuracy
}

func accuracyRows(c *function.Call) (function.Rows[*accuracyRow], error) {
	return withMatched(c, func(m *cdm.Model, matched *model.Matched) (function.Rows[*accuracyRow], error) {
		accuracies, err := cdm.Accuracies(c.Job, matched)
		rows := make([]accuracyRow, len(accuracies))
		for i, accuracy := range accuracies {
			rows[i].Accuracy = accuracy
			if i < len(m.Population.Attributes) {
				rows[i].attribute = host.Text(m.Population.Attributes[i].Name)
			}
		}
		return function.List(rows), err
	})
}

func cdmAccuracy() *function.Function {
	return &function.Function{
		Name:      "cdm_accuracy",
		Help:      "Gives the expected accuracy and consistency of the classifications.",
		Example:   "SELECT * FROM cdm_accuracy('ecpe', gdina_fit('ecpe', 'ecpe_q'))",
		Arguments: responsesAndModel,
		Options:   classifyingOptions(),
		Table: function.NewTable(accuracyRows,
			function.NewField("attribute", function.Text, "The attribute, or NULL for the whole profile.",
				func(r *accuracyRow) host.Value { return r.attribute }),
			realColumn("prevalence", "The expected share of these persons who have mastered it.",
				func(r *accuracyRow) float64 { return r.Prevalence }),
			realColumn("accuracy", "The expected share classified rightly, of those who met it.",
				func(r *accuracyRow) float64 { return r.Accuracy.Accuracy }),
			realColumn("consistency",
				"The expected share of them that two draws from the posterior would classify alike.",
				func(r *accuracyRow) float64 { return r.Consistency }),
			realColumn("n", "The number of persons who met it.", func(r *accuracyRow) float64 { return r.N }),
			flagsColumn(func(r *accuracyRow) response.Flags { return r.Flags }),
		),
	}
}

var cutoffHandle = option.NewNumber("cutoff", "0.95",
	"The share that a suggestion must account for, of the variance that is more than chance.", 0, 1)

func validationRows(c *function.Call) (function.Rows[*cdm.Validation], error) {
	return withMatched(c, func(_ *cdm.Model, matched *model.Matched) (function.Rows[*cdm.Validation], error) {
		all, err := cdm.Validate(c.Job, matched, cutoffHandle.Get(c.Options))
		return function.List(all), err
	})
}

func cdmValidate() *function.Function {
	return &function.Function{
		Name: "cdm_validate",
		Help: "Checks each item's Q-vector against the smallest that accounts for most of the item's variance " +
			"between profiles.",
		Example:   "SELECT * FROM cdm_validate('ecpe', gdina_fit('ecpe', 'ecpe_q')) WHERE suggested <> attributes",
		Arguments: responsesAndModel,
		Options:   cdmOptions(cutoffHandle.Spec, routeHandle.Spec, classifiedGroupOption),
		Table: function.NewTable(validationRows,
			itemColumn(func(v *cdm.Validation) response.ID { return v.Item.ID }),
			arrayColumn("attributes", attributesHelp, func(v *cdm.Validation) []string { return v.Item.Attributes }),
			realColumn("pvaf", "The proportion of variance that they account for.",
				func(v *cdm.Validation) float64 { return v.PVAF }),
			arrayColumn("suggested", "The smallest Q-vector that reaches the cutoff; it adds no attribute by chance.",
				func(v *cdm.Validation) []string { return v.Suggested }),
			realColumn("suggested_pvaf", "The proportion of variance that it accounts for.",
				func(v *cdm.Validation) float64 { return v.SuggestedPVAF }),
			stepColumn(func(v *cdm.Validation) *cdm.Item { return v.Item }),
		),
	}
}
