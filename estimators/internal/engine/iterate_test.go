package engine

import (
	"math"
	"testing"

	"github.com/psyql/psyql/estimators/work"
)

// scalarStep is the iteration x ← next(x), with no objective.
type scalarStep func(x float64) float64

func (scalarStep) Evaluate([]float64) (float64, error)     { return 0, nil }
func (scalarStep) Noise() float64                          { return math.Inf(1) }
func (scalarStep) Confine(_, _ []float64)                  {}
func (scalarStep) Distance(x, y []float64) float64         { return math.Abs(x[0] - y[0]) }
func (scalarStep) Revise([]float64, float64) (bool, error) { return false, nil }

func (s scalarStep) Update(x, next []float64) error {
	next[0] = s(x[0])
	return nil
}

func TestIterateSaysWhyItStopped(t *testing.T) {
	const dottie = 0.7390851332151607 // the root of cos x = x
	for _, c := range []struct {
		step       scalarStep
		iterations int
		want       Termination
		x          float64
	}{
		{step: math.Cos, want: WithinTolerance, x: dottie},
		{step: math.Cos, iterations: 1, want: IterationLimit, x: math.Cos(0.5)},
		{step: math.Log, want: Breakdown, x: math.Log(0.5)},
	} {
		got, err := Iterate(work.New(t.Context()), c.step, []float64{0.5}, Control{MaxIterations: c.iterations})
		if err != nil || got.Termination != c.want || !(math.Abs(got.X[0]-c.x) < 1e-4) {
			t.Errorf("got %v at %v, want %v at %v; %v", got.Termination, got.X, c.want, c.x, err)
		}
	}
}
