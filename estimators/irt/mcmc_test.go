package irt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// An AR(1) chain with coefficient ρ has the effective size n·(1 − ρ)/(1 + ρ).
func TestDiagnosticsOnAutoregressiveChains(t *testing.T) {
	const chains, length, rho = 4, 20_000, 0.8
	random, draws := rand.New(rand.NewPCG(6, 6)), make([]float64, chains*length)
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
	if rhat, _ = diagnose(draws, chains); math.Abs(rhat-math.Sqrt(1+1.0/8)) > 0.01 {
		t.Errorf("R-hat %.4f with a stray half-chain", rhat)
	}
}

// scalarChain is the textbook sampler for the 2PL, with steps of a good fixed
// size. It returns the draws of each parameter.
func scalarChain(data *response.Data, run Sampling, seed uint64) [][]float64 {
	random, n := rand.New(rand.NewPCG(seed, 7)), len(data.Persons)
	theta, x := make([]float64, n), slices.Repeat([]float64{1, 0}, len(data.Items))
	logChance := func(cell response.Cell, a, d, theta float64) float64 {
		return -math.Log1p(math.Exp(float64(1-2*cell.Score()) * (a*theta + d)))
	}
	draws := make([][]float64, len(x))
	for sweep := range run.Warmup + run.Draws {
		for person, answers := range data.Answers {
			from, to := theta[person], theta[person]+4.5/math.Sqrt(float64(len(answers)))*random.NormFloat64()
			ratio := (from*from - to*to) / 2
			for _, cell := range answers {
				a, d := x[2*cell.Item()], x[2*cell.Item()+1]
				ratio += logChance(cell, a, d, to) - logChance(cell, a, d, from)
			}
			if ratio > -random.ExpFloat64() {
				theta[person] = to
			}
		}
		for item := range data.Items {
			step := 4.3 / math.Sqrt(float64(n))
			a0, d0 := x[2*item], x[2*item+1]
			a, d := a0+step*random.NormFloat64(), d0+step*random.NormFloat64()
			ratio := ((a0-1)*(a0-1)-(a-1)*(a-1))/2 + (d0*d0-d*d)/18
			for person, answers := range data.Answers {
				ratio += logChance(answers[item], a, d, theta[person]) - logChance(answers[item], a0, d0, theta[person])
			}
			if ratio > -random.ExpFloat64() {
				x[2*item], x[2*item+1] = a, d
			}
		}
		for i := 0; sweep >= run.Warmup && i < len(x); i++ {
			draws[i] = append(draws[i], x[i])
		}
	}
	return draws
}

// With few persons the posterior is far from normal, so that EM is no check on
// it. The textbook sampler is, and has none of the joint moves.
func TestPosteriorMatchesTheTextbookSampler(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	data := simulate(t, random, randomBank(t, random, TwoPL, 8), 50, complete)
	run := Sampling{Chains: 2, Draws: 40_000, Warmup: 500}
	m, draws := mustFit(t, data, FitOptions{MCMC: &run}), scalarChain(data, run, 1)
	for i, it := range m.Items {
		for k, got := range []model.Number{it.A, it.D} {
			mean, sd := stat.MeanStdDev(draws[2*i+k], nil)
			_, ess := diagnose(draws[2*i+k], 1)
			noise := math.Sqrt(1/ess + 1/float64(*m.ESS)) // of the difference, in posterior SDs
			if math.Abs(float64(got)-mean) > 3.5*noise*sd || k == 0 && math.Abs(float64(it.SEA)/sd-1) > 3.5*noise || noise > 0.05 {
				t.Errorf("item %d, parameter %d: %.3f, and %.3f ± %.3f by the textbook sampler; the slope's SD is %.3f", i, k, got, mean, noise*sd, it.SEA)
			}
		}
	}
}

// BenchmarkMCMC compares the least effective sample size a second on 1,000 × 60.
func BenchmarkMCMC(b *testing.B) {
	random := rand.New(rand.NewPCG(9, 9))
	data, run := simulate(b, random, randomBank(b, random, TwoPL, 60), 1000, complete), Sampling{Chains: 2, Draws: 3000, Warmup: 500}
	for b.Loop() {
		began := time.Now()
		ours := float64(*mustFit(b, data, FitOptions{MCMC: &run}).ESS) / time.Since(began).Seconds()
		began, least := time.Now(), math.Inf(1)
		first, second := scalarChain(data, run, 1), scalarChain(data, run, 2)
		for i := range first {
			_, ess := diagnose(slices.Concat(first[i], second[i]), 2)
			least = min(least, ess)
		}
		b.ReportMetric(ours, "ESS/s")
		b.ReportMetric(ours/(least/time.Since(began).Seconds()), "times-scalar")
	}
}
