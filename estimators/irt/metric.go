package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// A population does not suit a bank whose mean slope is under leastSlopePerSD logits to its SD, or whose items
// lie further than farthestCentre of its SDs from its mean.
const leastSlopePerSD, farthestCentre = 0.1, 6

// metric returns the zero and the unit of the scale that some curves are on: the population's mean and SD, unless
// those do not suit them. A bank on a reporting scale may come without its population.
func metric(population Distribution, curves []itemmodel.Curve) (origin, unit float64) {
	origin = 0
	unit = 1
	if population.SD.Known() {
		origin, unit = population.moments()
	}
	// The centre is the mean of the thresholds −d/a weighted by a², which keeps a flat item's distant threshold
	// from having a say.
	var slopes, squares, thresholds, count float64
	for _, c := range curves {
		for k, d := range c.Intercepts() {
			a := c.Slopes()[min(k, len(c.Slopes())-1)]
			slopes += math.Abs(a)
			squares += a * a
			thresholds -= d * a
			count++
		}
	}
	slope := slopes / count
	centre := thresholds / squares
	const noSlope = 1e-9
	if slope > noSlope && (slope*unit < leastSlopePerSD || math.Abs(centre-origin) > farthestCentre*unit) {
		return centre, 1 / slope
	}
	return origin, unit
}
