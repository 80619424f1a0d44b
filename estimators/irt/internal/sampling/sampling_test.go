package sampling

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// An AR(1) chain with coefficient ρ has the effective size n·(1 − ρ)/(1 + ρ).
func TestDiagnosticsOnAutoregressiveChains(t *testing.T) {
	const chains, length, rho = 4, 20_000, 0.8
	random := scenario.Random(6)
	draws := make([]float64, chains*length)
	for i := 1; i < len(draws); i++ {
		draws[i] = rho*draws[i-1] + random.NormFloat64()
	}
	rhat, ess := diagnose(draws, chains)
	if want := chains * length * (1 - rho) / (1 + rho); math.Abs(ess/want-1) > 0.08 || math.Abs(rhat-1) > 0.002 {
		t.Errorf("R-hat %.4f and ESS %.0f, want 1 and %.0f", rhat, ess, want)
	}
	// One of 8 half-chains an SD away makes the variance of their means 1/8 of that within.
	for i := range length / 2 {
		draws[i] += 1 / math.Sqrt(1-rho*rho)
	}
	rhat, _ = diagnose(draws, chains)
	if math.Abs(rhat-math.Sqrt(1+1.0/8)) > 0.01 {
		t.Errorf("R-hat %.4f with a stray half-chain", rhat)
	}
}

func twoPL(t testing.TB, items, persons int) *fitting.Fit {
	_, sample := scenario.Scenario{Model: itemmodel.TwoPL, Items: items, Persons: persons}.Draw(8)
	problem := fitting.Problem{Data: sample.Data, Prior: model.Weak}
	for _, tally := range sample.Tallies {
		problem.Items = append(problem.Items, parameter.ItemSpec{Model: itemmodel.TwoPL, Steps: 1, Tally: tally})
	}
	fit, err := fitting.Run(work.New(t.Context()), problem)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// textbookChain samples the same posterior of a complete 2PL by random walks alone, with steps of a fixed size. It
// returns the standardised draws of each slope and intercept.
func textbookChain(fit *fitting.Fit, options Options) [][]float64 {
	data := fit.Data
	random := scenario.Random(7)
	theta := make([]float64, len(data.Persons))
	x := slices.Repeat([]float64{1, 0}, len(data.Items))
	population := []float64{0, 0} // the mean and the logarithm of the SD
	walk := func(values []float64, step float64, logDensity func() float64) {
		before := logDensity()
		from := slices.Clone(values)
		for k := range values {
			values[k] += step * random.NormFloat64()
		}
		if logDensity()-before < -random.ExpFloat64() {
			copy(values, from)
		}
	}
	logChance := func(cell response.Cell, theta float64) float64 {
		logit := x[2*cell.Item()]*theta + x[2*cell.Item()+1]
		return -math.Log1p(math.Exp(float64(1-2*cell.Score()) * logit))
	}
	logNormal := func(theta float64) float64 {
		z := (theta - population[0]) * math.Exp(-population[1])
		return -population[1] - z*z/2
	}
	draws := make([][]float64, len(x))
	for sweep := range options.Warmup + options.Draws {
		for person, answers := range data.Answers {
			walk(theta[person:person+1], 1.4, func() float64 {
				sum := logNormal(theta[person])
				for _, cell := range answers {
					sum += logChance(cell, theta[person])
				}
				return sum
			})
		}
		for item := range data.Items {
			walk(x[2*item:2*item+2], 0.45, func() float64 {
				sum := fit.Table.LogPrior(item, x[2*item:2*item+2])
				for person, answers := range data.Answers {
					sum += logChance(answers[item], theta[person])
				}
				return sum
			})
		}
		walk(population, 0.2, func() (sum float64) {
			for _, ability := range theta {
				sum += logNormal(ability)
			}
			return sum
		})
		for i := 0; sweep >= options.Warmup && i < len(x); i += 2 {
			draws[i] = append(draws[i], x[i]*math.Exp(population[1]))
			draws[i+1] = append(draws[i+1], x[i+1]+x[i]*population[0])
		}
	}
	return draws
}

// With few persons the posterior is far from normal, so that EM is no check on it.
func TestPosteriorMatchesTheTextbookSampler(t *testing.T) {
	fit := twoPL(t, 8, 50)
	options := Options{Chains: 2, Draws: 15_000, Warmup: 500}
	posterior, err := Run(work.New(t.Context()), fit, options)
	if err != nil {
		t.Fatal(err)
	}
	for row, draws := range textbookChain(fit, options) {
		mean, sd := stat.MeanStdDev(draws, nil)
		_, ess := diagnose(draws, 1)
		noise := math.Sqrt(1/ess + 1/posterior.ESS) // of the difference, in posterior SDs
		got := posterior.Means[row]
		spread := math.Sqrt(posterior.Covariance.At(row, row))
		if math.Abs(got-mean) > 3.5*noise*sd || math.Abs(spread/sd-1) > 3.5*noise || noise > 0.07 {
			t.Errorf("row %d is %.3f ± %.3f, and %.3f ± %.3f by the textbook sampler (noise %.3f)",
				row, got, spread, mean, sd, noise)
		}
	}
}

// BenchmarkMCMC reports the least effective sample size a second on 1,000 × 60.
func BenchmarkMCMC(b *testing.B) {
	fit := twoPL(b, 60, 1000)
	total := 0.0
	for b.Loop() {
		posterior, err := Run(work.New(b.Context()), fit, Options{Chains: 2, Draws: 3000, Warmup: 500})
		if err != nil {
			b.Fatal(err)
		}
		total += posterior.ESS
	}
	b.ReportMetric(total/b.Elapsed().Seconds(), "ESS/s")
}
