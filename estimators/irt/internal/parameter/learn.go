package parameter

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

const (
	// vagueInterceptVariance is for the logits that have no pool: nominal categories and shared steps.
	vagueInterceptVariance = 9.0
	// vagueSlopeVariance, per squared population SD, is added to the pool's for a runaway's slope.
	vagueSlopeVariance = 1.0
	// Slopes usually vary by this share of their mean. Thin data understate that spread, and so would make the
	// slopes' errors too small: it never counts as less than leastSlopeSpread.
	usualSlopeSpread, leastSlopeSpread = 0.4, 0.3
	// leastMeanSlope, per population SD, keeps that spread from vanishing when the items measure nothing.
	leastMeanSlope = 0.5
	// Before any item is seen, half an item in 16 is reverse-worded or wrongly keyed.
	reversedItems, straightItems = 0.5, 15.5
)

// itemPriors is the distributions of the bank's slopes and intercepts. All items teach them; only the
// regularised ones are drawn towards them.
type itemPriors struct {
	slopes Pool
	// enrolled says that the pools' lists of members are up to date.
	enrolled bool
	// reversedShare is the share of items whose slopes come from the pool's mirror image.
	reversedShare float64
	// intercepts has a pool for each step of each shape of item.
	intercepts []stepPools
	// nominal is the pool of the nominal items' slopes.
	nominal Pool
	takers  takers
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
	if !t.priors.enrolled {
		t.enrol()
	}
	t.learnIntercepts(x)
	t.learnSlopes(x, cohort)
	t.learnNominal(x, cohort)
	return t.updateSpreads()
}

// enrol lists the members of each pool: the items whose estimates say something about the others.
func (t *Table) enrol() {
	p := t.priors
	for _, pool := range t.Pools() {
		pool.Members = nil
	}
	add := func(pool *Pool, item int, row int32) {
		if pool.Members == nil && len(p.intercepts) == 1 {
			// Most banks have one shape of item, and some have tens of thousands of it.
			pool.Members = work.MakeDense[Member](len(t.Items) - item)[:0]
		}
		pool.Members = append(pool.Members, Member{Row: row, item: int32(item)})
	}
	for item := range t.Items {
		it := &t.Items[item]
		if it.Model.Nominal {
			continue
		}
		pools := p.poolsOf(it)
		if !it.answered || it.runaway {
			continue
		}
		for k := range pools {
			add(&pools[k], item, it.Index[1+k])
		}
		if it.Model.Slope == itemmodel.Own {
			add(&p.slopes, item, it.Index[0])
		}
	}
	p.enrolled = true
}

// eachMember visits each member of a pool with its item, on all workers.
func (t *Table) eachMember(pool *Pool, visit func(m *Member, it *Item)) {
	// Cancelling is found by the iteration.
	_ = t.job.Ranges(len(pool.Members), itemsPerTask, func(_, from, to int) {
		for i := from; i < to; i++ {
			visit(&pool.Members[i], &t.Items[pool.Members[i].item])
		}
	})
}

// learnSlopes fits ±a ~ N(κ·μ, τ²), with a sign and a factor κ for each item.
func (t *Table) learnSlopes(x []float64, cohort Cohort) {
	p := t.priors
	t.eachMember(&p.slopes, func(m *Member, it *Item) { t.observeSlope(m, it, x, cohort) })
	usual := 1 / cohort.SD
	if p.slopes.Variance == 0 {
		p.slopes.Mean = usual
	}
	size := max(math.Abs(p.slopes.Mean), leastMeanSlope*usual)
	p.slopes.Hyperprior = Hyperprior{
		Centre: usual, CentreSD: usual, UsualSD: usualSlopeSpread * size, LeastSD: leastSlopeSpread * size,
		Follows: InProportion,
	}
	p.slopes.Learn()

	odds := math.Log(p.reversedShare / (1 - p.reversedShare))
	t.eachMember(&p.slopes, func(m *Member, it *Item) {
		p.chooseSign(m, it, odds, cohort)
		if it.Regularised {
			prior := p.slopes.Prior()
			prior.Mean *= float64(m.Sign) * m.Weight
			t.Parameters[m.Row].Prior = prior
		}
	})
	p.learnReversedShare()
	for _, item := range t.runaways {
		if it := &t.Items[item]; it.runaway && it.Model.Slope == itemmodel.Own && !it.Model.Nominal {
			t.Parameters[it.Index[0]].Prior = Prior{
				Mean:      math.Copysign(p.slopes.Mean, it.Slope(x)),
				Precision: 1 / (p.slopes.Variance + vagueSlopeVariance*usual*usual),
			}
		}
	}
}

func (t *Table) observeSlope(member *Member, it *Item, x []float64, cohort Cohort) {
	gradient, information := t.slopeEvidence(it, x)
	// Only the known part of the abilities' variance tells a slope.
	member.observe(it.Slope(x), gradient, information*cohort.Reliability)
	t.exactIfFixed(member, it.Slope(x))
	if it.reversed {
		member.Value = -member.Value
		member.Sign = -1
	}
	if it.Regularised && !t.averaged(it) {
		// The mode of any other thin item is itself the curve that predicts: see [Table.Attenuate].
		precision := max(0, it.logitInformation()) + t.Parameters[it.Index[1]].Prior.Precision
		member.Weight = itemmodel.Attenuation(1 / precision)
	}
}

// learnNominal gives the nominal items' slopes, which are differences between categories, a normal prior about 0.
func (t *Table) learnNominal(x []float64, cohort Cohort) {
	const usualSD, leastSD, fixedCentre = 0.7, 0.4, 1e-6
	if !t.anyNominal {
		return
	}
	pool := &t.priors.nominal
	pool.Hyperprior = Hyperprior{CentreSD: fixedCentre, UsualSD: usualSD / cohort.SD, LeastSD: leastSD / cohort.SD}
	pool.Members = pool.Members[:0]
	for item := range t.Items {
		it := &t.Items[item]
		for k := 0; it.Model.Nominal && it.answered && !it.runaway && k < it.Steps; k++ {
			h := it.Evidence.Information
			row := int(it.Index[k])
			cross := *h.At(it.Steps+k, k)
			information := *h.At(k, k) - cross*cross/(*h.At(it.Steps+k, it.Steps+k)+1/vagueInterceptVariance)
			member := Observe(row, x[row], it.Evidence.Gradient[k], information*cohort.Reliability)
			t.exactIfFixed(&member, x[row])
			pool.Members = append(pool.Members, member)
		}
	}
	pool.Learn()
	for item := range t.Items {
		it := &t.Items[item]
		for k := 0; it.Model.Nominal && it.Regularised && k < it.Steps; k++ {
			t.Parameters[it.Index[k]].Prior = Prior{Precision: 1 / pool.Variance}
			t.Parameters[it.Index[it.Steps+k]].Prior = Prior{
				Precision: 1 / vagueInterceptVariance,
				At:        it.Evidence.TakersMean,
			}
		}
	}
}
