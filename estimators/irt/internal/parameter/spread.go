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

// Attenuate turns each averaged item that has its own slope, and each regularised nominal one, into the curve that
// predicts a new answer: that of the same difficulty, but flatter for its uncertainty. So a thin item has less say in
// a score, and is chosen less.
func (t *Table) Attenuate(x []float64) {
	for item := range t.Items {
		it := &t.Items[item]
		var variance float64
		switch {
		case t.averaged(it) && it.Model.Slope == itemmodel.Own:
			variance = logitVariance(it.Spread, it.Evidence.Information)
		case it.Regularised && it.Model.Nominal:
			variance = t.nominalLogitVariance(x, item)
		default:
			continue
		}
		kappa := itemmodel.Attenuation(min(variance, mostLogitVariance))
		for _, row := range it.Index {
			x[row] *= kappa
		}
	}
}

// nominalLogitVariance is [logitVariance] for the logits between two answers j and k, each pair weighted by Pⱼ·Pₖ.
// With the information H and the posterior covariance C, that is tr(C·H) over the sum of those weights.
func (t *Table) nominalLogitVariance(x []float64, item int) float64 {
	it := &t.Items[item]
	h := it.Evidence.Information
	covariance := h.Block(engine.Span{To: h.N})
	t.AddPrior(item, it.values(x, nil), make([]float64, h.N), covariance)
	covariance.Invert()
	var trace, weights float64
	for j := range h.N {
		for k := range h.N {
			trace += *covariance.At(j, k) * *h.At(j, k)
			// The intercepts' information is Pⱼ·(1 − Pⱼ) on its diagonal, and −Pⱼ·Pₖ off it.
			if it.Steps <= k && k <= j {
				weights += *h.At(j, k)
			}
		}
	}
	if !(trace > 0) {
		return 0
	}
	return trace / max(weights, leastPrecision)
}

// mostLogitVariance bounds the attenuation where a second-order average no longer holds.
const mostLogitVariance = 4
