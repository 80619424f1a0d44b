package multidim

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/rotation"
)

// Rotate turns the estimate of an exploratory fit, and puts the dimension with the largest loadings first.
//
// The criterion sees the loadings of factor analysis, a/√(1.702² + aᵀ·a), so that a few steep items do not decide it.
func (f *Fit) Rotate(method rotation.Method) error {
	const normalMetric = 1.702
	x := f.Estimate.X
	loadings := f.Slopes(f.Estimate.X)
	for item := range f.Items {
		row := loadings.RawRowView(item)
		floats.Scale(1/math.Hypot(normalMetric, floats.Norm(row, 2)), row)
	}
	found, err := rotation.Find(f.job, loadings, method)
	if err != nil {
		return err
	}
	rotated := rotation.Apply(loadings, found)
	order := slices.Clone(f.Order.Place)
	slices.SortStableFunc(order, func(d, e int) int {
		return cmp.Compare(mat.Norm(rotated.ColView(e), 2), mat.Norm(rotated.ColView(d), 2))
	})
	var t, inverse mat.Dense
	t.Apply(func(i, k int, _ float64) float64 { return found.At(i, order[k]) }, found)
	if err := inverse.Inverse(&t); err != nil {
		return err
	}
	groups := f.populations(x)
	f.changeBasis(x, groups, t.T(), &inverse)
	f.storePopulations(x, groups)
	// The warnings about the dimensions read the sums of an E step.
	f.sites = f.layout.NewSites()
	f.corrections = 0
	return f.reweigh()
}
