package fitting

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/work"
)

var seeds = flag.Int("seeds", 1, "the replications of the tests whose bounds hold over 20")

// problemOf fixes so many of the first items at the truth.
func problemOf(truth scenario.Truth, sample scenario.Sample, anchors int) Problem {
	p := Problem{Data: sample.Data, FixedSlope: 1, Drift: DriftRule{Keep: true}}
	for item, c := range truth.Curves {
		p.Items = append(p.Items, parameter.ItemSpec{Model: c.Model, Steps: c.Steps, Tally: sample.Tallies[item]})
		if item < anchors {
			p.Items[item].Anchor = true
			p.Items[item].Given = c.Parameters
		}
	}
	return p
}

func mustRun(t *testing.T, p Problem) *Fit {
	t.Helper()
	f, err := Run(work.New(t.Context()), p)
	if err != nil || !f.Estimate.Termination.Converged() {
		t.Fatal("no convergence: ", err)
	}
	return f
}

// checkAgainstDifferences differences the log-posterior as a whole, in all free parameters but the last rater's,
// which keeps the severities' sum. That checks the M step, the restandardising, Louis's identity and its series.
func checkAgainstDifferences(t *testing.T, name string, f *Fit) {
	covariance, err := f.Covariance()
	if err != nil {
		t.Fatal(err)
	}
	var free []int
	for row, p := range f.Table.Parameters {
		if !p.Fixed && row != f.Raters.Rows.To-f.Raters.constraints() {
			free = append(free, row)
		}
	}
	if slices.ContainsFunc(free, func(row int) bool { return covariance.At(row, row) > 1 }) {
		// The ridge of the inversion matters in a matrix so near to singular.
		t.Logf("%s: left out, since an error is above 1", name)
		return
	}
	// A rater's curvature comes from a spline's second derivative, which is the least accurate.
	within := 0.01
	if f.Raters.Rows.Len() > 0 {
		within = 0.02
	}
	negated := func(change []float64) float64 {
		x := slices.Clone(f.Estimate.X)
		for k, row := range free {
			x[row] += change[k]
		}
		if severities := f.Raters.Severities(x); len(severities) > 0 {
			severities[len(severities)-1] -= floats.Sum(severities)
		}
		loglik, _ := f.LogLikelihood(x)
		return -loglik - f.logPriorAt(x)
	}
	origin := make([]float64, len(free))
	gradient := fd.Gradient(nil, negated, origin, &fd.Settings{Formula: fd.Central})
	if floats.Norm(gradient, math.Inf(1)) > 0.01 {
		t.Errorf("%s: the gradient at the estimate is %.3f", name, gradient)
	}
	hessian := mat.NewSymDense(len(free), nil)
	inverse := &mat.Dense{}
	fd.Hessian(hessian, negated, origin, &fd.Settings{Formula: fd.Central, Step: 1e-4})
	if err := inverse.Inverse(hessian); err != nil {
		t.Fatal(err)
	}
	for k, row := range free {
		if got, want := math.Sqrt(covariance.At(row, row)), math.Sqrt(inverse.At(k, k)); !(math.Abs(got/want-1) <
			within) {
			t.Errorf("%s: row %d has the error %.4f, by differences %.4f",
				name, row, got, want)
		}
	}
}

func TestEstimatesAreTheModeAndErrorsItsCurvature(t *testing.T) {
	for seed := range *seeds {
		for _, m := range itemmodel.All() {
			truth, sample := scenario.Scenario{Model: m, Items: 5, Persons: 400, Means: []float64{0, 0.4}}.Draw(seed)
			p := problemOf(truth, sample, 0)
			p.Tolerance = 1e-6
			if f := mustRun(t, p); !f.Table.AnyRegularised() {
				checkAgainstDifferences(t, m.Name, f)
			}
		}
		truth, sample := scenario.Scenario{
			Model:      itemmodel.GPCM,
			Items:      3,
			Persons:    200,
			Raters:     3,
			RatersEach: 2,
		}.Draw(seed)
		p := problemOf(truth, sample, 0)
		p.Tolerance = 1e-6
		checkAgainstDifferences(t, "raters", mustRun(t, p))
	}
}

func TestErrorsOfLargeBanksAreNearTheWholeInverse(t *testing.T) {
	chain := scenario.Booklets(24, 12)
	for _, test := range []struct {
		name    string
		model   *itemmodel.Model
		design  scenario.Design
		anchors int
		// within bounds the relative error of a standard error that is not flagged, over 20 seeds.
		within float64
	}{
		{name: "complete", model: itemmodel.TwoPL, within: 0.015},
		{name: "booklets", model: itemmodel.TwoPL, design: chain, within: 0.05},
		{name: "graded", model: itemmodel.GRM, design: chain, within: 0.05},
		{name: "1pl", model: itemmodel.OnePL, design: chain, within: 0.025},
		{name: "3pl", model: itemmodel.ThreePL, design: chain, within: 0.14},
		{name: "adaptive", model: itemmodel.TwoPL, design: scenario.Adaptive(15), within: 0.11},
		{name: "anchored", model: itemmodel.TwoPL, design: chain, anchors: 8, within: 0.1},
	} {
		worst := 0.0
		flagged := 0
		all := 0
		for seed := range *seeds {
			truth, sample := scenario.Scenario{
				Model:   test.model,
				Items:   60,
				Persons: 1600,
				Design:  test.design,
			}.Draw(seed)
			in, err := mustRun(t, problemOf(truth, sample, test.anchors)).newInformation()
			if err != nil {
				t.Fatal(err)
			}
			whole, _ := in.invertWhole()
			blocks, _ := in.invertByBlocks()
			for i := range in.size() {
				all++
				if blocks.Doubtful(i) {
					flagged++
				} else {
					worst = max(worst, math.Abs(math.Sqrt(blocks.At(i, i)/whole.At(i, i))-1))
				}
			}
		}
		t.Logf("%s: within %.1f%%, with %d of %d flagged", test.name, 100*worst, flagged, all)
		if !(worst < test.within) {
			t.Errorf("%s: an error by blocks is %.1f%% off", test.name, 100*worst)
		}
	}
}

// Without the border, the slopes' errors are 7% too small. A rater's still leaves out the other raters'. The bounds
// are the worst of 20 seeds.
func TestErrorsWithThinRatersAreNearTheWholeInverse(t *testing.T) {
	for _, m := range []*itemmodel.Model{itemmodel.GPCM, itemmodel.RSM} {
		var items, raters float64
		for seed := range *seeds {
			s := scenario.Scenario{Model: m, Items: 4, Persons: 1000, Raters: 600, RatersEach: 2}
			truth, sample := s.Draw(seed)
			in, err := mustRun(t, problemOf(truth, sample, 0)).newInformation()
			if err != nil {
				t.Fatal(err)
			}
			whole, _ := in.byRows(in.invertWhole())
			blocks, _ := in.byRows(in.invertByBlocks())
			for row, i := range in.position {
				off := math.Abs(math.Sqrt(blocks.At(row, row)/whole.At(row, row)) - 1)
				switch {
				case i < 0:
				case row < in.Raters.Rows.From:
					items = max(items, off)
				default:
					raters = max(raters, off)
				}
			}
		}
		t.Logf("%s: items within %.1f%%, and raters within %.1f%%", m.Name, 100*items, 100*raters)
		if !(items < 0.04 && raters < 0.12) {
			t.Errorf("%s: an item's error is %.1f%% off, and a rater's %.1f%%", m.Name, 100*items, 100*raters)
		}
	}
}

// Guessing makes the series slowest, and leaves the least information beside it.
func TestCuttingTheSeriesOnLargeDataCostsLittle(t *testing.T) {
	for _, m := range []*itemmodel.Model{itemmodel.TwoPL, itemmodel.GPCM, itemmodel.ThreePL} {
		worst := 0.0
		for seed := range *seeds {
			truth, sample := scenario.Scenario{Model: m, Items: 15, Persons: 2000}.Draw(seed)
			in, err := mustRun(t, problemOf(truth, sample, 0)).newInformation()
			if err != nil {
				t.Fatal(err)
			}
			in.scores.Negligible = negligibleTerm(0, m.Guessing)
			long, _ := in.invertWhole()
			in.scores.Negligible = negligibleTerm(math.MaxInt32, m.Guessing)
			short, _ := in.invertWhole()
			for i := range in.size() {
				worst = max(worst, math.Abs(math.Sqrt(short.At(i, i)/long.At(i, i))-1))
			}
		}
		t.Logf("%s: within %.1f%%", m.Name, 100*worst)
		if !(worst < 0.02) {
			t.Errorf("%s: an error is %.1f%% off", m.Name, 100*worst)
		}
	}
}
