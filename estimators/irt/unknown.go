package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// The weak prior is a ~ N(1, 1) and d ~ N(0, 3²) on the logit scale; c ~ Beta(5, 17).
const (
	slopePriorMean     = 1.0
	slopePriorVariance = 1.0
	stepPriorVariance  = 9.0
	floorAlpha         = 5.0
	floorBeta          = 17.0
)

// Bounds on estimates, which only a fit without a prior reaches.
const (
	mostIntercept = 60.0
	leastFloor    = 1e-7
	mostFloor     = 0.99
	leastGap      = 1e-4 // between the intercepts of a graded item
)

// unknown is an item whose parameters are being estimated.
type unknown struct {
	kind  Kind
	steps int
	span  engine.Span // its parameters in the vector of all
	first int         // the first of them that is free: 0, 1 for a fixed slope, or their number

	weakPrior, floorPrior bool
	// firmness is the complete-data information on the slope and on the least
	// determined intercept, at the last M step.
	slopeFirmness, stepFirmness float64
}

func (u *unknown) curve(x []float64) curve { return curve{u.kind, u.steps, u.span.Of(x)} }
func (u *unknown) free() int               { return u.span.Len() - u.first }

// prior returns parameter k's log-prior at value, with its first derivative and negated second.
func (u *unknown) prior(k int, value float64) (log, gradient, curvature float64) {
	mean, variance := 0.0, stepPriorVariance
	switch {
	case k > u.steps && u.floorPrior:
		a, b, rest := floorAlpha-1, floorBeta-1, 1-value
		return a*math.Log(value) + b*math.Log(rest), a/value - b/rest, a/(value*value) + b/(rest*rest)
	case k > u.steps || !u.weakPrior:
		return 0, 0, 0
	case k == 0:
		mean, variance = slopePriorMean, slopePriorVariance
	}
	return -(value - mean) * (value - mean) / (2 * variance), (mean - value) / variance, 1 / variance
}

func (u *unknown) logPrior(parameters []float64) (sum float64) {
	for k := u.first; k < len(parameters); k++ {
		log, _, _ := u.prior(k, parameters[k])
		sum += log
	}
	return sum
}

func (u *unknown) bounds(k int) (low, high float64) {
	switch {
	case k == 0:
		return -steepest, steepest
	case k <= u.steps:
		return -mostIntercept, mostIntercept
	}
	return leastFloor, mostFloor
}

func (u *unknown) atBound(k int, value float64) bool {
	low, high := u.bounds(k)
	return k >= u.first && (value <= low+1e-3*math.Abs(low) || value >= high*(1-1e-3))
}

func (u *unknown) confine(parameters []float64) {
	for k := u.first; k < len(parameters); k++ {
		low, high := u.bounds(k)
		parameters[k] = min(max(parameters[k], low), high)
		if u.kind == GRM && k > 1 {
			parameters[k] = min(parameters[k], parameters[k-1]-leastGap)
		}
	}
}
