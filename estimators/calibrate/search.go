package calibrate

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/beam"
)

// searchSpace is where an item's Q-vector is sought: within any one of some sets of attributes.
type searchSpace struct {
	sets []*marginals
	// holder gives each attribute's set.
	holder map[int]*marginals
}

// searchSpace returns the sets on which the old items say something about the
// takers. If the attributes have to be screened, those given are kept.
func (c *calibration) searchSpace(s *sample, given []int) searchSpace {
	sets := c.blocks
	if sets == nil {
		screened := c.screen(s, given)
		sets = []*marginals{c.ownMarginals(s, screened, largestSearched(len(screened)))}
	}
	space := searchSpace{holder: map[int]*marginals{}}
	for _, m := range sets {
		if m.measures(s.persons) {
			space.sets = append(space.sets, m)
			for _, attribute := range m.attributes {
				space.holder[attribute] = m
			}
		}
	}
	return space
}

// search runs a beam search over a space, and returns the Q-vectors that it scored, the best first.
func (c *calibration) search(
	space searchSpace, limits beam.Search, score func(m *marginals, q []int) float64,
) []beam.Candidate {
	for _, m := range space.sets {
		limits.Sets = append(limits.Sets, slices.Sorted(slices.Values(m.attributes)))
		limits.Largest = max(limits.Largest, m.largest)
	}
	return limits.Run(c.job, func(q []int) float64 {
		m := space.holder[q[0]]
		if len(q) > m.largest {
			return math.Inf(-1)
		}
		return score(m, q)
	})
}

// exhaustive tries every Q-vector of a set of up to 8 attributes, which has at most 70 of one size.
var exhaustive = beam.Search{Width: 70, Margin: math.Inf(1)}

// byBIC is SIE (Chen, Liu & Ying 2015) and JEA (Chen & Xin 2011). They take the
// likeliest Q-vector, which under G-DINA is always the largest, so this charges
// for parameters as BIC does. Under DINA every Q-vector pays the same.
func (c *calibration) byBIC(s *sample, space searchSpace) []int {
	// Probabilities this near their optimum leave the log-likelihood within a small fraction of BIC's penalty.
	const tolerance = 0.05
	return c.search(space, exhaustive, func(m *marginals, q []int) float64 {
		f := c.estimate(s, s.patterns(m, q, c.Method.classifies()), tolerance)
		s.predict(f.cells, f.p)
		return s.logLikelihood() - s.penalty(len(f.X))
	})[0].Attributes
}

// penalty is BIC's, on the scale of a log-likelihood: (parameters/2)·ln n.
func (s *sample) penalty(parameters int) float64 { return float64(parameters) * math.Log(s.total) / 2 }
