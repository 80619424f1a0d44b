package multidim

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// addPopulations appends each group's means and covariances of the core, and then the testlets' means and variances.
//
// Testlets are the same in every group. A group's lead on all of them would be hard to tell from a lead on the core.
func (f *Fit) addPopulations(x *[]float64) {
	f.firstMoment = len(*x)
	start := f.Population
	if start == nil {
		start = new(standardNormal(f.Order.Core, f.Dimensions()))
	}
	for g := range f.data.GroupCount() {
		isReference := g == f.Reference
		for d := range f.Order.Core {
			f.addRow(x, isReference && !f.scales[d].anchored, start.Mean[d])
		}
		for d := range f.Order.Core {
			for e := range d + 1 {
				standard := d == e && !f.scales[d].hasUnit() || f.Exploratory
				covariance := 0.0
				if f.Covaries(d, e) {
					covariance = start.Covariance(d, e)
				}
				f.addRow(x, !f.Covaries(d, e) || isReference && standard, covariance)
			}
		}
	}
	for d := f.Order.Core; d < f.Dimensions(); d++ {
		f.addRow(x, true, start.Mean[d])
		f.addRow(x, !f.scales[d].hasUnit(), start.Covariance(d, d))
	}
}

func standardNormal(core, dimensions int) propagation.Normal {
	n := propagation.Normal{
		Mean:     make([]float64, dimensions),
		Core:     engine.NewSymmetric(core),
		Testlets: slices.Repeat([]float64{1}, dimensions-core),
	}
	for d := range core {
		*n.Core.At(d, d) = 1
	}
	return n
}

// groupRows returns the rows of the table that one group has to itself.
func (f *Fit) groupRows(g int) engine.Span {
	size := f.Order.Core * (f.Order.Core + 3) / 2
	return engine.Span{From: f.firstMoment + g*size, To: f.firstMoment + (g+1)*size}
}

// MeanRow returns the row of the table that holds a group's mean on a dimension.
func (f *Fit) MeanRow(g, d int) int {
	if d >= f.Order.Core {
		return f.groupRows(f.data.GroupCount()).From + 2*(d-f.Order.Core)
	}
	return f.groupRows(g).From + d
}

// CovarianceRow returns the row of a variance, or of a covariance within the core.
func (f *Fit) CovarianceRow(g, d, e int) int {
	if d >= f.Order.Core {
		return f.MeanRow(g, d) + 1
	}
	return f.groupRows(g).From + f.Order.Core + covariance.Position(d, e)
}

// populations returns a copy of every group's distribution at x.
func (f *Fit) populations(x []float64) []propagation.Normal {
	groups := make([]propagation.Normal, f.data.GroupCount())
	for g := range groups {
		groups[g] = standardNormal(f.Order.Core, f.Dimensions())
		f.eachMoment(g, groups[g], func(row int, moment *float64) { *moment = x[row] })
	}
	return groups
}

// storePopulations is the inverse of populations. The testlets are those of the reference group.
func (f *Fit) storePopulations(x []float64, groups []propagation.Normal) {
	store := func(row int, moment *float64) { x[row] = *moment }
	for g, group := range groups {
		f.eachMoment(g, group, store)
	}
	f.eachMoment(f.Reference, groups[f.Reference], store)
}

func (f *Fit) eachMoment(g int, n propagation.Normal, visit func(row int, moment *float64)) {
	for d := range n.Mean {
		visit(f.MeanRow(g, d), &n.Mean[d])
		if d >= n.Core.N {
			visit(f.CovarianceRow(g, d, d), &n.Testlets[d-n.Core.N])
			continue
		}
		for e := range d + 1 {
			visit(f.CovarianceRow(g, d, e), n.Core.At(d, e))
		}
	}
}
