package irt

import "math"

// metric returns the zero and the unit of the scale that some curves are on:
// the population's mean and SD, unless those do not suit them. A bank on a
// reporting scale may come without its population.
func metric(population Distribution, curves []curve) (origin, unit float64) {
	if origin, unit = 0, 1; population.SD.Known() {
		origin, unit = population.moments()
	}
	// Weighting by the slopes keeps a flat item's distant threshold from having a say.
	var slopes, squares, thresholds, steps float64
	for _, c := range curves {
		for _, d := range c.intercepts() {
			slopes, squares, thresholds, steps = slopes+math.Abs(c.slope()), squares+c.slope()*c.slope(), thresholds-d*c.slope(), steps+1
		}
	}
	if slope, centre := slopes/steps, thresholds/squares; slope > 1e-9 && (slope*unit < 0.1 || math.Abs(centre-origin) > gridReach*unit) {
		return centre, 1 / slope
	}
	return origin, unit
}
