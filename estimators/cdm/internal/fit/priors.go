package fit

import (
	"github.com/psyql/psyql/estimators/cdm/internal/shrink"
	"github.com/psyql/psyql/estimators/internal/rule"
)

// setFirstPriors gives every cell a prior until there are counts to learn one
// from: a few answers on a line that rises through the item's mean. All starts share it.
func (all *items) setFirstPriors() {
	const answers = 4
	for item, s := range all.shapeOf {
		low, high := all.ends(item, usualLow, usualHigh)
		prior := rule.NewCounts(s.Cells())
		for cell, share := range s.shares {
			prior.Right[cell] = answers * (low + (high-low)*share)
			prior.Wrong[cell] = answers - prior.Right[cell]
		}
		all.cells[item].Learnt = prior
	}
}

// bearsLikelihood reports whether an item's answers determine it without a
// prior. With 200 takers in every cell no probability has an error much over
// 0.035, and with 5 answers of each kind none is so extreme that one answer is proof.
func (all *items) bearsLikelihood(item int) bool {
	const leastTakers, leastOfEachKind = 200, 5
	cells, effect := &all.cells[item], all.Data.Tallies[item].DesignEffect
	for cell, takers := range cells.Total {
		rarer := min(cells.Right[cell], takers-cells.Right[cell])
		if all.shapeOf[item].reached[cell] && (takers < leastTakers*effect || rarer < leastOfEachKind*effect) {
			return false
		}
	}
	return true
}

// learnPriors gives the items that want one a prior from the present counts, and takes it from the others.
func (all *items) learnPriors(wants func(item int) bool) (anyWants bool) {
	bank := make([]shrink.Item, len(all.cells))
	wanting := make([]bool, len(all.cells))
	for item, s := range all.shapeOf {
		cells := &all.cells[item]
		bank[item] = shrink.Item{Vector: s.index, Shares: s.shares, P: all.p[item], Right: cells.Right, Total: cells.Total}
		wanting[item] = wants(item)
		anyWants = anyWants || wanting[item]
		cells.Learnt = rule.Counts{}
	}
	if !anyWants {
		return false
	}
	for item, prior := range shrink.Learn(bank) {
		if wanting[item] {
			all.cells[item].Learnt = prior
		}
	}
	return true
}

// settlePriors alternates rough fits with learning the priors. The first round
// starts from counts that a guessed prior has shaped, and a third would change next to nothing.
func (all *items) settlePriors(fitRoughly func() error) error {
	const rounds = 2
	for round := 0; all.learnsPriors() && round < rounds; round++ {
		if err := fitRoughly(); err != nil {
			return err
		}
		if !all.learnPriors(func(item int) bool { return !all.bearsLikelihood(item) }) {
			break
		}
	}
	return nil
}

// protect gives a prior to the items that have turned out to need one after all, and reports whether there were any.
func (all *items) protect() bool {
	has := func(item int) bool { return all.cells[item].Learnt.Right != nil }
	for item := 0; all.learnsPriors() && item < len(all.cells); item++ {
		if !has(item) && !all.bearsLikelihood(item) {
			return all.learnPriors(func(item int) bool { return has(item) || !all.bearsLikelihood(item) })
		}
	}
	return false
}
