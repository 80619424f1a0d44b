package parameter

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// A thin item's mode fits its few answers too well. Taken as known, thousands of such modes make every slope too
// flat and squeeze a Rasch scale. So a regularised item σ(a·θ + d) keeps a normal posterior, over which the E and M
// steps average: a Gaussian variational approximation (Ormerod & Wand 2012).

// Average makes the fit average over thin items' posteriors. The caller must then tabulate each item with its Spread.
func (t *Table) Average() { t.averaging = true }

// averaged reports whether the fit keeps a posterior for the item.
func (t *Table) averaged(it *Item) bool { return t.averaging && it.Regularised && it.TwoParameter() }

// updateSpreads sets each averaged item's Spread to the inverse of its information and its prior's. It returns the
// change that this makes in the expected log-likelihood.
func (t *Table) updateSpreads() float64 {
	return t.sumItems(func(_ *scorer, item int) (change float64) {
		it := &t.Items[item]
		if !t.averaged(it) {
			return 0
		}
		change += it.Spread.Cost(it.Evidence.Information)
		slope := &t.Parameters[it.Index[0]]
		intercept := t.Parameters[it.Index[1]].Prior
		h := it.Evidence.Information.Values
		dd := max(h[3], 0) + intercept.Precision
		it.Spread = itemmodel.Spread{DD: 1 / dd}
		if !slope.Fixed && !slope.Shared {
			// The inverse by way of the slope's Schur complement, which its prior bounds from below.
			ad := h[2] + intercept.Precision*intercept.At
			aa := h[0] + intercept.Precision*intercept.At*intercept.At
			variance := 1 / (max(aa-ad*ad/dd, 0) + slope.Prior.Precision)
			regression := -ad / dd
			it.Spread = itemmodel.Spread{
				AA: variance,
				AD: regression * variance,
				DD: 1/dd + regression*regression*variance,
			}
		}
		return change - it.Spread.Cost(it.Evidence.Information)
	})
}

// logitVariance returns the variance of an averaged item's logit among its takers, weighted by information.
func logitVariance(s itemmodel.Spread, information engine.Symmetric) float64 {
	return max(0, 2*s.Cost(information)/max(information.Values[3], leastPrecision))
}

// Attenuate turns each averaged item that has its own slope into the curve that predicts a new answer: that of the
// same difficulty, but flatter for its uncertainty. So a thin item has less say in a score, and is chosen less.
func (t *Table) Attenuate(x []float64) {
	for item := range t.Items {
		it := &t.Items[item]
		if t.averaged(it) && it.Model.Slope == itemmodel.Own {
			kappa := itemmodel.Attenuation(min(logitVariance(it.Spread, it.Evidence.Information), mostLogitVariance))
			x[it.Index[0]] *= kappa
			x[it.Index[1]] *= kappa
		}
	}
}

// mostLogitVariance bounds the attenuation where a second-order average no longer holds.
const mostLogitVariance = 4
