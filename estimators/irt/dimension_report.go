package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/multidim"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// dimensionReporter turns a fit with several dimensions into a model on the scale that users see.
type dimensionReporter struct {
	*dimensionPlan
	fit *multidim.Fit
	// errors is nil without standard errors.
	errors   *multidim.Errors
	findings *multidim.Findings
	// shared holds the flags that go on every row.
	shared response.Flags
}

func (r *dimensionReporter) model() (*Model, error) {
	r.findings = r.fit.Examine()
	r.shared = response.NotConverged.If(!r.fit.Estimate.Termination.Converged()) |
		response.NoSignal.If(r.fit.NoSignal())
	r.orient()
	bank := Bank{Items: r.items(), Population: r.population()}
	r.keepAnchor(&bank)
	if r.Anchor != nil {
		if err := bank.keepDimensions(r.Anchor); err != nil {
			return nil, err
		}
	}
	m, err := FromBank(bank)
	if err != nil {
		return nil, err
	}
	if len(r.ItemModels) == 0 {
		m.Model = r.Models.String()
	}
	m.NParameters = r.fit.Free()
	m.SetEstimate(r.data, r.fit.LogLikelihood, r.fit.Estimate)
	return m, nil
}

// orient turns round each dimension whose slopes sum to less than zero, if nothing else sets its direction.
func (r *dimensionReporter) orient() {
	x := r.fit.Estimate.X
	sums := make([]float64, len(r.names))
	for item, places := range r.spec.Measures {
		for k, weight := range r.fit.ItemWeights(x, item) {
			if r.fit.Table.OwnFree(item) > 0 {
				sums[places[k]] += weight * r.fit.Table.Items[item].Slope(x)
			}
		}
	}
	for place, sum := range sums {
		if sum < 0 && !r.fit.HasUnit(place) {
			r.units[place] = -1
		}
	}
}

// unitAt returns the reported unit of a dimension, given the parameters x.
func (r *dimensionReporter) unitAt(x []float64, place int) float64 {
	if r.commonSlope[place] {
		return 1 / math.Sqrt(x[r.fit.CovarianceRow(r.reference, place, place)])
	}
	return r.units[place]
}

// composite returns an item's slopes at x, and the origin and unit that take its axis to the composite
// along those slopes.
func (r *dimensionReporter) composite(x []float64, item int) (slopes []float64, origin, unit float64) {
	slopes = r.fit.ItemWeights(x, item)
	for k, place := range r.spec.Measures[item] {
		slopes[k] /= r.unitAt(x, place)
		origin += slopes[k] * r.origins[place]
	}
	slope := r.fit.Table.Items[item].Slope(x)
	length := slopes[0]
	if len(slopes) > 1 {
		length = math.Copysign(floats.Norm(slopes, 2), slope)
	}
	curve := r.fit.Table.Items[item].Curve(x, nil)
	curve.Substitute(0, length)
	floats.Scale(curve.Report().A/length/r.Scale, slopes)
	return slopes, origin / length, 1 / length
}

func (r *dimensionReporter) items() []Item {
	x := r.fit.Estimate.X
	one := itemReporter{fitPlan: r.fitPlan, table: r.fit.Table, x: x, cohort: r.fit.Cohort(x)}
	linkVariances := r.linkVariances(&one)
	items := make([]Item, len(r.specs))
	for item := range items {
		var slopes []float64
		slopes, one.origin, one.unit = r.composite(x, item)
		it := &items[item]
		*it = one.item(item)
		it.Flags |= r.shared
		switch {
		case r.anchors[item] != nil:
			it.setDisplacement(r.fit.Displacements[item], one.unit)
		case it.HasParameters():
			r.setLoadings(it, item, slopes)
			for _, place := range r.spec.Measures[item] {
				it.Flags |= response.Approximate.If(noticeablyAdds(linkVariances[place], it.SEB))
			}
		}
	}
	return items
}

// linkVariances returns what the anchors' own errors add to the variance of a location on each dimension.
func (r *dimensionReporter) linkVariances(items *itemReporter) []float64 {
	variances := make([]float64, len(r.names))
	for place := 0; r.Anchor != nil && place < r.spec.Order.Core; place++ {
		variances[place] = items.anchorsVariance(func(item int) bool {
			return slices.Contains(r.spec.Measures[item], place)
		})
	}
	return variances
}

func (r *dimensionReporter) setLoadings(it *Item, item int, slopes []float64) {
	places := r.spec.Measures[item]
	it.Flags = it.Flags&^response.NegativeSlope | r.findings.Items[item]
	errors := r.itemErrors(it, item)
	for k, place := range places {
		loading := Loading{Dimension: r.name(place), A: model.Number(slopes[k]), SEA: errors[k]}
		if r.specs[item].Model.Slope == itemmodel.Fixed {
			loading.A = 1 // exactly, not to rounding
		}
		it.Loadings = append(it.Loadings, loading)
	}
	// A small negative slope beside a large positive one is usual, and says nothing of the item's key.
	it.Flags |= response.NegativeSlope.If(-floats.Min(slopes) > floats.Max(slopes) && r.fit.Table.OwnFree(item) > 0)
	slices.SortFunc(it.Loadings, func(a, b Loading) int {
		return slices.Index(r.names, a.Dimension) - slices.Index(r.names, b.Dimension)
	})
}

// itemErrors sets those of an item's difficulty, guessing and steps, and returns those of its slopes.
func (r *dimensionReporter) itemErrors(it *Item, item int) []model.Number {
	places := r.spec.Measures[item]
	rows := r.fit.ItemRows(item)
	if r.errors == nil || r.fit.Table.OwnFree(item) == 0 || it.Flags.Has(response.NotIdentified) {
		return slices.Repeat([]model.Number{model.Unknown}, len(places))
	}
	it.Flags |= response.NotIdentified.If(slices.ContainsFunc(rows, r.errors.Undetermined)) |
		response.Approximate.If(r.errors.Approximate)
	for _, place := range places {
		if r.commonSlope[place] {
			rows = append(rows, r.fit.CovarianceRow(r.reference, place, place))
		}
	}
	errors := numbers(r.errors.Of(rows, func(x []float64) []float64 {
		slopes, origin, unit := r.composite(x, item)
		curve := r.fit.Table.Items[item].Curve(x, nil)
		curve.Substitute(-origin/unit, 1/unit)
		reported := curve.Report()
		return slices.Concat([]float64{reported.B, reported.C}, slopes, reported.Steps)
	}))
	it.SEB = errors[0]
	it.SEC = errors[1]
	if it.Steps != nil {
		it.SESteps = errors[2+len(places):]
	}
	return errors[2:][:len(places)]
}

func (r *dimensionReporter) population() Population {
	p := Population{Distribution: r.distribution(r.reference)}
	for g, id := range r.data.Groups {
		size := r.fit.GroupSize(g)
		group := Group{ID: id, N: int(math.Round(size)), Reference: g == r.reference, Distribution: r.distribution(g)}
		group.Flags = r.shared | r.findings.Groups[g] | response.Prior.If(r.fit.GroupHasPrior(g)) |
			response.FewResponses.If(size < response.FewResponsesBelow)
		p.Groups = append(p.Groups, group)
	}
	return p
}

func (r *dimensionReporter) distribution(g int) (d Distribution) {
	places := r.spec.Order.Place
	for _, place := range places {
		d.Dimensions = append(d.Dimensions, r.dimension(g, place))
	}
	for j, first := range places {
		for _, second := range places[j+1:] {
			// Thousands of testlets have millions of pairs, so each is listed with the first dimension only.
			if j == 0 || len(places) <= propagation.MostCore || r.spec.Covaries(first, second) {
				d.Correlations = append(d.Correlations, r.correlation(g, first, second))
			}
		}
	}
	return d
}

func (r *dimensionReporter) dimension(g, place int) Dimension {
	meanRow := r.fit.MeanRow(g, place)
	varianceRow := r.fit.CovarianceRow(g, place, place)
	referenceRow := r.fit.CovarianceRow(r.reference, place, place)
	moments := func(x []float64) []float64 {
		unit := r.unitAt(x, place)
		return []float64{r.origins[place] + unit*x[meanRow], math.Abs(unit) * math.Sqrt(x[varianceRow])}
	}
	figures := numbers(moments(r.fit.Estimate.X))
	d := Dimension{
		Name:  r.name(place),
		Mean:  figures[0],
		SD:    figures[1],
		Flags: r.shared | r.findings.Moments(g, place),
	}
	if varianceRow == referenceRow && (r.commonSlope[place] || !r.fit.HasUnit(place)) {
		d.SD = 1 // exactly, not to rounding
	}
	if r.errors == nil || d.Flags.Has(response.NotIdentified|response.NotConnected) {
		return d
	}
	errors := numbers(r.errors.Of([]int{meanRow, varianceRow, referenceRow}, moments))
	if errors[0].Known() {
		d.SEMean = &errors[0]
	}
	if errors[1].Known() && !d.Flags.Has(response.Boundary) {
		d.SESD = &errors[1]
	}
	d.Flags |= response.NotIdentified.If(r.errors.Undetermined(meanRow) || r.errors.Undetermined(varianceRow)) |
		response.Approximate.If(r.errors.Approximate)
	return d
}

func (r *dimensionReporter) correlation(g, first, second int) Correlation {
	c := Correlation{Dimension: r.name(first), Other: r.name(second), SE: model.Unknown, Flags: r.shared}
	if !r.spec.Covaries(first, second) {
		c.Flags |= r.findings.Dimensions[first] | r.findings.Dimensions[second]
		return c
	}
	rows := []int{
		r.fit.CovarianceRow(g, first, second), r.fit.CovarianceRow(g, first, first),
		r.fit.CovarianceRow(g, second, second),
	}
	correlation := func(x []float64) []float64 {
		sign := math.Copysign(1, r.units[first]*r.units[second])
		return []float64{sign * x[rows[0]] / math.Sqrt(x[rows[1]]*x[rows[2]])}
	}
	c.Correlation = model.Number(correlation(r.fit.Estimate.X)[0])
	if r.spec.Exploratory && g == r.reference && r.Dimensions.Rotation != "" && r.Dimensions.Rotation != Oblimin {
		c.Correlation = 0 // exactly, not to rounding
	}
	c.Flags |= r.findings.Pair(g, first, second)
	if r.errors != nil && !c.Flags.Has(response.NotIdentified|response.Boundary) {
		c.SE = model.Number(r.errors.Of(rows, correlation)[0])
		c.Flags |= response.NotIdentified.If(!c.SE.Known()) | response.Approximate.If(r.errors.Approximate)
	}
	return c
}
