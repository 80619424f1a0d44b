package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/beam"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
)

const (
	// defaultWeight is the number of bank items that each part of the default prior counts for.
	defaultWeight = 4
	// unlikeTheBank is the share that each part of the default keeps however
	// large the bank, since new items need not be like those that made it in.
	unlikeTheBank = 0.1
)

// learnFromBank sets the priors on a new item's Q-vector and parameters, and the allowance for misfit.
func (c *calibration) learnFromBank(items []*newItem) (err error) {
	var examples []int
	for _, item := range c.bank.Catalog().Usable() {
		if !c.FixedPrior && c.bank.Catalog().Categories[item] == 2 {
			examples = append(examples, item)
		}
	}
	c.qPrior = c.newQPrior(examples)
	c.itemPrior, err = c.newItemPrior(examples)
	if err != nil {
		return err
	}
	c.allowance, err = c.learnAllowance(examples, items)
	return err
}

// qOf returns the Q-vector of an item of the bank.
func (c *calibration) qOf(item int) []int {
	return slices.Sorted(slices.Values(c.bank.Catalog().Measures[item]))
}

// plausible grows only the Q-vectors that are within a factor e⁹ of the best, since the others hardly add to q_prob.
var plausible = beam.Search{Width: 12, Margin: 9}

// byPosterior returns a Q-vector and its posterior probability: the given one, or if that is nil the most probable.
func (c *calibration) byPosterior(s *sample, space searchSpace, given []int) ([]int, model.Number) {
	score := func(m *marginals, q []int) float64 {
		evidence := c.logEvidence(s, s.patterns(m, q, false), nil)
		return c.qPrior.logProbability(q, 0) + c.allowance.apply(evidence, len(q), s.total)
	}
	scored := c.search(space, plausible, score)
	chosen := 0
	if given != nil {
		chosen = slices.IndexFunc(scored, func(one beam.Candidate) bool { return slices.Equal(one.Attributes, given) })
	}
	if chosen < 0 {
		chosen = len(scored)
		scored = append(scored, beam.Candidate{Attributes: given, Score: score(space.holder[given[0]], given)})
	}
	odds := 0.0
	for _, other := range scored {
		odds += math.Exp(other.Score - scored[chosen].Score)
	}
	return scored[chosen].Attributes, model.Number(1 / odds)
}

// logEvidence is the logarithm of the likelihood of a Q-vector with these
// patterns, averaged over the prior on items less what it has from one of the bank's.
func (c *calibration) logEvidence(s *sample, patterns engine.Table, excluded *cdm.Item) float64 {
	cells := patterns
	if c.Model.Gated() {
		// Its two cells are those of an item with one attribute.
		cells = s.pool(patterns, rule.New(c.Model, attributesIn(patterns), false))
	}
	likelihood := s.approximate(cells, typicalAngles(c.itemPrior.components[0], cells.Len()))
	logScale, means := c.itemPrior.average(likelihood, attributesIn(cells), excluded, &s.scratch)
	return logScale + math.Log(floats.Dot(c.itemPrior.shares[:], means[:]))
}
