package parameter

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Family is the form of a [Prior].
type Family uint8

// The forms of prior.
const (
	Normal    Family = iota
	LogNormal        // normal in the logarithm, with no Jacobian, so that it does not depend on the unit
	guessing         // Beta(5, 17)
)

// Prior is one parameter's prior. The zero value is flat.
type Prior struct {
	Mean, Precision float64
	// At is the ability at which an intercept's prior holds: it is a prior on the logit d + a·At.
	At     float64
	Family Family
}

// The guessing parameter has Beta(5, 17), whose mode of 0.2 is the chance on five options.
const guessingAlpha, guessingBeta = 5.0, 17.0

var guessingPrior = Prior{Family: guessing}

// Flat reports whether there is no prior.
func (p *Prior) Flat() bool { return p.Precision == 0 && p.Family != guessing }

// LogDensity returns the log-density up to a constant, its derivative, and its negated second derivative.
func (p *Prior) LogDensity(value float64) (log, gradient, curvature float64) {
	switch p.Family {
	case guessing:
		const a, b = guessingAlpha - 1, guessingBeta - 1
		rest := 1 - value
		return a*math.Log(value) + b*math.Log(rest), a/value - b/rest, a/(value*value) + b/(rest*rest)
	case LogNormal:
		gap := math.Log(value) - p.Mean
		precision := p.Precision / (value * value)
		return -p.Precision * gap * gap / 2, -precision * gap * value, precision * (1 - gap)
	}
	gap := value - p.Mean
	return -p.Precision * gap * gap / 2, -p.Precision * gap, p.Precision
}

// slopeOf returns the position of the slope that goes with the k-th parameter, if that is an intercept.
func (it *Item) slopeOf(k int) int {
	if it.Model.Nominal && k >= it.Steps {
		return k - it.Steps
	}
	return 0
}

// LogPrior returns the log-prior of an item with these parameters.
func (t *Table) LogPrior(item int, parameters []float64) (sum float64) {
	it := &t.Items[item]
	for k, i := range it.Index {
		if p := &t.Parameters[i]; !p.Fixed && !p.Prior.Flat() {
			log, _, _ := p.Prior.LogDensity(parameters[k] + p.Prior.At*parameters[it.slopeOf(k)])
			sum += log
		}
	}
	return sum
}

// ItemsLogPrior returns the log-prior of all items at x.
func (t *Table) ItemsLogPrior(x []float64) float64 {
	if t.priors == nil {
		return 0
	}
	return t.sumItems(func(s *scorer, item int) float64 {
		s.values = t.Items[item].values(x, s.values)
		return t.LogPrior(item, s.values)
	})
}

// AddPrior adds the derivatives of [Table.LogPrior] to an item's gradient and information.
func (t *Table) AddPrior(item int, parameters, gradient []float64, information engine.Symmetric) {
	it := &t.Items[item]
	n := information.N
	for k, i := range it.Index {
		p := &t.Parameters[i]
		if p.Fixed || p.Prior.Flat() {
			continue
		}
		at := p.Prior.At
		slope := it.slopeOf(k)
		_, first, second := p.Prior.LogDensity(parameters[k] + at*parameters[slope])
		gradient[k] += first
		information.Values[k*n+k] += second
		// The chain rule for d + a·At. At is 0 for all but intercepts.
		gradient[slope] += at * first
		information.Values[k*n+slope] += at * second
		information.Values[slope*n+slope] += at * at * second
	}
}
