package parameter

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

const (
	// vagueInterceptVariance is for the logits that have no pool: nominal categories and shared steps.
	vagueInterceptVariance = 9.0
	// vagueSlopeVariance, per squared population SD, is for nominal slopes, and is added for a runaway's.
	vagueSlopeVariance = 1.0
	// Slopes usually vary by this share of their mean, and never count as more alike than leastSlopeSpread.
	usualSlopeSpread, leastSlopeSpread = 0.4, 0.15
	// leastMeanSlope, per population SD, keeps that spread from vanishing when the items measure nothing.
	leastMeanSlope = 0.5
	// Before any item is seen, half an item in 16 is reverse-worded or wrongly keyed.
	reversedItems, straightItems = 0.5, 15.5
)

// interceptHyperprior is for the logit of a step at the takers' ability.
var interceptHyperprior = Hyperprior{CentreSD: 3, UsualSD: 1.2, LeastSD: 0.3}

// itemPriors is the distributions of the bank's slopes and intercepts. All items teach them; only the
// regularised ones are drawn towards them.
type itemPriors struct {
	slopes Pool
	// slopeItems is the item of each member of slopes.
	slopeItems []int32
	// reversedShare is the share of items whose slopes come from the pool's mirror image.
	reversedShare float64
	// intercepts has a pool for each step of each shape of item.
	intercepts []stepPools
	// centre is the mean over the items of their takers' ability.
	centre float64
}

type stepKey struct {
	intercepts int
	ordered    bool
}

type stepPools struct {
	stepKey
	pools []Pool
}

func newItemPriors() *itemPriors {
	return &itemPriors{reversedShare: reversedItems / (reversedItems + straightItems)}
}

func (p *itemPriors) poolsOf(it *Item) []Pool {
	key := stepKey{it.Model.Intercepts(it.Steps), it.Model.OrderedIntercepts && it.Steps > 1}
	for _, known := range p.intercepts {
		if known.stepKey == key {
			return known.pools
		}
	}
	pools := slices.Repeat([]Pool{{Hyperprior: interceptHyperprior}}, key.intercepts)
	p.intercepts = append(p.intercepts, stepPools{key, pools})
	return pools
}

// Pools lists the distributions that the items' priors come from.
func (t *Table) Pools() (pools []*Pool) {
	if t.priors == nil {
		return nil
	}
	for _, shape := range t.priors.intercepts {
		for k := range shape.pools {
			pools = append(pools, &shape.pools[k])
		}
	}
	return append(pools, &t.priors.slopes)
}

// AnyRegularised reports whether some item has a learnt prior.
func (t *Table) AnyRegularised() bool {
	for item := range t.Items {
		if t.Items[item].Regularised {
			return true
		}
	}
	return false
}

// Learn estimates the distribution of the items from their [Evidence] at x, and makes it the prior of the
// regularised ones. It returns the change in the expected log-likelihood from their new Spread.
func (t *Table) Learn(x []float64, cohort Cohort) (change float64) {
	if !t.AnyRegularised() {
		return 0
	}
	for _, pool := range t.Pools() {
		pool.Members = pool.Members[:0]
	}
	t.learnIntercepts(x, cohort)
	t.learnSlopes(x, cohort)
	return t.updateSpreads()
}

// teaches reports whether an item's estimates say something about the other items.
func (it *Item) teaches() bool { return it.answered && !it.runaway && !it.Model.Nominal }

// learnIntercepts fits d + a·t̄ ~ N(μ − β·a·(t − t̄), τ²), where t is the mean ability of the item's takers and t̄
// its mean over the items. So an item is centred on its own takers as far as the bank shows, by β, that items are
// matched to persons. A fixed centre would squeeze a vertical scale.
func (t *Table) learnIntercepts(x []float64, cohort Cohort) {
	p := t.priors
	p.centre = t.takersCentre()
	for item := range t.Items {
		it := &t.Items[item]
		if it.Model.Nominal {
			continue
		}
		pools, slope := p.poolsOf(it), it.Slope(x)
		for k := 1; k <= len(pools) && it.teaches(); k++ {
			row, e := int(it.Index[k]), &it.Evidence
			member := Observe(row, x[row]+slope*p.centre, e.Gradient[k], *e.Information.At(k, k))
			member.Covariate = -slope * (e.TakersMean - p.centre)
			member.Slope = it.Index[0]
			pools[k-1].Members = append(pools[k-1].Members, t.exactIfFixed(member, x[row]+slope*p.centre))
		}
	}
	for _, shape := range p.intercepts {
		for k := range shape.pools {
			shape.pools[k].Learn()
		}
	}
	for item := range t.Items {
		if it := &t.Items[item]; it.Regularised {
			t.setInterceptPriors(it, cohort)
		}
	}
}

// exactIfFixed makes an anchor's parameter a member that is known.
func (t *Table) exactIfFixed(m Member, value float64) Member {
	const exact = 1e6
	if t.Parameters[m.Row].Fixed {
		m.Value = value
		m.Precision = exact
	}
	return m
}

func (t *Table) takersCentre() float64 {
	sum, n := 0.0, 0.0
	for item := range t.Items {
		if it := &t.Items[item]; it.answered {
			sum += it.Evidence.TakersMean
			n++
		}
	}
	return sum / n
}

func (t *Table) setInterceptPriors(it *Item, cohort Cohort) {
	takers := it.Evidence.TakersMean
	if it.Model.Nominal {
		for k := range it.Steps {
			t.Parameters[it.Index[k]].Prior = Prior{Precision: cohort.SD * cohort.SD / vagueSlopeVariance}
			t.Parameters[it.Index[it.Steps+k]].Prior = Prior{Precision: 1 / vagueInterceptVariance, At: takers}
		}
		return
	}
	pools := t.priors.poolsOf(it)
	for k := range pools {
		prior := pools[k].Prior()
		prior.At = t.priors.centre + pools[k].Trend*(takers-t.priors.centre)
		if it.runaway {
			prior.Precision = 1 / (pools[k].Variance + vagueInterceptVariance)
		}
		t.Parameters[it.Index[1+k]].Prior = prior
	}
}

// learnSlopes fits ±a ~ N(κ·μ, τ²), with a sign and a factor κ for each item.
func (t *Table) learnSlopes(x []float64, cohort Cohort) {
	p := t.priors
	p.slopeItems = p.slopeItems[:0]
	for item := range t.Items {
		if it := &t.Items[item]; it.teaches() && it.Model.Slope == itemmodel.Own {
			p.slopes.Members = append(p.slopes.Members, t.observeSlope(it, x, cohort))
			p.slopeItems = append(p.slopeItems, int32(item))
		}
	}
	usual := 1 / cohort.SD
	if p.slopes.Variance == 0 {
		p.slopes.Mean = usual
	}
	size := max(math.Abs(p.slopes.Mean), leastMeanSlope*usual)
	p.slopes.Hyperprior = Hyperprior{
		Centre: usual, CentreSD: usual, UsualSD: usualSlopeSpread * size, LeastSD: leastSlopeSpread * size,
	}
	p.slopes.Learn()
	t.chooseSigns(cohort)

	for i, member := range p.slopes.Members {
		if t.Items[p.slopeItems[i]].Regularised {
			prior := p.slopes.Prior()
			prior.Mean *= float64(member.Sign) * member.Weight
			t.Parameters[member.Row].Prior = prior
		}
	}
	for item := range t.Items {
		if it := &t.Items[item]; it.runaway && it.Model.Slope == itemmodel.Own && !it.Model.Nominal {
			t.Parameters[it.Index[0]].Prior = Prior{
				Mean:      math.Copysign(p.slopes.Mean, it.Slope(x)),
				Precision: 1 / (p.slopes.Variance + vagueSlopeVariance*usual*usual),
			}
		}
	}
}

func (t *Table) observeSlope(it *Item, x []float64, cohort Cohort) Member {
	gradient, information := t.slopeEvidence(it, x)
	// Only the known part of the abilities' variance tells a slope.
	member := Observe(int(it.Index[0]), it.Slope(x), gradient, information*cohort.Reliability)
	member = t.exactIfFixed(member, it.Slope(x))
	if it.reversed {
		member.Value = -member.Value
		member.Sign = -1
	}
	if it.Regularised && !t.averaged(it) {
		// The mode of any other thin item is itself the curve that predicts: see [Table.Attenuate].
		precision := max(0, it.logitInformation()) + t.Parameters[it.Index[1]].Prior.Precision
		member.Weight = itemmodel.Attenuation(1 / precision)
	}
	return member
}

// RestrainRunaways gives a prior, for good, to the items that are heading for a step function or for certainty. It
// reports whether there were any. SD is the population's.
func (t *Table) RestrainRunaways(x []float64, sd float64) (changed bool) {
	const (
		// No real item has this slope per SD, or this logit at its takers' mean.
		runawaySlope, runawayLogit = 8, 30
	)
	if t.priors == nil {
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
		it.Regularised = it.runaway
		changed = changed || it.runaway
	}
	return changed
}
