package sqlfuncs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

var (
	difGroupHandle     = option.NewText("group", "COLUMN", "The person's group. Required.")
	difFocalHandle     = option.NewText("focal", "VALUE", "The group under study. Required.")
	difReferenceHandle = option.NewText("reference", "VALUE", "The group to compare it with; by default everyone else.")
	difMatchHandle     = option.NewText("match", "COLUMN",
		"Compare persons who have the same value here, in place of the same items and total.")
	difPurifyHandle = option.NewSwitch("purify", false,
		"Whether to take the items that show DIF out of the total by which the others are judged.")
)

func difOptions(match option.Handle[string]) []option.Spec {
	return readingOptions(
		difGroupHandle.Spec, difFocalHandle.Spec, difReferenceHandle.Spec, match.Spec, difPurifyHandle.Spec)
}

const (
	nReferenceHelp = "The number of answers from the reference group."
	nFocalHelp     = "The number from the focal group."
	excludedHelp   = "1 if purify=on took the item out of the other items' totals, otherwise 0."
)

func difMH() *function.Function {
	type row = *classical.DIF
	return &function.Function{
		Name: "dif_mh",
		Help: "Tests whether each item favours one of two groups among persons of equal standing, " +
			"by Mantel and Haenszel's method.",
		Example:   "SELECT * FROM dif_mh('SELECT *, person % 2 AS half FROM ecpe', 'group=half', 'focal=1') LIMIT 3",
		Arguments: []function.Argument{responsesArgument},
		Options:   difOptions(difMatchHandle),
		Table: function.NewTable(difRows(classical.MantelHaenszel),
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n_reference", nReferenceHelp, func(r row) int { return r.NReference }),
			intColumn("n_focal", nFocalHelp, func(r row) int { return r.NFocal }),
			realColumn("odds_ratio", "The common odds ratio; above 1 favours the reference group.",
				func(r row) float64 { return r.OddsRatio }),
			realColumn("delta", "−2.35 ln(odds_ratio); below 0 favours the reference group.",
				func(r row) float64 { return r.Delta }),
			realColumn("chi2", "The test statistic, with continuity correction for a 0/1 item.",
				func(r row) float64 { return r.Chi2 }),
			realColumn("p_value", "Its p-value, on 1 degree of freedom.", func(r row) float64 { return r.P }),
			function.NewField("ets_class", function.Text, "A (negligible), B (moderate) or C (large).",
				func(r row) host.Value { return textOrNull(r.Class) }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
			realColumn("se_delta", "The standard error of delta.", func(r row) float64 { return r.SEDelta }),
			function.NewField("excluded", function.Integer, excludedHelp,
				func(r row) host.Value { return host.Bool(r.Excluded) }),
		),
	}
}

func difLogistic() *function.Function {
	type row = *classical.LogisticDIF
	return &function.Function{
		Name: "dif_logistic",
		Help: "Tests whether each item favours one of two groups, at every standing or more at some, " +
			"by logistic regression.",
		Example: "SELECT * FROM dif_logistic('SELECT *, person % 2 AS half FROM ecpe', 'group=half', 'focal=1') " +
			"LIMIT 3",
		Arguments: []function.Argument{responsesArgument},
		Options:   difOptions(difMatchHandle.Explained("A number, such as an ability, to use in place of the total.")),
		Table: function.NewTable(difRows(logisticOnNumbers),
			itemColumn(func(r row) response.ID { return r.ID }),
			realColumn("chi2", "The likelihood ratio for group and group × total together.",
				func(r row) float64 { return r.Chi2 }),
			function.NewField("df", function.Integer, "Its degrees of freedom.", func(r row) host.Value {
				if r.DF == 0 {
					return host.Null
				}
				return host.Int(r.DF)
			}),
			realColumn("p_value", "Its p-value.", func(r row) float64 { return r.P }),
			realColumn("p_uniform", "The p-value of group, beside the total.", func(r row) float64 {
				return r.PUniform
			}),
			realColumn("p_nonuniform", "The p-value of group × total, beside both.",
				func(r row) float64 { return r.PNonuniform }),
			realColumn("r2_change", "The rise in Nagelkerke's R² that the two terms bring.",
				func(r row) float64 { return r.R2Change }),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
			realColumn("odds_ratio", "The odds ratio of uniform DIF; above 1 favours the reference group.",
				func(r row) float64 { return r.OddsRatio }),
			intColumn("n_reference", nReferenceHelp, func(r row) int { return r.NReference }),
			intColumn("n_focal", nFocalHelp, func(r row) int { return r.NFocal }),
			function.NewField("excluded", function.Integer, excludedHelp,
				func(r row) host.Value { return host.Bool(r.Excluded) }),
		),
	}
}

func logisticOnNumbers(job *work.Job, data *response.Data, c classical.Comparison) ([]*classical.LogisticDIF, error) {
	for _, match := range data.CovariatesFor(difMatchHandle.Key) {
		if !match.Numeric {
			return nil, fmt.Errorf("match=%s holds text, among %s, and a regression needs numbers; "+
				"give an ability or a total, or use dif_mh", match.Name, response.Sample(match.Values))
		}
	}
	return classical.Logistic(job, data, c)
}

// difMethod tests every item.
type difMethod[R any] func(*work.Job, *response.Data, classical.Comparison) ([]R, error)

func difRows[R any](method difMethod[R]) func(*function.Call) (function.Rows[R], error) {
	return func(c *function.Call) (none function.Rows[R], _ error) {
		comparison := classical.Comparison{Purify: difPurifyHandle.Get(c.Options)}
		switch {
		case !difGroupHandle.Given(c.Options) || !difFocalHandle.Given(c.Options):
			return none, errors.New("this needs the groups to compare; give both 'group=COLUMN' and 'focal=VALUE'")
		case comparison.Purify && difMatchHandle.Given(c.Options):
			return none, errors.New("purify=on changes the total, which match= takes the place of; give only one")
		}
		tests, err := withMarks(c, func(r *reader.Responses) (_ []R, err error) {
			comparison.Roles, err = difRoles(c.Options, r.Groups)
			if err != nil {
				return nil, err
			}
			for _, match := range r.CovariatesFor(difMatchHandle.Key) {
				comparison.Match = match.Values
			}
			return method(c.Job, r.Data, comparison)
		})
		return function.Rows[R]{Outer: len(tests), Inner: 1, At: func(i, _ int) R { return tests[i] }}, err
	}
}

// difRoles gives each group its part in the comparison.
func difRoles(options option.Values, groups []response.ID) ([]classical.Role, error) {
	if len(groups) == 0 {
		return nil, model.ErrNoResponses
	}
	others := classical.Reference
	if difReferenceHandle.Given(options) {
		others = classical.LeftOut
	}
	roles := slices.Repeat([]classical.Role{others}, len(groups))
	index := response.NewIndex(groups)
	named := []option.Handle[string]{classical.Reference: difReferenceHandle, classical.Focal: difFocalHandle}
	for role, handle := range named {
		if !handle.Given(options) {
			continue
		}
		group := index.FindTyped(handle.Get(options))
		if group < 0 {
			return nil, fmt.Errorf("%s=%s is not a value of group=%s, which has %s; give one of those",
				handle.Key, handle.Get(options), difGroupHandle.Get(options), response.Sample(groups))
		}
		roles[group] = classical.Role(role)
	}
	if !slices.Contains(roles, classical.Reference) {
		return nil, fmt.Errorf("focal=%s leaves nobody to compare with; "+
			"the reference group must be another value of group=%s, which has %s",
			difFocalHandle.Get(options), difGroupHandle.Get(options), response.Sample(groups))
	}
	return roles, nil
}
