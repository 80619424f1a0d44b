package itemmodel

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/internal/engine"
)

const testNodes = 16

func newEvaluator() *Evaluator {
	return &Evaluator{Nodes: floats.Span(make([]float64, testNodes), -4, 4)}
}

// drawCurve draws a valid curve of any registered model.
func drawCurve(t *rapid.T) Curve {
	m := rapid.SampledFrom(All()).Draw(t, "model")
	steps := 1
	if m.Polytomous {
		steps = rapid.IntRange(1, 5).Draw(t, "steps")
	}
	counts := rapid.SliceOfN(rapid.Float64Range(10, 100), steps+1, steps+1).Draw(t, "counts")
	c := m.Start(steps, counts, 1)
	for k := range c.Slopes() {
		sign := rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign")
		c.Slopes()[k] = sign * rapid.Float64Range(0.2, 2).Draw(t, "slope")
	}
	return c
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCurve(t)
		e := newEvaluator()
		n := len(c.Parameters)
		counts := engine.NewTable(c.Steps+1, testNodes)
		for i := range counts.Values {
			counts.Values[i] = float64(1 + i*7%11)
		}
		loglik := func(x []float64) float64 { return e.LogLikelihood(c.With(x), counts) }
		want := fd.Gradient(nil, loglik, c.Parameters, &fd.Settings{Formula: fd.Central})
		gradient := make([]float64, n)
		e.Derivatives(c, e.Probabilities(c), counts, gradient, engine.NewSymmetric(n))
		if !floats.EqualApprox(gradient, want, 1e-5) {
			t.Fatalf("gradient %v, by differences %v", gradient, want)
		}
		hessian := mat.NewSymDense(n, nil)
		fd.Hessian(hessian, loglik, c.Parameters, &fd.Settings{Formula: fd.Central, Step: 1e-4})
		observed := e.ObservedInformation(c, counts)
		for i := range n {
			for j := range i + 1 {
				if got, want := *observed.At(i, j), -hessian.At(i, j); math.Abs(got-want) > 1e-3*(1+math.Abs(want)) {
					t.Fatalf("information (%d, %d) is %v, by differences %v", i, j, got, want)
				}
			}
		}
	})
}

func TestProbabilitiesSumToOneAndSurviveConversions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCurve(t)
		e := newEvaluator()
		p := newEvaluator().Probabilities(c)
		if total := floats.Sum(p.Values); math.Abs(total-testNodes) > 1e-12 {
			t.Fatalf("the probabilities at %d nodes sum to %v", testNodes, total)
		}
		if err := c.Model.Check(c.Report()); err != nil {
			t.Fatal(err)
		}
		if back := c.Model.Curve(c.Report()); !floats.EqualApprox(back.Parameters, c.Parameters, 1e-12) {
			t.Fatalf("%v is reported and read back as %v", c.Parameters, back.Parameters)
		}
		// θ = 1 + 2·z.
		c.Substitute(1, 2)
		floats.AddConst(-1, e.Nodes)
		floats.Scale(0.5, e.Nodes)
		if !floats.EqualApprox(e.Probabilities(c).Values, p.Values, 1e-12) {
			t.Fatal("a change of scale changes the probabilities")
		}
	})
}

// The information is Σ P′²/P.
func TestInformationMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const h = 1e-5
		c := drawCurve(t)
		above := newEvaluator()
		below := newEvaluator()
		floats.AddConst(h, above.Nodes)
		floats.AddConst(-h, below.Nodes)
		rise := above.Probabilities(c).Values
		floats.Sub(rise, below.Probabilities(c).Values)
		want := make([]float64, testNodes)
		got := make([]float64, testNodes)
		for i, p := range newEvaluator().Probabilities(c).Values {
			want[i%testNodes] += rise[i] * rise[i] / (4 * h * h * p)
		}
		newEvaluator().Information(c, got)
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Fatalf("information %v, by differences %v", got, want)
		}
	})
}
