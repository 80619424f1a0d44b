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
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// pattern is the chance of success with some of an item's skills. Low and High are NaN without a standard error.
type pattern struct {
	Label        string
	P, Low, High float64
}

// twoSided is the normal deviate of a 95% interval.
const twoSided = 1.96

// newPattern gives Wilson's interval for the sample size that the standard error implies, which stays within 0 and 1.
func newPattern(label string, p float64, se model.Number) pattern {
	k := twoSided * twoSided * float64(se*se) / (p * (1 - p))
	centre, reach := (p+k/2)/(1+k), math.Sqrt(k*p*(1-p)+k*k/4)/(1+k)
	return pattern{label, p, centre - reach, centre + reach}
}

// Bounded reports whether the pattern has an interval.
func (p pattern) Bounded() bool { return p.Low < p.High }

func (s *skills) illustrate(c *card) {
	const mostPatterns = 16
	it := &s.model.Items[c.bank]
	if c.Gated = it.Kind.Gated(); c.Gated {
		without, with := "Lacks a skill", "Has all its skills"
		if it.Kind == cdm.DINO {
			without, with = "Has none of its skills", "Has one or more"
		}
		c.Patterns.Shown = []pattern{newPattern(without, c.Guess, it.SEGuess), newPattern(with, 1-c.Slip, it.SESlip)}
		return
	}
	order := make([]int, len(it.Patterns))
	for i := range order {
		order[i] = i
	}
	// Of too many patterns, keep the commonest.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(it.Patterns[b].N, it.Patterns[a].N) })
	kept := list(order, mostPatterns)
	slices.SortFunc(kept.Shown, func(a, b int) int { return cmp.Or(bits.OnesCount(uint(a))-bits.OnesCount(uint(b)), a-b) })
	for _, i := range kept.Shown {
		names := cdm.Block{Attributes: it.Attributes}.Names(i)
		label := cmp.Or(chart.Shorten(strings.Join(names, " + "), longestName), "None of its skills")
		c.Patterns.Shown = append(c.Patterns.Shown, newPattern(label, float64(it.Patterns[i].P), it.Patterns[i].SE))
	}
	c.Patterns.More = kept.More
}

// clearlyDisordered reports whether one more skill lowers an item's chance by more than sampling explains.
func clearlyDisordered(it *cdm.Item) bool {
	for i, higher := range it.Patterns {
		for bit := range it.Attributes {
			if lower := it.Patterns[i&^(1<<bit)]; float64(lower.P-higher.P) > max(0.02, twoSided*math.Hypot(doubt(lower), doubt(higher))) {
				return true
			}
		}
	}
	return false
}

// doubt returns a pattern's standard error. At 0 or 1 that is no guide, and twice the
// binomial bound stands in, since patterns are inferred; failing that, a typical one.
func doubt(p cdm.Pattern) float64 {
	switch {
	case p.SE.Known() && !p.Flags.Has(response.Boundary):
		return float64(p.SE)
	case p.N.Known():
		return 1 / math.Sqrt(float64(p.N))
	}
	return 0.04
}
