package sqlfuncs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

func difMH() *function.Function {
	type row = *classical.DIF
	return &function.Function{
		Name: "dif_mh", Help: "Tests whether each item favours one of two groups among persons of equal standing, by Mantel and Haenszel's method.",
		Example:   "SELECT * FROM dif_mh('SELECT *, person % 2 AS half FROM ecpe', 'group=half', 'focal=1') LIMIT 3",
		Arguments: []function.Argument{responsesArgument},
		Options: readingOptions(
			option.Text("group", "COLUMN", "The person's group. Required."),
			option.Text("focal", "VALUE", "The group under study. Required."),
			option.Text("reference", "VALUE", "The group to compare it with; by default everyone else."),
			option.Text("match", "COLUMN", "Compare persons who have the same value here, in place of the same items and total."),
		),
		Table: function.NewTable(difRows,
			itemColumn(func(r row) response.ID { return r.ID }),
			intColumn("n_reference", "The number of answers from the reference group.", func(r row) int { return r.NReference }),
			intColumn("n_focal", "The number from the focal group.", func(r row) int { return r.NFocal }),
			realColumn("odds_ratio", "The common odds ratio; above 1 favours the reference group.", func(r row) float64 { return r.OddsRatio }),
			realColumn("delta", "−2.35 ln(odds_ratio); below 0 favours the reference group.", func(r row) float64 { return r.Delta }),
			realColumn("chi2", "The test statistic, with continuity correction for a 0/1 item.", func(r row) float64 { return r.Chi2 }),
			realColumn("p_value", "Its p-value, on 1 degree of freedom.", func(r row) float64 { return r.P }),
			function.NewField("ets_class", function.Text, "A (negligible), B (moderate) or C (large).", func(r row) host.Value {
				if r.Class == "" {
					return host.Null
				}
				return host.Text(r.Class)
			}),
			flagsColumn(func(r row) response.Flags { return r.Flags }),
			realColumn("se_delta", "The standard error of delta.", func(r row) float64 { return r.SEDelta }),
		),
	}
}

func difRows(c *function.Call) (none function.Rows[*classical.DIF], _ error) {
	if !c.Options.Has("group") || !c.Options.Has("focal") {
		return none, errors.New("this needs the groups to compare; give both 'group=COLUMN' and 'focal=VALUE'")
	}
	return withScores(c, func(r *reader.Responses) (function.Rows[*classical.DIF], error) {
		roles, err := difRoles(c.Options, r.Groups)
		if err != nil {
			return none, err
		}
		comparison := classical.Comparison{Roles: roles}
		if c.Options.Has("match") {
			match := r.CovariatesFor("match")[0].Values
			comparison.Match = func(person int) string { return match[person].Key() }
		}
		tests, err := classical.MantelHaenszel(c.Job, r.Data, comparison)
		return function.List(tests), err
	})
}

// difRoles gives each group its part in the comparison.
func difRoles(options option.Values, groups []response.ID) ([]classical.Role, error) {
	if len(groups) == 0 {
		return nil, model.ErrNoResponses
	}
	roles, index := make([]classical.Role, len(groups)), response.NewIndex(groups)
	if options.Has("reference") {
		roles = slices.Repeat([]classical.Role{classical.LeftOut}, len(groups))
	}
	for role, key := range []string{classical.Reference: "reference", classical.Focal: "focal"} {
		if !options.Has(key) {
			continue
		}
		group := index.FindTyped(options.Text(key))
		if group < 0 {
			return nil, fmt.Errorf("%s=%s is not a value of group=%s, which has %s; give one of those", key, options.Text(key), options.Text("group"), response.Sample(groups))
		}
		roles[group] = classical.Role(role)
	}
	if !slices.Contains(roles, classical.Reference) {
		return nil, fmt.Errorf("focal=%s leaves nobody to compare with; the reference group must be another value of group=%s, which has %s",
			options.Text("focal"), options.Text("group"), response.Sample(groups))
	}
	return roles, nil
}
