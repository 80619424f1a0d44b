package rotation

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/work"
)

// Where each item has one loading, both criteria are at their best, whatever rotation hides that.
func TestSimpleStructureIsFoundAgain(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		method := rapid.SampledFrom([]Method{Oblimin, Varimax}).Draw(r, "method")
		n := rapid.IntRange(2, 3).Draw(r, "dimensions")
		correlation := 0.0
		if method == Oblimin {
			correlation = rapid.Float64Range(-0.3, 0.7).Draw(r, "correlation")
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 1))
		simple := mat.NewDense(3*n, n, nil)
		noise := mat.NewDense(n, n, nil)
		for item := range 3 * n {
			simple.Set(item, item%n, 0.4+0.4*random.Float64())
		}
		noise.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, noise)
		correlations := covariance.New(n, func(d, e int) float64 { return math.Pow(correlation, float64(min(1, d-e))) })
		var hidden, found mat.Dense
		hidden.Product(simple, covariance.MapEigenvalues(correlations, math.Sqrt), NearestOrthogonal(noise))

		turn, err := Find(work.New(context.Background()), &hidden, method)
		if err != nil {
			r.Fatal(err)
		}
		rotated := Apply(&hidden, turn)
		for item := range 3 * n {
			row := rotated.RawRowView(item)
			want := simple.At(item, item%n)
			if math.Abs(floats.Norm(row, 1)-want) > 1e-3 || math.Abs(floats.Norm(row, math.Inf(1))-want) > 1e-3 {
				r.Fatalf("item %d has the loadings %v, want only %v", item, row, want)
			}
		}
		found.Mul(turn.T(), turn)
		if got := math.Abs(found.At(0, 1)); math.Abs(got-math.Abs(correlation)) > 1e-3 {
			r.Fatalf("the correlation is %v, want %v", got, correlation)
		}
	})
}

func TestPrincipalAxesHaveOrthogonalLoadings(t *testing.T) {
	loadings := mat.NewDense(4, 2, []float64{0.7, 0.1, 0.6, 0.3, 0.2, 0.5, 0.4, 0.6})
	turn, err := Find(work.New(context.Background()), loadings, None)
	if err != nil {
		t.Fatal(err)
	}
	rotated := Apply(loadings, turn)
	first := rotated.ColView(0)
	second := rotated.ColView(1)
	if math.Abs(mat.Dot(first, second)) > 1e-12 || mat.Norm(first, 2) < mat.Norm(second, 2) {
		t.Errorf("the loadings are %v", mat.Formatted(rotated))
	}
}
