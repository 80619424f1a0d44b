package totals_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/totals"
)

// An item with k steps whose score is binomial stands for k items scored 0/1, so the total is binomial too.
func TestATotalOfBinomialItemsIsBinomial(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chance := rapid.Float64Range(0.01, 0.99).Draw(t, "chance")
		items := make([]engine.Table, rapid.IntRange(1, 400).Draw(t, "items"))
		for i := range items {
			items[i] = engine.NewTable(2+i%3, 2)
			for score := range items[i].Len() {
				items[i].Row(score)[1] = distuv.Binomial{N: float64(1 + i%3), P: chance}.Prob(float64(score))
			}
		}
		var recursion totals.Recursion
		var first, second []float64
		split := rapid.IntRange(0, len(items)).Draw(t, "split")
		total := recursion.Plus(totals.Distribution{P: []float64{1}}, items[:split], 1, &first)
		total = recursion.Plus(total, items[split:], 1, &second)

		want := distuv.Binomial{N: float64(totals.Highest(items)), P: chance}
		if sum := floats.Sum(total.P); math.Abs(sum-1) > 1e-10 {
			t.Fatalf("the probabilities sum to %v", sum)
		}
		for k, got := range total.P {
			if p := want.Prob(float64(total.Least + k)); math.Abs(got-p) > 1e-9*p+1e3*totals.Negligible {
				t.Fatalf("P(%d) = %v, want %v", total.Least+k, got, p)
			}
		}
	})
}
