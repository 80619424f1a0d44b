package calibrate

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
)

// byPosterior returns a Q-vector and its posterior probability: the given one,
// or if that is empty the most probable.
func (c *calibration) byPosterior(s *sample, blocks []*block, given vector) (vector, model.Number) {
	score := func(q vector) float64 { return c.belief.logPrior(q) + c.logEvidence(s, q) }
	scored := c.search(blocks, beam{width: 12, margin: 9}, score)
	chosen := 0
	if given.mask != 0 {
		if chosen = slices.IndexFunc(scored, func(one candidate) bool { return one.vector == given }); chosen < 0 {
			chosen, scored = len(scored), append(scored, candidate{given, score(given)})
		}
	}
	odds := 0.0
	for _, other := range scored {
		odds += math.Exp(other.score - scored[chosen].score)
	}
	return scored[chosen].vector, model.Number(1 / odds)
}

// logEvidence is the logarithm of the likelihood of a Q-vector, averaged over the prior on items.
func (c *calibration) logEvidence(s *sample, q vector) float64 {
	b := c.blocks[q.block]
	cells, size := s.patterns(b, b.posterior, q.mask), q.size()
	if c.Model.Gated() {
		// Its two cells are those of an item with one attribute.
		cells, size = s.pool(cells, rule.New(c.Model, size, false)), 1
	}
	logScale, means := c.belief.average(s.approximate(cells, c.belief.typical(size)), size, nil, &s.room)
	sum := 0.0
	for f, mean := range means {
		sum += c.belief.shares[f] * mean
	}
	return logScale + math.Log(sum)
}
