package calibrate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/response"
)

// allowance is for a bank that fits only roughly. Real persons differ in more
// than the attributes, so with enough answers every attribute seems to help on
// every item, and the evidence for one Q-vector over another grows without end.
// With n answers, the log-evidence E for a Q-vector of k attributes therefore counts as
//
//	(E − leastGain·n·k) / (1 + n·misfit).
//
// The zero value leaves E as it is.
type allowance struct {
	// leastGain is the log-likelihood for each answer that an attribute must add to be of practical size.
	// One that half the takers have, and that raises a chance near ½ by d, adds about d²/2.
	leastGain float64
	// misfit is the inverse of the number of answers that no amount of them is worth more than.
	misfit float64
}

func (a allowance) apply(logEvidence float64, attributes int, answers float64) float64 {
	return (logEvidence - a.leastGain*answers*float64(attributes)) / (1 + answers*a.misfit)
}

const (
	// mostChecked is how many of the bank's items the allowance is learnt from. Two figures need no more.
	mostChecked = 30
	// leastImprovement is the log-likelihood that an allowance must gain over none:
	// half the 5% point of χ² on 2 df. So a bank that fits mostly gets none.
	leastImprovement = 3
	// leastProbability keeps one bank item with a wrong Q-vector from setting the allowance for all.
	leastProbability = 0.002
)

// allowanceGrid has the values tried for both figures. As leastGain they are effects from 0.03 to 0.25.
var allowanceGrid = []float64{0, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032}

// check is an item of the bank, calibrated as if it were new.
type check struct {
	answers float64
	// candidates has the item's own Q-vector first.
	candidates []checked
}

type checked struct {
	attributes            int
	logPrior, logEvidence float64
}

// learnAllowance calibrates some of the bank's own items, and returns the
// allowance under which the Q-vectors that the bank gives them are most probable.
func (c *calibration) learnAllowance(examples []int, items []*newItem) (best allowance, _ error) {
	inBank, taken := c.bestAnswered(examples, items)
	checks := make([]check, len(inBank))
	samples := c.newSamples()
	err := c.job.Each(len(checks), func(worker, i int) {
		s := samples.Get(worker)
		s.load(*taken[inBank[i]])
		checks[i] = c.check(s, inBank[i])
	})
	if err != nil {
		return best, err
	}
	highest := logLikelihood(checks, best) + leastImprovement
	for _, leastGain := range allowanceGrid {
		for _, misfit := range allowanceGrid {
			a := allowance{leastGain: leastGain, misfit: misfit}
			if likelihood := logLikelihood(checks, a); likelihood > highest {
				best = a
				highest = likelihood
			}
		}
	}
	return best, nil
}

// bestAnswered returns the items of the bank that most of the new items' takers answered, and those takers.
func (c *calibration) bestAnswered(examples []int, items []*newItem) (inBank []int, taken []*takers) {
	ids := c.bank.Catalog().IDs
	taken = make([]*takers, len(ids))
	for _, item := range examples {
		taken[item] = new(takers)
	}
	byData := make([]*takers, len(c.matched.Bank))
	for i, item := range c.matched.Bank {
		if item >= 0 {
			byData[i] = taken[item]
		}
	}
	took := c.whoTook(items)
	collectTakers(c.matched.Data, byData, func(person int) bool { return took[person] })
	inBank = slices.DeleteFunc(slices.Clone(examples), func(item int) bool {
		t := taken[item]
		return t.count() < response.FewResponsesBelow || len(t[0]) == 0 || len(t[1]) == 0
	})
	slices.SortFunc(inBank, func(a, b int) int {
		return cmp.Or(taken[b].count()-taken[a].count(), cmp.Compare(ids[a].Key(), ids[b].Key()))
	})
	return inBank[:min(len(inBank), mostChecked)], taken
}

// logLikelihood adds up the logarithms of the posterior probabilities of the items' own Q-vectors.
func logLikelihood(checks []check, a allowance) (sum float64) {
	var scores []float64
	for _, one := range checks {
		scores = scores[:0]
		for _, q := range one.candidates {
			scores = append(scores, q.logPrior+a.apply(q.logEvidence, q.attributes, one.answers))
		}
		if len(scores) > 0 {
			sum += math.Log(leastProbability + math.Exp(scores[0]-floats.LogSumExp(scores)))
		}
	}
	return sum
}

// check scores a bank item's Q-vector and those that add, drop or swap one attribute.
// Neither the takers' posteriors nor the priors keep anything that they have from the item.
func (c *calibration) check(s *sample, item int) check {
	result := check{answers: s.total}
	own := c.qOf(item)
	if len(own) >= mostAttributes {
		return result
	}
	m := c.searchSpace(s, own).holder[own[0]]
	if m == nil || len(own) > m.largest {
		return result
	}
	it := &c.bank.Items[item]
	score := func(q, union []int, patterns engine.Table, copies float64) {
		result.candidates = append(result.candidates, checked{
			attributes:  len(q),
			logPrior:    c.qPrior.logProbability(q, copies),
			logEvidence: c.logEvidence(s, marginalise(patterns, union, q), it),
		})
	}
	scoreDropped := func(union []int, patterns engine.Table) {
		for _, attribute := range own {
			if q := slices.DeleteFunc(slices.Clone(union), func(a int) bool { return a == attribute }); len(q) > 0 {
				score(q, union, patterns, 0)
			}
		}
	}
	patterns := c.patternsBefore(s, m, own, it)
	score(own, own, patterns, 1)
	scoreDropped(own, patterns)
	for _, attribute := range m.attributes {
		if len(own) < m.largest && !slices.Contains(own, attribute) && c.job.Err() == nil {
			union := slices.Sorted(slices.Values(append(slices.Clone(own), attribute)))
			patterns = c.patternsBefore(s, m, union, it)
			score(union, union, patterns, 0)
			scoreDropped(union, patterns)
		}
	}
	return result
}

// patternsBefore returns the takers' patterns of some attributes, among which
// are all of a bank item's, with their answers to that item divided out again.
func (c *calibration) patternsBefore(s *sample, m *marginals, attributes []int, it *cdm.Item) engine.Table {
	patterns := s.patterns(m, attributes, false)
	own := make([]int, len(it.Attributes))
	for i, name := range it.Attributes {
		own[i] = slices.Index(c.attributes, name)
	}
	sums := s.first[:patterns.Points]
	clear(sums)
	for pattern := range patterns.Len() {
		p := max(rule.Margin, min(1-rule.Margin, it.Chance(project(pattern, attributes, own))))
		row := patterns.Row(pattern)
		for i, mass := range row {
			// Inclusion and exclusion can leave a zero slightly negative.
			row[i] = max(0, mass)
		}
		floats.Scale(1/(1-p), row[:s.wrong])
		floats.Scale(1/p, row[s.wrong:])
		floats.Add(sums, row)
	}
	for pattern := range patterns.Len() {
		floats.Div(patterns.Row(pattern), sums)
	}
	return patterns
}

// project turns a pattern of some attributes into that of a part of them.
func project(pattern int, attributes, part []int) (projected int) {
	for bit, attribute := range part {
		projected |= pattern >> slices.Index(attributes, attribute) & 1 << bit
	}
	return projected
}

// marginalise sums the patterns of some attributes into those of a part of them.
func marginalise(patterns engine.Table, attributes, part []int) engine.Table {
	if len(part) == len(attributes) {
		return patterns
	}
	sums := engine.NewTable(1<<len(part), patterns.Points)
	for pattern := range patterns.Len() {
		floats.Add(sums.Row(project(pattern, attributes, part)), patterns.Row(pattern))
	}
	return sums
}
