package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// itemReporter turns the items of a fit's table into those that users see.
type itemReporter struct {
	*fitPlan
	table *parameter.Table
	x     []float64
	// centre, unless nil, is where the posterior is centred, from which x departs for the items that are attenuated.
	centre []float64
	// covariance is by rows of the table. It is nil without standard errors.
	covariance func(i, j int) float64
	cohort     parameter.Cohort
	// The reported θ is origin + unit·z. These hide the plan's, from which a histogram's standardising departs.
	origin, unit float64
	// counts backs the items' N, and room a curve's parameters.
	counts []int
	room   []float64
}

// item returns one item of the data, with the flags that follow from it alone.
func (r *itemReporter) item(item int) Item {
	tally := r.data.Tallies[item]
	spec := &r.specs[item]
	if anchor := r.anchors[item]; anchor != nil {
		it := r.carried(anchor)
		if it.N == nil {
			r.describe(&it, item)
		}
		return it
	}
	it := NewItem(r.data.Items[item], Kind(spec.Model.Name), r.Scale)
	r.describe(&it, item)
	it.Flags = tally.Flags()
	if tally.N == 0 {
		return it
	}
	c := r.table.Items[item].Curve(r.x, r.room)
	r.room = c.Parameters
	r.setFigures(&it, item, r.report(c))
	if r.covariance != nil && r.table.OwnFree(item) > 0 {
		r.setErrors(&it, item)
	}
	it.Flags |= r.estimateFlags(item)
	if r.table.Thin {
		// In a thin bank these are the rule, and would bury the items that need a look.
		it.Flags &^= response.Prior | response.FewResponses | response.Constant.If(tally.N < response.FewResponsesBelow)
	}
	return it
}

// describe sets an item's number of answers and mean score.
func (r *itemReporter) describe(it *Item, item int) {
	if r.counts == nil {
		r.counts = make([]int, len(r.specs))
	}
	r.counts[item] = r.data.Tallies[item].N
	it.N = &r.counts[item]
	if !r.specs[item].Model.Nominal {
		it.Mean = model.Number(r.data.Tallies[item].Mean())
	}
}

// carried returns an anchor as it stands in its bank, with the record of its calibration, in the fit's Scale.
func (p *fitPlan) carried(anchor *Item) Item {
	it := *anchor
	factor := model.Number(anchor.Scale / p.Scale)
	it.Scale = p.Scale
	it.A *= factor
	it.SEA *= factor
	it.Answers = slices.Clone(it.Answers)
	for k := range it.Answers {
		it.Answers[k].A *= factor
		it.Answers[k].SEA *= factor
	}
	it.Loadings = slices.Clone(it.Loadings)
	for k := range it.Loadings {
		it.Loadings[k].A *= factor
		it.Loadings[k].SEA *= factor
	}
	it.Flags &^= response.NotConverged
	it.Flags |= response.NegativeSlope.If(it.A < 0)
	return it
}

// report moves a curve to the reported scale, in place, and returns its figures.
func (r *itemReporter) report(c itemmodel.Curve) itemmodel.Reported {
	c.Substitute(-r.origin/r.unit, 1/r.unit)
	reported := c.Report()
	reported.A /= r.Scale
	for k := range reported.Slopes {
		reported.Slopes[k] /= r.Scale
	}
	return reported
}

func numbers(values []float64) []model.Number {
	if values == nil {
		return nil
	}
	converted := make([]model.Number, len(values))
	for k, value := range values {
		converted[k] = model.Number(value)
	}
	return converted
}

func (r *itemReporter) setFigures(it *Item, item int, reported itemmodel.Reported) {
	it.A = model.Number(reported.A)
	it.B = model.Number(reported.B)
	it.C = model.Number(reported.C)
	it.Steps = numbers(reported.Steps)
	if r.specs[item].Model.Slope == itemmodel.Fixed {
		it.A = 1 // exactly, not to rounding
	}
	for k, slope := range reported.Slopes {
		it.Answers = append(it.Answers, NominalAnswer{
			Answer: r.rawAnswer(item, k), A: model.Number(slope), D: model.Number(reported.Intercepts[k]),
			SEA: model.Unknown, SED: model.Unknown,
		})
	}
}

// rawAnswer returns what a nominal item's category stands for. Where everyone gave one answer, the other is a blank.
func (r *itemReporter) rawAnswer(item, category int) response.ID {
	switch {
	case r.data.Choices == nil || r.data.Choices[item] == nil:
		return response.IntegerID(int64(r.data.Lowest + category))
	case category < len(r.data.Choices[item]):
		return r.data.Choices[item][category].Value
	}
	return response.ID{}
}

// figures lists what is reported of a curve: a, b, c, the steps, and then a nominal item's slopes and intercepts.
func (r *itemReporter) figures(c itemmodel.Curve) []float64 {
	reported := r.report(c)
	return slices.Concat([]float64{reported.A, reported.B, reported.C}, reported.Steps, reported.Slopes,
		reported.Intercepts)
}

// jacobian returns, for each free parameter of an item, the derivatives of its figures by central differences.
func (r *itemReporter) jacobian(item int) [][]float64 {
	// The step is relative, since a difficulty −d/a changes fast where the slope is small.
	const step, leastSize = 1e-5, 1e-3
	it := &r.table.Items[item]
	derivatives := make([][]float64, len(it.Index))
	for k, row := range it.Index {
		if r.table.Parameters[row].Fixed {
			continue
		}
		h := step * max(math.Abs(r.x[row]), leastSize)
		moved := func(by float64) []float64 {
			c := it.Curve(r.x, r.room)
			c.Parameters[k] += by
			return r.figures(c)
		}
		derivatives[k] = moved(h)
		for f, below := range moved(-h) {
			derivatives[k][f] = (derivatives[k][f] - below) / (2 * h)
		}
	}
	return derivatives
}

// attenuation returns how far each of an item's figures is from the centre of its posterior, or nil if none is.
func (r *itemReporter) attenuation(item int) []float64 {
	it := &r.table.Items[item]
	if slope := it.Index[0]; r.centre == nil || r.centre[slope] == r.x[slope] {
		return nil
	}
	reported := r.figures(it.Curve(r.x, r.room))
	return floats.SubTo(reported, reported, r.figures(it.Curve(r.centre, r.room)))
}

// setErrors applies the delta method. An attenuated figure's error is its root mean square distance from the truth.
func (r *itemReporter) setErrors(it *Item, item int) {
	rows := r.table.Items[item].Index
	derivatives := r.jacobian(item)
	attenuation := r.attenuation(item)
	next := 0
	// se returns the error of the next figure. One that is fixed, or that depends on a parameter at its bound, has
	// none.
	se := func() model.Number {
		f := next
		next++
		depends := func(k int) bool { return derivatives[k] != nil && math.Abs(derivatives[k][f]) > 0 }
		variance := 0.0
		for k, row := range rows {
			if depends(k) && r.table.Parameters[row].AtBound(r.x[row]) {
				return model.Unknown
			}
			for l, other := range rows {
				if depends(k) && depends(l) {
					variance += derivatives[k][f] * derivatives[l][f] * r.covariance(int(row), int(other))
				}
			}
		}
		if variance == 0 {
			return model.Unknown
		}
		it.Flags |= response.NotIdentified.If(!(variance > 0))
		if attenuation != nil && variance > 0 {
			variance += attenuation[f] * attenuation[f]
		}
		return model.Number(math.Sqrt(variance))
	}
	it.SEA = se()
	it.SEB = se()
	it.SEC = se()
	for range it.Steps {
		it.SESteps = append(it.SESteps, se())
	}
	for k := range it.Answers {
		it.Answers[k].SEA = se()
	}
	for k := range it.Answers {
		it.Answers[k].SED = se()
	}
}

const (
	// A slope is flat within so many standard errors of 0: the two-sided 1% point for plain maximum likelihood, and
	// for a posterior that with a chance of 5% on the other side.
	flatEstimate, flatPosterior = 2.576, 1.645
	// An intercept with less information than this is on its way to infinity.
	leastInterceptInformation = 0.01
)

func (r *itemReporter) estimateFlags(item int) (flags response.Flags) {
	it := &r.table.Items[item]
	tally := r.data.Tallies[item]
	flags = response.Prior.If(it.Regularised)
	if !it.Regularised {
		// Only shared steps can place an empty category.
		empty := slices.Contains(tally.Scores, 0) && !it.Model.SharedSteps
		unbounded := empty || r.table.OwnFree(item) == 0 || it.InterceptInformation() < leastInterceptInformation
		flags |= response.Boundary.If(unbounded)
	}
	for _, row := range it.Index {
		flags |= response.Boundary.If(r.table.Parameters[row].AtBound(r.x[row]))
	}
	if it.Model.Slope != itemmodel.Own || it.Model.Nominal || tally.Constant() || flags.Has(response.Boundary) {
		return flags | response.NegativeSlope.If(!it.Model.Nominal && it.Slope(r.x) < 0)
	}
	critical := flatEstimate
	if it.Regularised {
		critical = flatPosterior
	}
	slope := it.Slope(r.x)
	se := r.table.SlopeError(item, r.cohort) * math.Sqrt(tally.DesignEffect)
	return flags | response.NegativeSlope.If(slope < 0) | response.Flat.If(math.Abs(slope) < critical*se)
}
