package multidim

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func mustFit(t testing.TB, data *response.Data, spec Spec) *Fit {
	t.Helper()
	f, err := Estimate(newJob(), data, spec)
	if err != nil {
		t.Fatal(err)
	}
	if !f.Estimate.Termination.Converged() {
		t.Fatalf("the fit stopped by %s", f.Estimate.Termination)
	}
	return f
}

// exactObjective is the log-posterior by quadrature over up to three dimensions at once.
func (f *Fit) exactObjective(t testing.TB, x []float64) float64 {
	m := f.model(x)
	theta, shares := m.Groups[0].Points(20 * 20 * 20)
	layout, err := engine.NewLayout(f.job, f.data, f.categories(), theta.Points)
	if err != nil {
		t.Fatal(err)
	}
	logP := engine.NewTable(layout.Rows(), theta.Points)
	copy(logP.Row(0), shares)
	for item := range f.Items {
		axis := m.Axes[f.axisOf[item]]
		z := make([]float64, theta.Points)
		for k, d := range axis.Dimensions {
			floats.AddScaled(z, axis.Weights[k], theta.Row(d))
		}
		f.curves(x)(item).Probabilities(z, layout.Item(logP, item))
	}
	logP.Log()
	loglik, err := layout.Posteriors(f.job, logP, nil)
	if err != nil {
		t.Fatal(err)
	}
	return loglik + f.Table.ItemsLogPrior(x) + f.populationLogPrior(x)
}

// distinct merges the persons who gave the same answers, which makes quadrature quick.
func distinct(t testing.TB, data *response.Data) *response.Data {
	merged := &response.Data{Items: data.Items}
	for _, answers := range data.Answers {
		i := slices.IndexFunc(merged.Answers, func(other []response.Cell) bool { return slices.Equal(answers, other) })
		if i < 0 {
			i = len(merged.Answers)
			merged.Answers = append(merged.Answers, answers)
			merged.Weights = append(merged.Weights, 0)
		}
		merged.Weights[i]++
	}
	merged.Persons = make([]response.ID, len(merged.Answers))
	if err := merged.Count(newJob()); err != nil {
		t.Fatal(err)
	}
	return merged
}

var seeds = flag.Uint64("seeds", 1, "the number of data sets of each design that are held against quadrature")

// One Newton step on the exact objective measures how far the estimate is from the exact one. The bounds are those of
// docs/dimensions.md, which hold with -seeds 20.
func TestEstimatesMatchExactQuadrature(t *testing.T) {
	for _, c := range []struct {
		name string
		design
		// most is in standard errors.
		most, mostLogLikelihood float64
	}{
		{"2 scales of 3, 0.95", design{model: itemmodel.TwoPL, subscales: 2, length: 3, correlation: 0.95}, 0.1, 0.05},
		{"3 scales of 3, 0.95", design{model: itemmodel.TwoPL, subscales: 3, length: 3, correlation: 0.95}, 0.1, 0.2},
		{
			"3 scales of 3, 0.95, 3PL", design{model: itemmodel.ThreePL, subscales: 3, length: 3, correlation: 0.95},
			0.15, 0.7,
		},
		{"Rasch, 2 testlets of 4", design{model: itemmodel.Rasch, subscales: 2, length: 4, general: true}, 0.06, 0.01},
	} {
		var worst, worstLogLikelihood float64
		for seed := range *seeds {
			c.persons = 3000
			data, spec := c.simulate(t, seed)
			f := mustFit(t, distinct(t, data), spec)
			x := f.Estimate.X
			exact := f.exactObjective(t, x) - f.Table.ItemsLogPrior(x) - f.populationLogPrior(x)
			worstLogLikelihood = max(worstLogLikelihood, math.Abs(f.LogLikelihood-exact))
			worst = max(worst, f.distanceFromExact(t))
		}
		t.Logf("%s: %.4f standard errors, and %.3f of the log-likelihood", c.name, worst, worstLogLikelihood)
		if !(worst < c.most && worstLogLikelihood < c.mostLogLikelihood) {
			t.Errorf("%s: the estimate is %v standard errors from the exact one, and the log-likelihood %v",
				c.name, worst, worstLogLikelihood)
		}
	}
}

func (f *Fit) distanceFromExact(t testing.TB) (worst float64) {
	const h = 1e-7
	e, err := f.Errors()
	if err != nil {
		t.Fatal(err)
	}
	base := f.exactObjective(t, f.Estimate.X)
	gradient := make([]float64, len(e.rows))
	for p, row := range e.rows {
		moved := slices.Clone(f.Estimate.X)
		moved[row] += h
		gradient[p] = (f.exactObjective(t, moved) - base) / h
	}
	for p := range gradient {
		step := 0.0
		for q, slope := range gradient {
			step += e.covariance(p, q) * slope
		}
		worst = max(worst, math.Abs(step)/math.Sqrt(e.covariance(p, p)))
	}
	return worst
}

// Under the true model both estimate the same matrix, so they differ by sampling error alone.
func TestExpectedInformationAgreesWithObserved(t *testing.T) {
	for _, d := range []design{
		{model: itemmodel.GRM, subscales: 3, length: 3, correlation: 0.6, persons: 2000},
		{model: itemmodel.Rasch, subscales: 3, length: 4, general: true, persons: 2000},
		{model: itemmodel.RSM, subscales: 2, length: 3, correlation: 0.4, persons: 2000},
	} {
		data, spec := d.simulate(t, 1)
		f := mustFit(t, data, spec)
		observed, err := f.Errors()
		if err != nil {
			t.Fatal(err)
		}
		expected := engine.NewDense(len(observed.rows))
		if err := f.expectedInformation(f.Estimate.X, observed.unknowns, expected, expected.N); err != nil {
			t.Fatal(err)
		}
		expected.Invert()
		byBlocks, err := f.invertBlocks(f.Estimate.X, observed.unknowns)
		if err != nil {
			t.Fatal(err)
		}
		for p := range observed.rows {
			if ratio := math.Sqrt(*expected.At(p, p) / observed.covariance(p, p)); !(ratio > 0.9 && ratio < 1.1) {
				t.Errorf("%s: the expected error of parameter %d is %.3f times the observed", d.model.Name, p, ratio)
			}
			// Taking the other parameters as known can only lower an error.
			if ratio := math.Sqrt(byBlocks(p, p) / *expected.At(p, p)); !(ratio > 0.4 && ratio < 1.05) {
				t.Errorf("%s: the error of parameter %d by blocks is %.3f times the whole", d.model.Name, p, ratio)
			}
		}
	}
}

// Each of these takes well over a hundred iterations, or never settles, without the heuristic that it names.
func TestSlowProblemsConverge(t *testing.T) {
	const mostIterations = 60
	for name, d := range map[string]design{
		"expanding the covariance": {
			model:       itemmodel.Rasch,
			subscales:   4,
			length:      4,
			correlation: 0.999,
			persons:     1000,
		},
		"the prior on the axes":     {model: itemmodel.TwoPL, subscales: 20, length: 3, general: true, persons: 100},
		"the prior on the testlets": {model: itemmodel.Rasch, subscales: 40, length: 3, general: true, persons: 30},
	} {
		data, spec := d.simulate(t, 1)
		if !d.general {
			spec.Prior = model.None
		}
		f := mustFit(t, data, spec)
		if f.Estimate.Iterations > mostIterations {
			t.Errorf("%s: %d iterations", name, f.Estimate.Iterations)
		}
		for i, variance := range f.populations(f.Estimate.X)[0].Testlets {
			if variance < 0.1 || variance > 4 {
				t.Errorf("%s: testlet %d has the variance %v, where all have 1", name, i, variance)
			}
		}
	}
}

// Reversing an item's scores only changes the signs of its parameters.
func TestReversedItemsReachTheSameMaximum(t *testing.T) {
	d := design{model: itemmodel.GRM, subscales: 3, length: 4, general: true, persons: 500}
	data, spec := d.simulate(t, 1)
	spec.Prior = model.None
	straight := mustFit(t, data, spec)
	for _, answers := range data.Answers {
		for item := 0; item < len(answers); item += 2 {
			answers[item] = response.NewCell(item, 3-answers[item].Score())
		}
	}
	if err := data.Count(newJob()); err != nil {
		t.Fatal(err)
	}
	for item := range spec.Items {
		spec.Items[item].Tally = data.Tallies[item]
	}
	reversed := mustFit(t, data, spec)
	if math.Abs(reversed.LogLikelihood-straight.LogLikelihood) > 0.02 ||
		reversed.Estimate.Iterations > straight.Estimate.Iterations+3 {
		t.Errorf("reversed items reach %v in %d iterations, and straight ones %v in %d", reversed.LogLikelihood,
			reversed.Estimate.Iterations, straight.LogLikelihood, straight.Estimate.Iterations)
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	data, spec := design{model: itemmodel.TwoPL, subscales: 3, length: 6, correlation: 0.5, persons: 800}.simulate(t, 1)
	var estimates [][]float64
	for _, threads := range []int{1, 3} {
		job := newJob()
		job.Threads = threads
		f, err := Estimate(job, data, spec)
		if err != nil {
			t.Fatal(err)
		}
		estimates = append(estimates, append(f.Estimate.X, f.LogLikelihood))
	}
	if !slices.Equal(estimates[0], estimates[1]) {
		t.Error("one thread and three give different estimates")
	}
}

func TestOnlyTestletsPassTheLimit(t *testing.T) {
	d := design{subscales: propagation.MostCore + 1, length: 2}
	measures, dimensions := d.measures()
	if _, err := Confirmatory(measures, dimensions, AllButNested); err == nil {
		t.Error("51 subscales were accepted")
	}
	d.general = true
	measures, dimensions = d.measures()
	if s, err := Confirmatory(measures, dimensions, AllButNested); err != nil || s.Order.Core != 1 {
		t.Errorf("51 testlets have a core of %d and the error %v", s.Order.Core, err)
	}
}

func BenchmarkFit(b *testing.B) {
	for name, d := range map[string]design{
		"5 subscales":  {model: itemmodel.TwoPL, subscales: 5, length: 10, correlation: 0.6, persons: 10_000},
		"12 subscales": {model: itemmodel.TwoPL, subscales: 12, length: 10, correlation: 0.6, persons: 10_000},
		"bifactor":     {model: itemmodel.TwoPL, subscales: 4, length: 5, general: true, persons: 2000},
	} {
		data, spec := d.simulate(b, 1)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustFit(b, data, spec)
			}
		})
	}
}
