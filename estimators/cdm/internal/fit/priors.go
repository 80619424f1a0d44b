package fit

import (
	"gonum.org/v1/gonum/floats"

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
	const leastOfEachKind = 5
	cells := &all.cells[item]
	effect := all.Data.Tallies[item].DesignEffect
	leastTakers := 200.0
	if len(cells.Total) > 2 {
		// Who has which of the patterns in between is far less sure than who is at either end.
		leastTakers = 1000
	}
	for cell, takers := range cells.Total {
		rarer := min(cells.Right[cell], takers-cells.Right[cell])
		if all.shapeOf[item].reached[cell] && (takers < leastTakers*effect || rarer < leastOfEachKind*effect) {
			return false
		}
	}
	return true
}

// protect learns a prior from the present counts for each item that needs one
// and has none, and reports whether there were any.
func (all *items) protect() (anyWants bool) {
	if !all.learnsPriors() {
		return false
	}
	bank := make([]shrink.Item, len(all.cells))
	wanting := make([]bool, len(all.cells))
	for item, s := range all.shapeOf {
		cells := &all.cells[item]
		bank[item] = shrink.Item{
			Vector: s.index,
			Shares: s.shares,
			P:      all.p[item],
			Right:  cells.Right,
			Total:  cells.Total,
		}
		wanting[item] = cells.Learnt.Right == nil && !all.bearsLikelihood(item)
		anyWants = anyWants || wanting[item]
	}
	if !anyWants {
		return false
	}
	// Few persons make the profiles, the population and the prior itself fit their
	// answers too well. This many more answers of each kind offset that in the study.
	caution := min(50/all.Data.Respondents(), 2)
	for item, prior := range shrink.Learn(bank) {
		if wanting[item] {
			floats.AddConst(caution, prior.Right)
			floats.AddConst(caution, prior.Wrong)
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
		for item := range all.cells {
			all.cells[item].Learnt = rule.Counts{}
		}
		if !all.protect() {
			break
		}
	}
	return nil
}
