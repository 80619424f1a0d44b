package parameter

import (
	"math"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// interceptHyperprior is for the logit of a step at the takers' ability.
var interceptHyperprior = Hyperprior{CentreSD: 3, UsualSD: 1.2, LeastSD: 0.3, Follows: AsIntercepts}

// takers describes the items' takers over the bank: the means of TakersMean and GroupsMean, and the latter's SD.
type takers struct{ centre, groupsCentre, groupsSD float64 }

// learnIntercepts fits the logit at the takers' mean ability t:
//
//	d + a·t ~ N(μ + γ·w + f(u), τ²).
//
// The takers are abler than those of the average item by u logits through their groups, and by w within them. If items
// are dealt at random, γ = 1 and f(u) = u; if each goes to the persons that it suits, both are 0. Learning γ and a
// cubic f centres an item on its own takers as far as the bank bears that out. A fixed centre would squeeze a vertical
// scale; with f, the gaps between groups rest on the items that they share (Mundlak 1978).
//
// Luck with an easy item makes its takers look abler, which would take γ above 1. It is not allowed to.
func (t *Table) learnIntercepts(x []float64) {
	p := t.priors
	p.takers = t.describeTakers()
	trends := 1
	if p.takers.groupsSD > 0 {
		trends = mostCovariates
	}
	for _, shape := range p.intercepts {
		for k := range shape.pools {
			pool := &shape.pools[k]
			t.eachMember(pool, func(m *Member, it *Item) { t.observeIntercept(m, it, 1+k, x) })
			pool.Trends = make([]float64, trends)
			pool.Learn()
		}
	}
	t.eachItem(func(_ *scorer, item int) {
		if it := &t.Items[item]; it.Regularised && !it.Model.Nominal {
			t.setInterceptPriors(it, x)
		}
	})
}

// observeIntercept renews the member for an item's k-th parameter.
func (t *Table) observeIntercept(m *Member, it *Item, k int, x []float64) {
	e := &it.Evidence
	logit := x[m.Row] + it.Slope(x)*e.TakersMean
	m.observe(logit, e.Gradient[k], *e.Information.At(k, k))
	t.priors.setCovariates(&m.Covariates, it, x)
	m.Slope = it.Index[0]
	t.exactIfFixed(m, logit)
}

// exactIfFixed makes an anchor's parameter a member that is known.
func (t *Table) exactIfFixed(m *Member, value float64) {
	const exact = 1e6
	if t.Parameters[m.Row].Fixed {
		m.Value = value
		m.Precision = exact
	}
}

func (t *Table) describeTakers() takers {
	var abilities, groups, squares, n float64
	for item := range t.Items {
		if it := &t.Items[item]; it.answered {
			abilities += it.Evidence.TakersMean
			groups += it.Evidence.GroupsMean
			squares += it.Evidence.GroupsMean * it.Evidence.GroupsMean
			n++
		}
	}
	return takers{
		centre:       abilities / n,
		groupsCentre: groups / n,
		groupsSD:     math.Sqrt(max(0, squares/n-groups*groups/(n*n))),
	}
}

// setCovariates sets w, u, and u times the first two powers of its standard score. They take the usual slope and not
// the item's own, or else a misfit of the intercepts' prior would bend the slopes.
func (p *itemPriors) setCovariates(dst *[mostCovariates]float32, it *Item, x []float64) {
	slope := it.Slope(x)
	if it.Model.Slope == itemmodel.Own && p.slopes.Variance > 0 {
		slope = p.slopes.Mean
		if it.reversed {
			slope = -slope
		}
	}
	between := it.Evidence.GroupsMean - p.takers.groupsCentre
	within := it.Evidence.TakersMean - p.takers.centre - between
	if p.takers.groupsSD == 0 {
		*dst = [mostCovariates]float32{float32(slope * within)}
		return
	}
	u := float32(slope * between)
	z := float32(between / p.takers.groupsSD)
	*dst = [mostCovariates]float32{float32(slope * within), u, u * z, u * z * z}
}

func (t *Table) setInterceptPriors(it *Item, x []float64) {
	pools := t.priors.poolsOf(it)
	var covariates [mostCovariates]float32
	t.priors.setCovariates(&covariates, it, x)
	for k := range pools {
		prior := pools[k].Prior()
		prior.At = it.Evidence.TakersMean
		prior.Mean += pools[k].trend(&covariates)
		if it.runaway {
			prior.Precision = 1 / (pools[k].Variance + vagueInterceptVariance)
		}
		t.Parameters[it.Index[1+k]].Prior = prior
	}
}
