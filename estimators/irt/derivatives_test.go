package irt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, kind := range Kinds {
		for _, item := range randomBank(t, random, kind, 10).Items {
			c := item.curve(0, 1)
			u := &unknown{kind: kind, steps: c.steps, span: engine.Span{To: len(c.parameters)}, weakPrior: true, floorPrior: true}
			w, counts := &climber{sheet: sheet{nodes: extent{-5, 5}.nodes(16)}}, engine.NewTable(c.steps+1, 16)
			for i := range counts.Values {
				counts.Values[i] = 10 * random.Float64()
			}
			want := fd.Gradient(nil, func(x []float64) float64 { return w.objective(u, u.curve(x), counts) }, c.parameters, &fd.Settings{Formula: fd.Central})
			w.evaluate(c)
			if total := floats.Sum(w.p.Values); math.Abs(total-16) > 1e-12 {
				t.Errorf("%s: the probabilities at 16 nodes sum to %v", kind, total)
			}
			if w.slopes(u, c, w.p, counts); !floats.EqualApprox(w.gradient, want, 1e-6) {
				t.Errorf("%s: gradient %v, by differences %v", kind, w.gradient, want)
			}
		}
	}
}

// fitted returns a fit at its maximum, with its table there.
func fitted(t *testing.T, data *response.Data, options FitOptions) (*fit, []float64, engine.Table) {
	f, start, err := newFit(work.New(t.Context()), data, options)
	if err != nil {
		t.Fatal(err)
	}
	f, estimate, err := f.best(start)
	if err != nil || !estimate.Converged {
		t.Fatal("no convergence: ", err)
	}
	logP, _, err := f.likelihood(estimate.X)
	if err != nil {
		t.Fatal(err)
	}
	return f, estimate.X, logP
}

// The log-posterior is differenced as a whole, so this checks the restandardising
// under a prior, Louis's identity and its series together.
func TestEstimatesAreTheModeAndErrorsItsCurvature(t *testing.T) {
	for _, kind := range []Kind{TwoPL, Rasch, ThreePL, GRM, GPCM} {
		random := rand.New(rand.NewPCG(2, 2))
		data := simulate(t, random, randomBank(t, random, kind, 5), 300, complete)
		data.Groups = []response.ID{response.TextID("a"), response.TextID("b")}
		for person := range data.Persons {
			data.Group = append(data.Group, int32(person%7/6)) // small enough for its prior to matter
		}
		f, x, logP := fitted(t, data, FitOptions{Models: modelsOf(kind), Prior: model.Weak, Control: engine.Control{Tolerance: 1e-6}})
		covariance, err := f.covariance(x, logP)
		if err != nil {
			t.Fatal(err)
		}
		var free []int
		for i, position := range f.freeParameters().index {
			if position >= 0 {
				free = append(free, i)
			}
		}
		negated := func(change []float64) float64 {
			moved := slices.Clone(x)
			for k, i := range free {
				moved[i] += change[k]
			}
			logPrior, _ := f.Fill(moved, logP)
			loglik, _ := f.layout.Posteriors(f.job, logP, nil)
			return -loglik - logPrior
		}
		origin := make([]float64, len(free))
		if gradient := fd.Gradient(nil, negated, origin, &fd.Settings{Formula: fd.Central}); floats.Norm(gradient, math.Inf(1)) > 0.01 {
			t.Errorf("%s: the gradient at the estimate is %.3f", kind, gradient)
		}
		hessian, inverse := mat.NewSymDense(len(free), nil), &mat.Dense{}
		fd.Hessian(hessian, negated, origin, &fd.Settings{Formula: fd.Central, Step: 1e-4})
		if err := inverse.Inverse(hessian); err != nil {
			t.Fatal(err)
		}
		for k, i := range free {
			if got, want := math.Sqrt(covariance(i, i)), math.Sqrt(inverse.At(k, k)); !(math.Abs(got/want-1) < 0.005) {
				t.Errorf("%s: parameter %d has the error %.4f, by differences %.4f", kind, i, got, want)
			}
		}
	}
}

func TestErrorsOfLargeBanksAreNearTheWholeInverse(t *testing.T) {
	for _, test := range []struct {
		name   string
		kind   Kind
		design design
		anchor int
		within float64
	}{
		{"complete", TwoPL, complete, 0, 0.01}, {"booklets", TwoPL, booklets, 0, 0.01}, {"adaptive", TwoPL, adaptive, 0, 0.02},
		{"anchored", TwoPL, booklets, 8, 0.06}, // the booklets far from the anchors hang by a chain
		{"rasch", Rasch, adaptive, 0, 0.04}, {"3pl", ThreePL, booklets, 0, 0.03}, {"graded", GRM, booklets, 0, 0.01},
	} {
		random := rand.New(rand.NewPCG(3, 3))
		bank := randomBank(t, random, test.kind, 100)
		options := FitOptions{Models: modelsOf(test.kind)}
		if test.anchor > 0 {
			options.Anchor, _ = NewModel(bank.Items[:test.anchor], bank.Population)
		}
		f, x, logP := fitted(t, simulate(t, random, bank, 3000, test.design), options)
		in, err := f.information(x, logP)
		if err != nil {
			t.Fatal(err)
		}
		whole, _ := f.invertWhole(in, x, logP)
		blocks, _ := f.invertByBlocks(in, x, logP)
		worst := 0.0
		for i := range in.size() {
			worst = max(worst, math.Abs(math.Sqrt(blocks(i, i)/whole(i, i))-1))
		}
		if t.Logf("%s: within %.1f%%", test.name, 100*worst); !(worst < test.within) {
			t.Errorf("%s: an error by blocks is %.1f%% off", test.name, 100*worst)
		}
	}
}
