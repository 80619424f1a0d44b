package cdm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

func randomCounts(random *rand.Rand, rule Rule) (right, total []float64) {
	for range rule.Cells() {
		n := math.Exp(5 * random.Float64())
		right, total = append(right, n*min(1, max(0, 1.4*random.Float64()-0.2))), append(total, n)
	}
	return right, total
}

// The valid parameters are a convex set and the likelihood is concave, so a
// maximum is a point that no step towards another valid point improves.
func TestMaximiseFindsTheConstrainedMaximum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 600 {
		kind, monotone := Kinds[trial%len(Kinds)], random.IntN(2) == 0
		rule := NewRule(kind, 1+random.IntN(3), monotone)
		right, total := randomCounts(random, rule)
		x, other, p := make([]float64, rule.Size()), make([]float64, rule.Size()), make([]float64, rule.Cells())
		loglik := func(x []float64) (sum float64) {
			rule.Probabilities(x, p)
			for cell := range p {
				sum += right[cell]*math.Log(p[cell]) + (total[cell]-right[cell])*math.Log1p(-p[cell])
			}
			return sum
		}
		rule.Start(x, func(int) float64 { return 0.5 })
		for range 3 {
			rule.Maximise(x, right, total)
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
		rule := NewRule(kind, 3, false)
		x, got, p := make([]float64, rule.Size()), make([]float64, rule.Size()), make([]float64, rule.Cells())
		rule.Start(x, func(int) float64 { return 0.2 + 0.6*random.Float64() })
		for cell := range p {
			want := fd.Gradient(nil, func(x []float64) float64 { rule.Probabilities(x, p); return p[cell] }, x, &fd.Settings{Formula: fd.Central})
			if rule.Gradient(x, cell, got); !floats.EqualApprox(got, want, 1e-7) {
				t.Errorf("%s, cell %d: gradient %v, by differences %v", kind, cell, got, want)
			}
		}
	}
}

func TestIsotonicPoolsByWeight(t *testing.T) {
	// Only 10 falls below 00, so those two take their weighted mean.
	p := []float64{0.5, 0.1, 0.6, 0.9}
	if isotonic(p, []float64{30, 10, 5, 5}); !slices.EqualFunc(p, []float64{0.4, 0.4, 0.6, 0.9}, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v", p)
	}
}
