package parameter

import (
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// RestrainRunaways gives a prior, for good, to the items that are heading for a step function or for certainty. It
// reports whether there were any. SD is the population's.
func (t *Table) RestrainRunaways(x []float64, sd float64) (changed bool) {
	const (
		// No real item has this slope per SD, or this logit at its takers' mean.
		runawaySlope, runawayLogit = 8, 30
	)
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
		c.Substitute(it.Evidence.TakersMean, sd)
		it.runaway = it.Model.Slope == itemmodel.Own && math.Abs(c.Slope()) > runawaySlope
		for _, logit := range c.Intercepts() {
			it.runaway = it.runaway || math.Abs(logit) > runawayLogit
		}
		if it.runaway {
			it.Regularised = true
			t.runaways = append(t.runaways, item)
			t.priors.enrolled = false
			changed = true
		}
	}
	return changed
}
