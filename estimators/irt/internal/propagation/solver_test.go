package propagation

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

var tight = Accuracy{Absolute: 1e-11}

func near(t interface{ Fatalf(string, ...any) }, what string, got, want, tolerance float64) {
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// Integrating the testlets out is algebra, so it must change nothing, not even the correction.
func TestTestletsAreTheSameAsUncorrelatedDimensions(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		seed := rapid.Uint64().Draw(r, "seed")
		length := rapid.IntRange(1, 6).Draw(r, "length")
		s := bifactor(seed, length, rapid.SampledFrom([]float64{0, 0.2}).Draw(r, "guessing")).simulate(seed, 1)
		s.data.Answers[0] = s.data.Answers[0][:rapid.IntRange(0, 2*length).Draw(r, "answers")]
		s.model.Groups[0].Mean = []float64{0.3, -0.2, 0.1}
		apart := s.tables(t, 48).NewSolver()
		s.model.Groups = []Normal{equicorrelated(3, 0, 0)}
		s.model.Groups[0].Mean = []float64{0.3, -0.2, 0.1}
		whole := s.tables(t, 48).NewSolver()
		apart.Solve(0, nil, Converged)
		whole.Solve(0, nil, Converged)
		near(r, "the log-likelihood", apart.LogLikelihood(), whole.LogLikelihood(), 1e-8)
		for d := range 3 {
			near(r, "a mean", apart.Mean(d), whole.Mean(d), 1e-8)
			near(r, "a variance", apart.Covariance(d, d), whole.Covariance(d, d), 1e-8)
			near(r, "a covariance", apart.Covariance(0, d), whole.Covariance(0, d), 1e-8)
		}
		got := make([]float64, 2)
		want := make([]float64, 2)
		apart.AxisGradient(0, got)
		whole.AxisGradient(0, want)
		// The correction's own part of the gradient is carried through the testlet to first order only.
		near(r, "a gradient", floats.Distance(got, want, 2), 0, 1e-3)
	})
}

func TestAxisGradientIsThatOfTheLogLikelihood(t *testing.T) {
	const h = 1e-5
	rapid.Check(t, func(r *rapid.T) {
		seed := rapid.Uint64().Draw(r, "seed")
		k := rapid.IntRange(0, 1).Draw(r, "weight")
		s := bifactor(seed, 3, 0).simulate(seed, 1)
		s.model.Groups[0].Mean = []float64{0.5, 0, -0.4}
		solve := func(by float64) *Solver[float64] {
			s.model.Axes[1].Weights[k] += by
			solver := s.tables(t, 64).NewSolver()
			solver.Solve(0, nil, tight)
			return solver
		}
		gradient := make([]float64, 2)
		solve(0).AxisGradient(1, gradient)
		above := solve(h).LogLikelihood()
		near(r, "the gradient", gradient[k], (above-solve(-2*h).LogLikelihood())/(2*h), 1e-6)
	})
}

func TestDrawsHaveThePosteriorsMoments(t *testing.T) {
	solver := bifactor(1, 4, 0).simulate(1, 1).tables(t, 48).NewSolver()
	solver.Solve(0, nil, tight)
	checkDraws(t, solver, 1)
}

func TestDrawsHaveAMixturesMoments(t *testing.T) {
	s := bifactor(1, 4, 0.2).harder(3).simulate(1, 1)
	for item := range s.items {
		s.data.Answers[0][item] = response.NewCell(item, 1)
	}
	solver := s.tables(t, 48).NewSolver()
	exact := s.exact()[0]
	solver.Solve(0, nil, Accuracy{Absolute: 1e-6, Corrections: EnoughCorrections})
	if math.Abs(solver.Mean(0)-exact.means[0]) < 0.1 {
		t.Fatal("this posterior needs no mixture")
	}
	solver.Solve(0, nil, Converged)
	for d, mean := range exact.means {
		near(t, "a mean", solver.Mean(d), mean, 0.02)
		near(t, "an SD", math.Sqrt(solver.Covariance(d, d)), exact.sd[d], 0.02)
	}
	checkDraws(t, solver, floats.Max(exact.sd))
}

// checkDraws holds draws of three dimensions, none with an SD above the one given, against the solver's moments.
func checkDraws(t *testing.T, solver *Solver[float64], sd float64) {
	t.Helper()
	const draws = 40_000
	random := rand.New(rand.NewPCG(1, 1))
	theta := make([]float64, 3)
	columns := make([][]float64, 3)
	for range draws {
		solver.Draw(random, theta)
		for d := range columns {
			columns[d] = append(columns[d], theta[d])
		}
	}
	// These are over four standard errors.
	for d, column := range columns {
		near(t, "a mean", stat.Mean(column, nil), solver.Mean(d), 4*sd/math.Sqrt(draws))
		for e, other := range columns {
			covariance := stat.Covariance(column, other, nil)
			near(t, "a covariance", covariance, solver.Covariance(d, e), 6*sd*sd/math.Sqrt(draws))
		}
	}
}

// allRight returns a person who answers many alike items rightly, each on an axis of its own.
func allRight(items int, slope, intercept, guessing float64) *scenario {
	s := &scenario{model: Model{Groups: []Normal{equicorrelated(1, 0, 0)}}}
	for item := range items {
		s.model.Axes = append(s.model.Axes, Axis{Dimensions: []int{0}, Weights: []float64{1}})
		s.items = append(s.items, testItem{item, slope, intercept, guessing})
	}
	s.simulate(1, 1)
	for item := range items {
		s.data.Answers[0][item] = response.NewCell(item, 1)
	}
	return s
}

// meanByQuadrature is the posterior mean of a scenario's one person on its one dimension.
func (s *scenario) meanByQuadrature() float64 {
	nodes := floats.Span(make([]float64, 800), -10, 30)
	weights := make([]float64, 800)
	for q, theta := range nodes {
		weights[q] = -theta * theta / 2
		for _, cell := range s.data.Answers[0] {
			weights[q] += math.Log(s.items[cell.Item()].chance(theta, cell.Score()))
		}
	}
	top := floats.Max(weights)
	for q := range weights {
		weights[q] = math.Exp(weights[q] - top)
	}
	return stat.Mean(nodes, weights)
}

func TestResolveFollowsAPosteriorFarFromThePrior(t *testing.T) {
	s := allRight(40, 3, -30, 0)
	tables, err := Resolve(work.New(context.Background()), s.tables(t, 24).layout, s.model, s.curve)
	if err != nil {
		t.Fatal(err)
	}
	solver := tables.NewSolver()
	solver.Solve(0, nil, Converged)
	near(t, "the mean", solver.Mean(0), s.meanByQuadrature(), 0.005)
}

// Right answers to hard items that may be guesses have sites of negative precision, which together outweigh the prior.
func TestGuessesLeaveAProperPosterior(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := allRight(rapid.IntRange(2, 16).Draw(r, "items"), rapid.Float64Range(1, 3).Draw(r, "slope"),
			rapid.Float64Range(-5, -2).Draw(r, "intercept"), 0.25)
		solver := s.tables(t, 64).NewSolver()
		solver.Solve(0, nil, Converged)
		near(r, "the mean", solver.Mean(0), s.meanByQuadrature(), 0.15)
		if variance := solver.Covariance(0, 0); !(variance > 0 && variance < 10) {
			r.Fatalf("the variance is %v", variance)
		}
	})
}

// The sites settle on the upper mode, whose mean is 0.9 above that of the whole.
func TestAPosteriorWithTwoModesHasBoth(t *testing.T) {
	s := allRight(16, 1, -5, 0.25)
	solver := s.tables(t, 64).NewSolver()
	solver.Solve(0, nil, Converged)
	want := s.meanByQuadrature()
	near(t, "the mean", solver.Mean(0), want, 0.02)
	nodes := make([]float64, 64)
	marginal := make([]float64, 64)
	solver.Grid().Nodes(3, nodes)
	solver.Marginal(3, marginal)
	near(t, "the mean of an item's marginal", floats.Dot(nodes, marginal), want, 0.02)
}

func TestPointsIntegrateOverThePopulation(t *testing.T) {
	for _, c := range []struct {
		population Normal
		tolerance  float64
	}{
		{equicorrelated(2, 1, 0.6), 1e-4},
		{equicorrelated(5, 3, 0.6), 3e-3},
		{equicorrelated(2, 100, 0.6), 1e-2},
	} {
		theta, shares := c.population.Points(8192)
		last := theta.Len() - 1
		// E[cos x] = exp(−σ²/2), and the sum of these three has the variance 3 + 2·0.6.
		sum := 0.0
		for point, share := range shares {
			sum += share * math.Cos((theta.Row(0)[point]+theta.Row(1)[point]+theta.Row(last)[point])/2)
		}
		near(t, "the integral", sum, math.Exp(-4.2/8), c.tolerance)
	}
}
