package multidim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
)

// NoSignal reports whether the model is no better than unrelated items.
func (f *Fit) NoSignal() bool {
	x := f.Estimate.X
	m := f.model(x)
	pooled := f.pooled(m.Groups)
	further := 0.0
	for _, a := range f.axes {
		if a.free {
			further += float64(len(a.dimensions) - 1)
		}
	}
	return !f.anchored() && fitting.Signal{
		Table: f.Table, Tallies: f.data.Tallies, X: x, Cohort: f.Cohort(x),
		// Slopes on further dimensions follow smaller eigenvalues of the noise, and gain about half as much.
		Further: further/2 + float64(f.Order.Core*(f.Order.Core+1))/4,
		Moments: func(item int) (mean, sd float64) {
			axis := m.Axes[f.axisOf[item]]
			return axis.At(pooled.Mean), pooled.SD(axis)
		},
	}.Absent(f.LogLikelihood)
}

// evidence adds up what the items say for one dimension.
//
// Near zero, the slopes of items i and j show only in their correlation, √(sᵢ·sⱼ), where s is an item's
// reliability on the dimension. With n takers, n·Σ sᵢ·sⱼ over the pairs is then about the likelihood ratio against no
// slopes at all. One steep item adds nothing to that, since it predicts only itself.
type evidence struct{ sum, squares, slopes float64 }

// add takes an item with this slope on the dimension.
func (e *evidence) add(f *Fit, cohort parameter.Cohort, item int, slope float64) {
	takers := f.Items[item].Tally.Total()
	signal := slope * slope * f.logitInformation(item) / takers
	term := math.Sqrt(takers) * signal / (1 + signal)
	e.sum += term
	e.squares += term * term
	// A slope with a prior counts by the share of its estimate that comes from its own data.
	prior := f.Table.Parameters[f.Table.Items[item].Index[0]].Prior.Precision
	if f.axes[f.axisOf[item]].free {
		prior = 0
	}
	e.slopes += 1 - min(1, prior*math.Pow(f.Table.SlopeError(item, cohort), 2))
}

func (e *evidence) ratio() float64 { return (e.sum*e.sum - e.squares) / 2 }

// byChance returns the likelihood ratio that noise seldom passes with so many free slopes. It follows the
// largest eigenvalue of a matrix of noise, which gives about 2·J with a spread of order ∛J (Johnstone 2001).
func byChance(slopes float64) float64 { return 2*slopes + 6*math.Cbrt(max(1, slopes)) }

// logitInformation sums the information on all the intercepts of an item.
func (f *Fit) logitInformation(item int) (sum float64) {
	it := &f.Table.Items[item]
	for k := 1; k <= it.Model.Intercepts(it.Steps); k++ {
		for l := 1; l <= it.Model.Intercepts(it.Steps); l++ {
			sum += *it.Evidence.Information.At(k, l)
		}
	}
	return sum
}

// unmeasured marks the dimensions whose items have no more in common than chance would give them, with each other
// and with the items of the dimension that says most of it. Such slopes are not identified.
func (f *Fit) unmeasured(items [][]int) []bool {
	x := f.Estimate.X
	cohort := f.Cohort(x)
	found := make([]evidence, len(items))
	for d, own := range items {
		for _, item := range own {
			weight := f.ItemWeights(x, item)[slices.Index(f.Measures[item], d)]
			sd := math.Sqrt(x[f.CovarianceRow(f.Reference, d, d)])
			found[d].add(f, cohort, item, f.Table.Items[item].Slope(x)*weight*sd)
		}
	}
	correlations := covariance.Correlations(covariance.Dense(f.populations(x)[f.Reference].Core))
	unmeasured := make([]bool, len(items))
	for d, own := range found {
		lent := 0.0
		for e := 0; e < f.Order.Core && d < f.Order.Core; e++ {
			if r := correlations.At(d, e); e != d {
				lent = max(lent, r*r*own.sum*found[e].sum)
			}
		}
		// A testlet's one ratio may well be 0, and a thin testlet takes its slopes from the others.
		if d >= f.Order.Core && (f.Proportional || f.Table.Items[items[d][0]].Regularised) {
			continue
		}
		unmeasured[d] = !f.scales[d].hasUnit() && !f.Exploratory && max(own.ratio(), lent) < byChance(own.slopes)
	}
	return unmeasured
}

// lastAxisUnmeasured asks the same of the least of an exploratory fit's principal axes, whatever the rotation.
func (f *Fit) lastAxisUnmeasured(items []int) bool {
	x := f.Estimate.X
	var slopes, weighted, axes mat.Dense
	slopes.Mul(f.Slopes(x), covariance.MapEigenvalues(covariance.Dense(f.populations(x)[f.Reference].Core), math.Sqrt))
	weighted.Apply(func(item, _ int, slope float64) float64 {
		return slope * math.Sqrt(max(0, f.logitInformation(item)))
	}, &slopes)
	var svd mat.SVD
	if !svd.Factorize(&weighted, mat.SVDThinV) {
		return true
	}
	svd.VTo(&axes)
	var last evidence
	cohort := f.Cohort(x)
	for _, item := range items {
		last.add(f, cohort, item, mat.Dot(slopes.RowView(item), axes.ColView(f.Dimensions()-1)))
	}
	// An item's error on this axis is enlarged by that on the others, which the ratio leaves out.
	const allowance = 1.25
	return last.ratio() < allowance*byChance(last.slopes)
}
