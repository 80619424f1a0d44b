package report

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
)

// pattern is the chance of success with some of an item's skills. It has no interval without a standard error.
type pattern struct {
	Label string
	table.Range
}

// twoSided is the normal deviate of a 95% interval.
const twoSided = 1.96

// newPattern gives Wilson's interval, which stays within 0 and 1, for the
// sample size n = p(1 − p)/se² that the standard error implies. With k = z²/n it is
//
//	(p + k/2 ± √(k·p(1 − p) + k²/4)) / (1 + k).
func newPattern(label string, p float64, se model.Number) pattern {
	k := twoSided * twoSided * float64(se*se) / (p * (1 - p))
	centre := (p + k/2) / (1 + k)
	margin := math.Sqrt(k*p*(1-p)+k*k/4) / (1 + k)
	return pattern{label, table.Range{Low: centre - margin, At: p, High: centre + margin}}
}

func (s *skills) illustrate(c *card) {
	c.Note = append(c.Note, s.Say("cards.patterns"))
	steps := s.model.Items[c.bank].Parts()
	for k := range steps {
		patterns, more := s.patterns(steps[k])
		for i := 0; len(steps) > 1 && i < len(patterns); i++ {
			patterns[i].Label = s.Say("pattern.step", k+1, patterns[i].Label)
		}
		c.Patterns = append(c.Patterns, patterns...)
		c.MorePatterns += more
	}
}

// patterns returns an item's commonest patterns, from the fewest skills to the most, and how many others it has.
func (s *skills) patterns(it *cdm.Item) (patterns []pattern, more int) {
	const mostPatterns = 16
	if it.Kind.Gated() {
		without := s.Say("pattern.lacks_one")
		with := s.Say("pattern.all")
		if it.Kind == cdm.DINO {
			without = s.Say("pattern.none")
			with = s.Say("pattern.any")
		}
		return []pattern{
			newPattern(without, float64(it.Guess), it.SEGuess),
			newPattern(with, 1-float64(it.Slip), it.SESlip),
		}, 0
	}
	order := indices(len(it.Patterns))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(it.Patterns[b].N, it.Patterns[a].N) })
	kept := head(order, mostPatterns)
	slices.SortFunc(kept, func(a, b int) int { return cmp.Or(bits.OnesCount(uint(a))-bits.OnesCount(uint(b)), a-b) })
	for _, i := range kept {
		var names []string
		for bit, name := range it.Attributes {
			if i>>bit&1 == 1 {
				names = append(names, s.dimensionNames[slices.Index(s.catalog.Dimensions, name)])
			}
		}
		label := cmp.Or(strings.Join(names, " + "), s.Say("pattern.none"))
		patterns = append(patterns, newPattern(label, float64(it.Patterns[i].P), it.Patterns[i].SE))
	}
	return patterns, len(order) - len(kept)
}

// clearlyDisordered reports whether one more skill lowers an item's chance by more than sampling explains.
func clearlyDisordered(it *cdm.Item) bool {
	const leastFall = 0.02
	for i, higher := range it.Patterns {
		for bit := range it.Attributes {
			lower := it.Patterns[i&^(1<<bit)]
			if float64(lower.P-higher.P) > max(leastFall,
				twoSided*math.Hypot(standardError(lower), standardError(higher))) {
				return true
			}
		}
	}
	return false
}

// standardError returns a pattern's. At 0 or 1 that is no guide, and twice the
// binomial bound stands in, since patterns are inferred; failing that, a typical one.
func standardError(p cdm.Pattern) float64 {
	const typical = 0.04
	switch {
	case p.SE.Known() && !p.Flags.Has(response.Boundary):
		return float64(p.SE)
	case p.N.Known():
		return 1 / math.Sqrt(float64(p.N))
	}
	return typical
}
