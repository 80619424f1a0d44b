package parameter

import (
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// RestrainRunaways gives a prior, for good, to the items that are heading for a step function. It
// reports whether there were any. SD is the population's.
func (t *Table) RestrainRunaways(x []float64, sd float64) (changed bool) {
	// No real item has this slope per SD.
	const runawaySlope = 8
	if t.priors == nil || t.Thin {
		return false
	}
	var c itemmodel.Curve
	for item := range t.Items {
		it := &t.Items[item]
		if it.Regularised || t.OwnFree(item) == 0 {
			continue
		}
		c = it.Curve(x, c.Parameters)
		it.runaway = it.Model.Slope == itemmodel.Own && math.Abs(c.Slope())*sd > runawaySlope
		if it.runaway {
			it.Regularised = true
			t.runaways = append(t.runaways, item)
			t.priors.enrolled = false
			changed = true
		}
	}
	return changed
}
