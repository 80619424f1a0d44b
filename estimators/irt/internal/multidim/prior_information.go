package multidim

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
)

// addPriorInformation calls add once for each pair of parameters on which a prior has information.
func (f *Fit) addPriorInformation(x []float64, u *unknowns, add func(p, q int, value float64)) {
	addRows := func(i, j int, value float64) {
		if u.index[i] >= 0 && u.index[j] >= 0 {
			add(u.index[i], u.index[j], value)
		}
	}
	var information engine.Symmetric
	for item := range f.Table.Items {
		it := &f.Table.Items[item]
		information.Reset(len(it.Index))
		f.Table.AddPrior(item, it.Curve(x, nil).Parameters, make([]float64, len(it.Index)), information)
		for k, i := range it.Index {
			for l, j := range it.Index[:k+1] {
				addRows(int(i), int(j), *information.At(k, l))
			}
		}
	}
	f.addSplitInformation(x, addRows)
	groups := f.populations(x)
	prior := f.newGroupPrior(groups)
	for g, group := range groups {
		if f.GroupHasPrior(g) {
			precision, _ := covariance.Inverse(covariance.Dense(group.Core))
			first := f.CovarianceRow(g, 0, 0)
			covariance.Information(precision, func(i, j int, v float64) {
				addRows(first+i, first+j, covariancePersons*v)
			})
			for d := range f.Order.Core {
				for e := range d + 1 {
					addRows(f.MeanRow(g, d), f.MeanRow(g, e), prior.meanPersons*precision.At(d, e))
				}
			}
		}
	}
}

// subtractSlack allows for the centres of the items' priors being estimates themselves.
func (f *Fit) subtractSlack(x []float64, u *unknowns, add func(p, q int, value float64)) {
	if !f.Table.AnyRegularised() {
		return
	}
	for _, pool := range f.Table.Pools() {
		for _, slack := range f.Table.Slack(pool, x) {
			v := make([]float64, len(u.rows))
			for i, row := range slack.Rows {
				if p := u.index[row]; p >= 0 {
					v[p] += slack.Values[i]
				}
			}
			for p := range v {
				for q := 0; q <= p && v[p] != 0; q++ {
					add(p, q, -v[p]*v[q])
				}
			}
		}
	}
}
