package calibrate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// In a bank of too many attributes to list its profiles, a search is among the
// mostScreened that bear most on the item. Of those, mostStepwise come from a forward regression.
const (
	mostScreened = 8
	mostStepwise = 4
)

// screen returns the attributes among which an item's Q-vector is sought, which
// include those given (sure independence screening; Fan & Lv 2008).
//
// Attributes correlate through the general ability, so the correlations with
// the answers alone can hide a second attribute behind the first one's relatives.
// A forward regression finds that one. The correlations add its close rivals,
// without which the probability of the chosen Q-vector would be too high.
func (c *calibration) screen(s *sample, given []int) []int {
	// With rows scaled by √weight and of length 1, a dot product is a weighted correlation.
	roots := make([]float64, len(s.persons))
	for i := range roots {
		roots[i] = math.Sqrt(s.weights[i] / s.total)
	}
	mastery := s.table(&s.gathered, c.moments.Dimensions)
	for i, person := range s.persons {
		for attribute, p := range c.moments.Means(int(person)) {
			mastery.Row(attribute)[i] = p
		}
	}
	for attribute := range mastery.Len() {
		s.standardise(mastery.Row(attribute))
		floats.Mul(mastery.Row(attribute), roots)
	}
	answers := slices.Clone(roots)
	clear(answers[:s.wrong])

	ranked := byCorrelation(mastery, answers)
	chosen := slices.Clone(given)
	keep := func(attribute int) {
		if len(chosen) < mostScreened && !slices.Contains(chosen, attribute) {
			chosen = append(chosen, attribute)
		}
	}
	for range mostStepwise {
		best := byCorrelation(mastery, answers)[0]
		keep(best)
		partialOut(mastery, best)
	}
	for _, attribute := range ranked {
		keep(attribute)
	}
	slices.Sort(chosen)
	return chosen
}

// negligible is the size under which a slope, or the squared length of a predictor, is rounding error.
const negligible = 1e-9

// byCorrelation orders centred predictors by their correlation with the answers, the highest first.
func byCorrelation(predictors engine.Table, answers []float64) []int {
	order := make([]int, predictors.Len())
	correlations := make([]float64, predictors.Len())
	for i := range order {
		order[i] = i
		correlations[i] = math.Inf(-1)
		if row := predictors.Row(i); floats.Dot(row, row) > negligible {
			// Rounding keeps the order of the persons from deciding between equals.
			correlations[i] = math.Round(floats.Dot(row, answers) / floats.Norm(row, 2) / negligible)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(correlations[b], correlations[a]) })
	return order
}

// partialOut replaces every predictor by its residual on one of them: a step of Gram–Schmidt.
func partialOut(predictors engine.Table, one int) {
	direction := slices.Clone(predictors.Row(one))
	squaredLength := floats.Dot(direction, direction)
	for i := 0; i < predictors.Len() && squaredLength > negligible; i++ {
		row := predictors.Row(i)
		floats.AddScaled(row, -floats.Dot(row, direction)/squaredLength, direction)
	}
}
