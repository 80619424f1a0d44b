package irt

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// dimensionQuadrature is a multidimensional population on points, as a [model.Differentiable].
// Each group of the data has a run of the points to itself.
type dimensionQuadrature struct {
	*dimensionSpace
	model  *Model
	groups []propagation.Normal
	// estimated marks the groups whose every mean and variance is a parameter.
	estimated []bool
	// theta has a row for each dimension, in the order of the space. Shares are those of one run.
	theta  model.Table
	shares []float64
	// sharers is the number of items on each axis, and unitless marks the dimensions whose SD is in the items' slopes.
	sharers  []int
	unitless []bool
	// rotatable lists, if every item measures every dimension, the first items. Their slopes above the
	// diagonal stand for the rotation, which is no parameter.
	rotatable []int
}

// Quadrature lays the population of a model with several dimensions on about so many points.
func (m *Model) Quadrature(job *work.Job, matched *model.Matched, points int) (model.Space, error) {
	if !m.Multidimensional() {
		return nil, nil
	}
	distributions, err := m.Population.Of(matched.Data.Groups)
	if err != nil {
		return nil, err
	}
	space, err := m.dimensionSpace(distributions)
	if err != nil {
		return nil, err
	}
	const leastPerGroup = 2048
	perGroup := max(min(points, leastPerGroup), points/len(distributions))
	size := 16 * float64(len(space.order.Place)) * float64(perGroup) * float64(len(distributions))
	if err := job.Hold(size, "the population's points"); err != nil {
		return nil, err
	}
	q := &dimensionQuadrature{dimensionSpace: space, model: m}
	for g, distribution := range distributions {
		q.groups = append(q.groups, distribution.normal(space.order))
		var own model.Table
		own, q.shares = q.groups[g].Points(perGroup)
		if g == 0 {
			q.theta = model.NewTable(own.Len(), own.Points*len(distributions))
		}
		for d := range own.Len() {
			copy(q.run(q.theta.Row(d), g), own.Row(d))
		}
		q.estimated = append(q.estimated, slices.ContainsFunc(m.Population.Groups, func(group Group) bool {
			return !group.Reference && matched.Data.Groups != nil && group.ID.Key() == matched.Data.Groups[g].Key()
		}))
	}
	q.findRedundancies(matched)
	return q, nil
}

// findRedundancies finds the parameters that only repeat others. On quasi-random points they would seem to differ.
func (q *dimensionQuadrature) findRedundancies(matched *model.Matched) {
	q.sharers = make([]int, len(q.axes))
	q.unitless = slices.Repeat([]bool{true}, len(q.order.Place))
	exploratory := true
	for _, item := range matched.Bank {
		if item < 0 {
			continue
		}
		axis := q.axes[q.axisOf[item]]
		q.sharers[q.axisOf[item]]++
		ownSlope := q.model.compositeCurve(item).Model.Slope == itemmodel.Own
		for _, d := range axis.Dimensions {
			q.unitless[d] = q.unitless[d] && ownSlope
		}
		exploratory = exploratory && ownSlope && len(axis.Dimensions) == len(q.unitless)
		if len(q.rotatable) < len(q.unitless) {
			q.rotatable = append(q.rotatable, item)
		}
	}
	if !exploratory {
		q.rotatable = nil
	}
}

// run returns a group's part of a row.
func (q *dimensionQuadrature) run(row []float64, group int) []float64 {
	return row[group*len(q.shares):][:len(q.shares)]
}

func (q *dimensionQuadrature) Points() int { return q.theta.Points }

func (q *dimensionQuadrature) Population(group int, dst []float64) {
	clear(dst)
	copy(q.run(dst, group), q.shares)
}

func (q *dimensionQuadrature) Coordinates() (dimensions []int, values model.Table) {
	return q.order.Dimension, q.theta
}

// composite returns the value at each point of the sum that an item measures.
func (q *dimensionQuadrature) composite(item int) []float64 {
	axis := q.axes[q.axisOf[item]]
	z := make([]float64, q.Points())
	for k, d := range axis.Dimensions {
		floats.AddScaled(z, axis.Weights[k], q.theta.Row(d))
	}
	return z
}

func (q *dimensionQuadrature) Probabilities(item int, dst model.Table) {
	q.model.compositeCurve(item).Probabilities(q.composite(item), dst)
}

func (q *dimensionQuadrature) ItemDerivatives(item int, see func(shared string, derivative model.Table)) {
	curve := q.model.compositeCurve(item)
	index := q.axisOf[item]
	evaluator := itemmodel.Evaluator{Nodes: q.composite(item)}
	p := evaluator.Probabilities(curve)
	scores := model.NewTable(len(curve.Parameters)*p.Len(), p.Points)
	curve.Scores(p, scores)
	derivative := model.NewTable(p.Len(), p.Points)
	// A slope's scores leave out the factor that it multiplies.
	show := func(shared string, k int, factor []float64) {
		floats.MulTo(derivative.Values, p.Values, scores.Rows(k*p.Len(), p.Len()).Values)
		for score := 0; factor != nil && score < p.Len(); score++ {
			floats.Mul(derivative.Row(score), factor)
		}
		see(shared, derivative)
	}
	for k := 1; k < len(curve.Parameters); k++ {
		if curve.Describe(k).Sharing == itemmodel.Own {
			show("", k, nil)
		} else {
			show(fmt.Sprint(curve.Model.Name, " with ", curve.Steps, " steps, parameter ", k), k, nil)
		}
	}
	dimensions := q.axes[index].Dimensions
	switch rank := slices.Index(q.rotatable, item); {
	case curve.Model.Slope != itemmodel.Own:
		return
	case len(dimensions) == 2 && q.sharers[index] > 1:
		// The items of a testlet have their slopes in one ratio.
		show("", 0, evaluator.Nodes)
		testlet := floats.ScaleTo(make([]float64, p.Points), curve.Slope(), q.theta.Row(dimensions[1]))
		show(fmt.Sprint("axis ", index), 0, testlet)
		return
	case rank >= 0:
		dimensions = dimensions[:rank+1]
	}
	for _, d := range dimensions {
		show("", 0, q.theta.Row(d))
	}
}

// PopulationDerivatives tilts the shares by each deviation from the mean, and by each product of two.
func (q *dimensionQuadrature) PopulationDerivatives(group int, see func(derivative []float64)) {
	population := q.groups[group]
	derivative := make([]float64, q.Points())
	tilt := q.run(derivative, group)
	show := func() {
		floats.Mul(tilt, q.shares)
		floats.AddScaled(tilt, -floats.Sum(tilt), q.shares)
		see(derivative)
	}
	for d, mean := range population.Mean {
		own := q.run(q.theta.Row(d), group)
		free := q.estimated[group] && !q.common(d)
		if free {
			copy(tilt, own)
			show()
		}
		for e := range d + 1 {
			variance := d == e && (free || !q.unitless[d] && !q.estimated[group])
			correlation := d != e && population.Covariance(d, e) != 0 && (free || q.rotatable == nil)
			if variance || correlation || d != e && free && q.rotatable != nil {
				for point, other := range q.run(q.theta.Row(e), group) {
					tilt[point] = (own[point] - mean) * (other - population.Mean[e])
				}
				show()
			}
		}
	}
}

// common reports whether every group has the same distribution of a dimension, as of a testlet.
func (q *dimensionQuadrature) common(d int) bool {
	return !slices.ContainsFunc(q.groups, func(n propagation.Normal) bool {
		return n.Mean[d] != q.groups[0].Mean[d] || n.Covariance(d, d) != q.groups[0].Covariance(d, d)
	})
}
