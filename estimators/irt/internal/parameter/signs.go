package parameter

// chooseSign puts an item's slope in the pool or in its mirror image, whichever is likelier. PriorOdds is the log-odds
// of the mirror image.
//
// It goes by the score test of a zero slope, ℓ(a) ≈ a·U − a²·V/2, which does not depend on the side that the slope
// is on. Under the pool N(μ, τ²), the log-odds of the positive side are then 2·μ·U/(1 + τ²·V).
func (p *itemPriors) chooseSign(m *Member, it *Item, priorOdds float64, cohort Cohort) {
	const (
		// margin, in log-odds, keeps an item on the border from changing sides at every step.
		margin = 0.5
		// A score of this many standard errors decides the side whatever the pool says.
		decisive = 3.5
	)
	u := float64(m.Sign) * it.Evidence.Association
	v := it.Evidence.ScoreSquares * cohort.SD * cohort.SD * cohort.Reliability
	change := float64(m.Sign)*priorOdds-2*p.slopes.Mean*u/(1+p.slopes.Variance*v) > margin
	if u*u > decisive*decisive*v && v > 0 {
		change = u < 0
	}
	if change && it.changes < mostChanges {
		it.changes++
		it.reversed = !it.reversed
		m.Value = -m.Value
		m.Sign = -m.Sign
	}
}

// learnReversedShare is the posterior mean of that share, given the members' sides.
func (p *itemPriors) learnReversedShare() {
	reversed := reversedItems
	for i := range p.slopes.Members {
		if p.slopes.Members[i].Sign < 0 {
			reversed++
		}
	}
	p.reversedShare = reversed / (float64(len(p.slopes.Members)) + reversedItems + straightItems)
}

// mostChanges of side for one item make sure that the choice ends.
const mostChanges = 4

// Orient puts each slope's prior on the side on which the slope is at x, for a start or after the scale is turned.
func (t *Table) Orient(x []float64) {
	for item := range t.Items {
		t.Items[item].reversed = t.Items[item].Slope(x) < 0
		t.Items[item].changes = 0
	}
}
