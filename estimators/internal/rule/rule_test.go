package rule

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func randomCounts(random *rand.Rand, cells int) Counts {
	counts := NewCounts(cells)
	for cell := range cells {
		n := math.Exp(5 * random.Float64())
		counts.Right[cell] = n * min(1, max(0, 1.4*random.Float64()-0.2))
		counts.Wrong[cell] = n - counts.Right[cell]
	}
	return counts
}

// The valid parameters are a convex set and the likelihood is concave, so a
// maximum is a point that no step towards another valid point improves.
func TestMaximiseFindsTheConstrainedMaximum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 600 {
		kind := Kinds[trial%len(Kinds)]
		monotone := random.IntN(2) == 0
		rule := New(kind, 1+random.IntN(3), monotone)
		counts := randomCounts(random, rule.Cells())
		x := make([]float64, rule.Size())
		other := make([]float64, rule.Size())
		p := make([]float64, rule.Cells())
		loglik := func(x []float64) float64 {
			rule.Probabilities(x, p)
			return counts.LogLikelihood(p)
		}
		rule.Start(x, func(int) float64 { return 0.5 })
		for range 3 {
			rule.Maximise(x, counts)
		}
		best := loglik(x)
		for cell := range p {
			if lower := cell & (cell - 1); p[cell] <= 0 || p[cell] >= 1 || monotone && p[cell] < p[lower]-1e-6 {
				t.Fatalf("%s, monotone %v: probabilities %v", kind, monotone, p)
			}
		}
		for range 20 {
			rule.Start(other, func(int) float64 { return random.Float64() })
			floats.AddScaledTo(other, x, 0.02, floats.SubTo(other, other, x))
			if gain := loglik(other) - best; gain > 1e-3 {
				t.Fatalf("%s, monotone %v: %v gains %g on %v", kind, monotone, other, gain, x)
			}
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, kind := range Kinds {
		rule := New(kind, 3, false)
		x := make([]float64, kind.Parameters(3))
		got := make([]float64, rule.Size())
		p := make([]float64, rule.Cells())
		rule.Start(x, func(int) float64 { return 0.2 + 0.6*random.Float64() })
		for cell := range p {
			want := fd.Gradient(nil, func(x []float64) float64 {
				rule.Probabilities(x, p)
				return p[cell]
			}, x, &fd.Settings{Formula: fd.Central})
			rule.Gradient(x, cell, got)
			if !floats.EqualApprox(got, want, 1e-7) {
				t.Errorf("%s, cell %d: gradient %v, by differences %v", kind, cell, got, want)
			}
		}
	}
}

// Least squares under order constraints is a projection, which Hildreth's method finds another way.
func TestIsotonicIsTheProjection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := 1 << rapid.IntRange(1, 4).Draw(t, "attributes")
		p := rapid.SliceOfN(rapid.Float64Range(0, 1), n, n).Draw(t, "p")
		weights := rapid.SliceOfN(rapid.Float64Range(1, 8), n, n).Draw(t, "weights")
		var order []constraint
		for bit := 1; bit < n; bit *= 2 {
			for upper := bit; upper < n; upper = (upper + 1) | bit {
				normal := make([]float64, n)
				normal[upper] = 1
				normal[upper&^bit] = -1
				order = append(order, constraint{normal, 0})
			}
		}
		want := slices.Clone(p)
		project(want, order, func(v []float64) []float64 { return floats.DivTo(make([]float64, n), v, weights) })
		isotonic(p, Counts{Wrong: weights, Right: make([]float64, n)})
		if !floats.EqualApprox(p, want, 1e-6) {
			t.Fatalf("got %v, want %v", p, want)
		}
	})
}

func BenchmarkMonotoneItemWithTenAttributes(b *testing.B) {
	rule := New(GDINA, 10, true)
	counts := randomCounts(rand.New(rand.NewPCG(3, 3)), rule.Cells())
	x := make([]float64, rule.Size())
	for b.Loop() {
		rule.Maximise(x, counts)
	}
}
