package sqlfuncs

import (
	"errors"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The reader fills in the columns that these options name.
var (
	covariatesHandle = option.NewText("covariates", "COLUMNS",
		"Columns or GLOB patterns that describe the person. Text gives a term for each value but the commonest.")
	clusterHandle = option.NewText("cluster", "COLUMN",
		"The unit that was sampled, such as the school; its persons need not be independent.")
	replicatesHandle = option.NewText("replicates", "GLOB", "The columns of replicate weights.")
	zoneHandle       = option.NewText("zone", "COLUMN", "The person's zone in a paired jackknife.")
	halfHandle       = option.NewText("half", "COLUMN", "Which of the zone's two halves the person is in.").
				OnlyWith(zoneHandle.Is())
)

var replicateScaleHandle = option.NewNumber("replicate_scale", "",
	"The variance is this times the sum of the replicates' squared differences; for PISA, 0.05.", 1e-9, 1e9).
	OnlyWith(replicatesHandle.Is())

type coefficientRow struct {
	*irt.Coefficient
	regression *irt.Regression
}

func irtRegress() *function.Function {
	return &function.Function{
		Name: "irt_regress",
		Help: "Regresses ability on covariates, with the items fixed: the way to compare groups.",
		Example: "SELECT term, estimate, se FROM " +
			"irt_regress('SELECT *, person % 2 AS odd FROM ecpe', irt_fit('ecpe'), 'covariates=odd')",
		Arguments: responsesAndModel,
		Options: readingOptions(covariatesHandle.Spec, clusterHandle.Spec,
			replicatesHandle.Spec, replicateScaleHandle.Spec, zoneHandle.Spec, halfHandle.Spec),
		Table: function.NewTable(coefficientRows,
			irtDimensionColumn(func(r coefficientRow) string { return r.Dimension }),
			textColumn("term", "intercept; a covariate, or for text as in country=JP; or sd, the residual SD.",
				func(r coefficientRow) string { return r.Term }),
			realColumn("estimate", "The estimate, on the scale of θ.",
				func(r coefficientRow) model.Number { return r.Estimate }),
			realColumn("se", "Its standard error, for sampling and measurement together.",
				func(r coefficientRow) model.Number { return r.SE }).Needs(standardErrors),
			intColumn("n", "The number of persons used.", func(r coefficientRow) int { return r.regression.Persons }),
			intColumn("n_incomplete", "The number left out because they lack a covariate.",
				func(r coefficientRow) int { return r.regression.Incomplete }),
			flagsColumn(func(r coefficientRow) response.Flags { return r.Flags }).Needs(standardErrors),
		),
	}
}

func checkSamplingOptions(o option.Values) error {
	switch {
	case replicatesHandle.Given(o) && !replicateScaleHandle.Given(o):
		return errors.New("replicates= needs replicate_scale=, which the survey's manual gives: 0.05 for PISA's 80 " +
			"Fay weights, 1/R for R balanced replicates, 1 for a paired jackknife, (R - 1)/R for any other jackknife")
	case zoneHandle.Given(o) && !halfHandle.Given(o):
		return errors.New("zone= needs half=, the column that says which of the zone's two halves a person is in")
	case replicatesHandle.Given(o):
		return o.Refuse("with replicates=", clusterHandle.Key, zoneHandle.Key)
	case zoneHandle.Given(o):
		return o.Refuse("with zone=", clusterHandle.Key)
	}
	return nil
}

func coefficientRows(c *function.Call) (rows function.Rows[coefficientRow], err error) {
	if err := checkSamplingOptions(c.Options); err != nil {
		return rows, err
	}
	return withAnswers(c, func(m *irt.Model, data *response.Data) (rows function.Rows[coefficientRow], err error) {
		column := func(role option.Handle[string]) *response.Covariate {
			if columns := data.CovariatesFor(role.Key); columns != nil {
				return &columns[0]
			}
			return nil
		}
		regression, err := m.Regress(c.Job, data, irt.RegressOptions{
			Covariates:     data.CovariatesFor(covariatesHandle.Key),
			Cluster:        column(clusterHandle),
			Replicates:     data.CovariatesFor(replicatesHandle.Key),
			ReplicateScale: replicateScaleHandle.Get(c.Options),
			Zone:           column(zoneHandle),
			Half:           column(halfHandle),
			SkipErrors:     !c.Needs(standardErrors),
		})
		if err != nil {
			return rows, err
		}
		at := func(k, _ int) coefficientRow { return coefficientRow{&regression.Coefficients[k], regression} }
		return function.Rows[coefficientRow]{Outer: len(regression.Coefficients), Inner: 1, At: at}, nil
	})
}
