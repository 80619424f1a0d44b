package parameter

import (
	"math"
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Confine moves the items of an extrapolated x back among the valid ones. Plain is the M step's result that x would
// replace.
func (t *Table) Confine(x, plain []float64) {
	t.eachItem(func(s *scorer, item int) {
		it := &t.Items[item]
		for _, i := range it.Index {
			p := &t.Parameters[i]
			if p.Prior.Family == guessing {
				// Its prior falls without limit towards 0.
				x[i] = max(x[i], plain[i]/2)
			}
			if !p.Shared {
				x[i] = p.Clamp(x[i])
			}
		}
		if it.Model.OrderedIntercepts {
			s.curve = it.Curve(x, s.curve.Parameters)
			s.curve.Order()
			t.Store(x, item, s.curve.Parameters)
		}
	})
	for _, items := range t.sharers {
		for _, i := range t.Items[items[0]].Index {
			x[i] = t.Parameters[i].Clamp(x[i])
		}
	}
}

// Distance returns the largest difference between x and y in an item's parameters or its difficulty. An item counts
// in proportion to its information, up to 1.
func (t *Table) Distance(x, y []float64) (distance float64) {
	// Near a slope of zero a difficulty is not determined, however it moves.
	const mostMagnification = 10
	if t.Thin {
		return t.thinDistance(x, y)
	}
	for item := range t.Items {
		it := &t.Items[item]
		change := 0.0
		for _, i := range it.Index {
			change = max(change, math.Abs(x[i]-y[i]))
		}
		a := it.Index[0]
		d := it.Index[it.Model.Slopes(it.Steps)]
		if moved := math.Abs(x[d]/x[a] - y[d]/y[a]); moved > change {
			change = min(moved, mostMagnification*change)
		}
		information := it.InterceptInformation() + t.Parameters[d].Prior.Precision
		distance = max(distance, change*min(1, information))
	}
	return distance
}

// thinDistance takes the root mean square difference, since among thousands of items some are always moving. With
// this allowance the usual tolerance stops EM at steps of about 0.001, beside standard errors of 0.3 or more.
func (t *Table) thinDistance(x, y []float64) float64 {
	const allowance = 200
	n := len(t.Parameters)
	squares := 0.0
	for i, value := range x[:n] {
		squares += (value - y[i]) * (value - y[i])
	}
	return math.Sqrt(squares/float64(n)) / allowance
}

// Substitute rewrites the free parameters of all items, and their priors, as functions of z, where θ = origin + unit·z.
func (t *Table) Substitute(x []float64, origin, unit float64) {
	t.eachItem(func(_ *scorer, item int) { t.SubstituteItem(x, item, origin, unit) })
	for _, items := range t.sharers {
		if slope := t.Items[items[0]].Index[0]; !t.Parameters[slope].Fixed {
			x[slope] = t.Parameters[slope].Clamp(x[slope] * unit)
		}
	}
}

// SubstituteItem is [Table.Substitute] for the parameters that one item has to itself.
func (t *Table) SubstituteItem(x []float64, item int, origin, unit float64) {
	it := &t.Items[item]
	it.Spread = it.Spread.Substitute(origin, unit)
	slopes := it.Model.Slopes(it.Steps)
	for k := slopes; k < slopes+it.Model.Intercepts(it.Steps); k++ {
		if p := &t.Parameters[it.Index[k]]; !p.Fixed {
			x[it.Index[k]] = p.Clamp(x[it.Index[k]] + x[it.Index[it.slopeOf(k)]]*origin)
			p.Prior.At = (p.Prior.At - origin) / unit
		}
	}
	if it.Model.OrderedIntercepts { // two may have met at their bound
		c := it.Curve(x, nil)
		c.Order()
		t.Store(x, item, c.Parameters)
	}
	for _, i := range it.Index[:slopes] {
		if p := &t.Parameters[i]; !p.Fixed && !p.Shared {
			x[i] = p.Clamp(x[i] * unit)
			p.Prior.Mean *= unit
			p.Prior.Precision /= unit * unit
		}
	}
}

// Vary moves an item's own free parameters at random, for another start.
func (t *Table) Vary(x []float64, item int, random *rand.Rand) {
	// Slopes and guessing are multiplied by 0.4 to 1.8, and intercepts get normal noise.
	const leastFactor, factorRange, interceptSD = 0.4, 1.4, 0.3
	it := &t.Items[item]
	c := it.Curve(x, nil)
	for k, i := range it.Index {
		switch p := &t.Parameters[i]; {
		case p.Fixed || p.Shared:
		case c.Describe(k).Role == itemmodel.Intercept:
			c.Parameters[k] = p.Clamp(c.Parameters[k] + interceptSD*random.NormFloat64())
		default:
			c.Parameters[k] = p.Clamp(c.Parameters[k] * (leastFactor + factorRange*random.Float64()))
		}
	}
	c.Order()
	t.Store(x, item, c.Parameters)
}
