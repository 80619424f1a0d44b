package fitting

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// NoSignal reports whether the model, with this log-likelihood, is no better than unrelated items.
//
// Under independence, twice the gain in log-likelihood from J free slopes behaves like the largest eigenvalue of
// a matrix of noise: about 2·J, with a spread of order ∛J (Johnstone 2001). A slope with a prior counts by the
// share of its estimate that comes from its own data, and slopes that are all alike count as one.
func (f *Fit) NoSignal(loglik float64) bool {
	// With this factor, fewer than one in twenty sets of coin flips passes as a signal.
	const spread = 4.0
	if f.Population.Anchored {
		return false
	}
	slopes := 1.0
	for item := range f.Table.Items {
		switch it := &f.Table.Items[item]; {
		case it.Model.Nominal:
			slopes += float64(it.Steps)
		case f.ownSlope(item):
			se := f.Table.SlopeError(item, f.Cohort)
			slopes += 1 - min(1, se*se*f.Table.Parameters[it.Index[0]].Prior.Precision)
		}
	}
	chance := slopes + spread*math.Cbrt(slopes)/2
	// The observed shares are the best that unrelated items can do, and are quick to try.
	return loglik-f.independence(false) < chance && loglik-f.independence(true) < chance
}

// independence returns the log-likelihood of unrelated items with the observed shares of each score. If fair, an
// item that a prior or shared steps keep from matching its shares has those that the model gives it.
func (f *Fit) independence(fair bool) (loglik float64) {
	x := f.Estimate.X
	mean, sd := f.Population.pooled(x)
	e := itemmodel.Evaluator{Nodes: floats.Span(make([]float64, 2*leastNodes), mean-gridReach*sd, mean+gridReach*sd)}
	weights := make([]float64, len(e.Nodes))
	normalWeights(mean, sd, e.Nodes, weights)
	for item, tally := range f.Data.Tallies {
		it := &f.Table.Items[item]
		modelled := fair && (it.Regularised || it.Model.SharedSteps)
		if modelled {
			e.Probabilities(it.Curve(x, nil))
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
