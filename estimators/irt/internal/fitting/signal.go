package fitting

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/response"
)

// Signal is what the test for a signal needs of a fit, in one dimension or several.
type Signal struct {
	Table   *parameter.Table
	Tallies []response.Tally
	X       []float64
	Cohort  parameter.Cohort
	// Moments returns those of the ability that an item measures, over all groups.
	Moments func(item int) (mean, sd float64)
	// Further counts the parameters that relate the items, besides their own slopes.
	Further float64
}

// NoSignal reports whether the model, with this log-likelihood, is no better than unrelated items.
func (f *Fit) NoSignal(loglik float64) bool {
	mean, sd := f.Population.pooled(f.Estimate.X)
	return !f.Population.Anchored && Signal{
		Table: f.Table, Tallies: f.Data.Tallies, X: f.Estimate.X, Cohort: f.Cohort, Further: 1,
		Moments: func(int) (float64, float64) { return mean, sd },
	}.Absent(loglik)
}

// Absent reports whether the model, with this log-likelihood, is no better than unrelated items.
//
// Under independence, twice the gain in log-likelihood from J free slopes behaves like the largest eigenvalue of
// a matrix of noise: about 2·J, with a spread of order ∛J (Johnstone 2001). A slope with a prior counts by the
// share of its estimate that comes from its own data, and slopes that are all alike count as one.
func (s Signal) Absent(loglik float64) bool {
	// With this factor, fewer than one in twenty sets of coin flips passes as a signal.
	const spread = 4.0
	slopes := s.Further
	for item := range s.Table.Items {
		switch it := &s.Table.Items[item]; {
		case it.Model.Nominal:
			slopes += float64(it.Steps)
		case it.Model.Slope == itemmodel.Own && !s.Table.Parameters[it.Index[0]].Fixed:
			se := s.Table.SlopeError(item, s.Cohort)
			slopes += 1 - min(1, se*se*s.Table.Parameters[it.Index[0]].Prior.Precision)
		}
	}
	chance := slopes + spread*math.Cbrt(slopes)/2
	// The observed shares are the best that unrelated items can do, and are quick to try.
	return loglik-s.independence(false) < chance && loglik-s.independence(true) < chance
}

// independence returns the log-likelihood of unrelated items with the observed shares of each score. If fair, an
// item that a prior or shared steps keep from matching its shares has those that the model gives it.
func (s Signal) independence(fair bool) (loglik float64) {
	e := itemmodel.Evaluator{Nodes: floats.Span(make([]float64, 2*leastNodes), -gridReach, gridReach)}
	weights := make([]float64, len(e.Nodes))
	normalWeights(0, 1, e.Nodes, weights)
	for item, tally := range s.Tallies {
		it := &s.Table.Items[item]
		modelled := fair && (it.Regularised || it.Model.SharedSteps)
		if modelled {
			c := it.Curve(s.X, nil)
			c.Substitute(s.Moments(item))
			e.Probabilities(c)
		}
		for score, n := range tally.Scores {
			switch {
			case n == 0:
			case modelled:
				loglik += n * math.Log(floats.Dot(weights, e.P.Row(score)))
			default:
				loglik += n * math.Log(n/tally.Total())
			}
		}
	}
	return loglik
}
