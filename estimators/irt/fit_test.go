package irt

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func mustFit(t testing.TB, data *response.Data, options FitOptions) *Model {
	t.Helper()
	m, err := Fit(work.New(t.Context()), data, options)
	if err != nil {
		t.Fatal(err)
	}
	if !*m.Converged {
		t.Fatalf("no convergence in %d iterations", *m.Iterations)
	}
	return m
}

func optionsFor(m *itemmodel.Model) FitOptions {
	models, _ := ParseModels(m.Name)
	return FitOptions{Models: models}
}

// trueBank returns the first items of a truth, on a standard normal norm.
func trueBank(t testing.TB, truth scenario.Truth, size int) *Model {
	t.Helper()
	items := make([]Item, size)
	for i, curve := range truth.Curves[:size] {
		r := curve.Report()
		items[i] = NewItem(response.IntegerID(int64(i)), Kind(curve.Model.Name), 1)
		items[i].A = model.Number(r.A)
		items[i].B = model.Number(r.B)
		items[i].Steps = numbers(r.Steps)
	}
	m, err := NewModel(items, Normal(0, 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func flagged(m *Model, flags response.Flags) (items []int) {
	for i := range m.Items {
		if m.Items[i].Flags.Has(flags) {
			items = append(items, i)
		}
	}
	return items
}

func TestTheDefaultIsMaximumLikelihoodWhereTheDataBearIt(t *testing.T) {
	for _, m := range itemmodel.All() {
		if m.Guessing {
			continue // it always has a prior
		}
		_, sample := scenario.Scenario{Model: m, Items: 8, Persons: 600, Means: []float64{0, 0.5}}.Draw(1)
		options := optionsFor(m)
		auto := mustFit(t, sample.Data, options)
		options.Prior = model.None
		if plain := mustFit(t, sample.Data, options); auto.LogLik != plain.LogLik {
			t.Errorf("%s: the log-likelihood is %v, and %v without priors", m.Name, auto.LogLik, plain.LogLik)
		}
	}
}

// However small and odd the data, a fit ends with a model that reads back, and is the same on any number of threads.
func TestAnySmallDataGiveAValidModel(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := scenario.Scenario{
			Model:   rapid.SampledFrom(itemmodel.All()).Draw(r, "model"),
			Items:   rapid.IntRange(1, 5).Draw(r, "items"),
			Persons: rapid.IntRange(3, 25).Draw(r, "persons"),
			Means:   rapid.SampledFrom([][]float64{nil, {0, 4}, {-3, 0, 1}}).Draw(r, "means"),
		}
		if rapid.IntRange(0, 3).Draw(r, "rated") == 0 {
			s.Raters = 3
			s.RatersEach = rapid.IntRange(1, 2).Draw(r, "raters each")
		}
		_, sample := s.Draw(rapid.IntRange(0, 1000).Draw(r, "seed"))
		options := optionsFor(s.Model)
		options.Prior = rapid.SampledFrom([]model.Prior{model.Auto, model.None}).Draw(r, "prior")
		options.MaxIterations = 20
		m, err := Fit(work.New(t.Context()), sample.Data, options)
		if err != nil {
			r.Fatal(err)
		}
		text, err := m.MarshalJSON()
		if err == nil {
			_, err = Parse(text)
		}
		if err != nil || !(m.LogLik <= 1e-6) {
			r.Fatal(m.LogLik, err)
		}
	})
}

// So few answers say next to nothing of the groups' SDs, whose learnt prior must not throw them about.
func TestTinyGroupsSettle(t *testing.T) {
	for _, c := range []struct {
		items, persons, ratersEach, seed int
		means                            []float64
	}{
		{1, 15, 1, 699, []float64{-3, 0, 1}},
		{3, 4, 1, 479, []float64{0, 4}},
		{1, 7, 1, 647, []float64{-3, 0, 1}},
		{4, 6, 2, 765, []float64{-3, 0, 1}},
		{3, 10, 2, 108, []float64{0, 4}},
	} {
		_, sample := scenario.Scenario{
			Model: itemmodel.TwoPL, Items: c.items, Persons: c.persons, Means: c.means,
			Raters: 3, RatersEach: c.ratersEach,
		}.Draw(c.seed)
		for _, group := range mustFit(t, sample.Data, FitOptions{}).Population.Groups {
			if !(group.SD > 0.5 && group.SD < 2) {
				t.Errorf("%+v: group %s has the SD %v, and the truth is 1", c, group.ID, group.SD)
			}
		}
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	for _, s := range []scenario.Scenario{
		{Model: itemmodel.TwoPL, Items: 3000, Persons: 1500, Design: scenario.AtRandom(30)},
		{Model: itemmodel.PCM, Items: 5, Persons: 4200, Raters: 300, RatersEach: 2},
	} {
		_, sample := s.Draw(1)
		var texts [][]byte
		for _, threads := range []int{1, 3} {
			job := work.New(t.Context())
			job.Threads = threads
			options := optionsFor(s.Model)
			options.MaxIterations = 4
			m, err := Fit(job, sample.Data, options)
			if err != nil {
				t.Fatal(err)
			}
			text, _ := m.MarshalJSON()
			texts = append(texts, text)
		}
		if !reflect.DeepEqual(texts[0], texts[1]) {
			t.Errorf("%s: the fit depends on the threads", s.Model.Name)
		}
	}
}

// Each person's posterior SD is about 0.03, which takes a fine grid and sums in float64. The abilities are then as
// good as known, so the fit is a logistic regression on them, standardised.
func TestThousandsOfRepeatsConverge(t *testing.T) {
	for _, m := range []*itemmodel.Model{itemmodel.TwoPL, itemmodel.Rasch} {
		truth, sample := scenario.Scenario{Model: m, Items: 10, Persons: 30, Design: scenario.Repeated(500)}.Draw(1)
		fit := mustFit(t, sample.Data, optionsFor(m))
		mean, sd := stat.PopMeanStdDev(sample.Abilities, nil)
		if m.Slope == itemmodel.Fixed {
			sd = 1
		}
		for i, it := range fit.Items {
			// With 15,000 answers, b has a standard error of about 0.03.
			if want := (truth.Curves[i].Report().B - mean) / sd; math.Abs(float64(it.B)-want) > 0.12 ||
				!it.SEB.Known() {
				t.Errorf("%s: item %d has b = %.3f ± %.3f, want %.3f", m.Name, i, it.B, it.SEB, want)
			}
		}
		if *fit.Iterations > 100 {
			t.Errorf("%s took %d iterations", m.Name, *fit.Iterations)
		}
	}
}

func TestChainedBookletsWithReversedItemsReachTheBestMaximum(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 57, Persons: 1500, Design: scenario.Booklets(12, 9)}
	for seed := range 4 {
		random := scenario.Random(seed)
		truth := s.Bank(random)
		for _, curve := range truth.Curves {
			curve.Parameters[0] *= float64(1 - 2*random.IntN(2))
		}
		data := s.Respond(random, truth).Data
		best := mustFit(t, data, FitOptions{Start: trueBank(t, truth, s.Items), SkipErrors: true})
		if got := mustFit(t, data, FitOptions{SkipErrors: true}); got.LogLik < best.LogLik-0.1 {
			t.Errorf("seed %d: the log-likelihood is %.1f, and %.1f from the truth", seed, got.LogLik, best.LogLik)
		}
	}
}

func TestAnEmptyCategoryFits(t *testing.T) {
	for _, m := range []*itemmodel.Model{itemmodel.GRM, itemmodel.GPCM, itemmodel.PCM, itemmodel.RSM} {
		for empty := range scenario.Steps + 1 {
			_, sample := scenario.Scenario{Model: m, Items: 5, Persons: 150}.Draw(1)
			neighbour := []int{1, 0, 3, 2}[empty]
			for _, answers := range sample.Answers {
				if answers[0].Score() == empty {
					answers[0] = response.NewCell(0, neighbour)
				}
			}
			sample.Tallies[0].Scores[neighbour] += sample.Tallies[0].Scores[empty]
			sample.Tallies[0].Scores[empty] = 0
			options := optionsFor(m)
			it := mustFit(t, sample.Data, options).Items[0]
			wild := func(step model.Number) bool { return !(math.Abs(float64(step)) < 15) }
			if len(it.Steps) != scenario.Steps || slices.ContainsFunc(slices.Concat(it.Steps, it.SESteps), wild) {
				t.Errorf("%s without score %d: steps %v ± %v", m.Name, empty, it.Steps, it.SESteps)
			}
			options.Prior = model.None
			it = mustFit(t, sample.Data, options).Items[0]
			if it.Flags.Has(response.Boundary) == m.SharedSteps {
				t.Errorf("%s without score %d or a prior: flags %v", m.Name, empty, it.Flags)
			}
		}
	}
}

// The test is at about the 5% level, so more than 4 of 20 has a chance under 1 in 300.
func TestCoinFlipsHaveNoSignalAndAClassHas(t *testing.T) {
	for _, m := range []*itemmodel.Model{itemmodel.TwoPL, itemmodel.Rasch} {
		for _, persons := range []int{40, 200} {
			s := scenario.Scenario{Model: m, Items: 15, Persons: persons}
			options := optionsFor(m)
			options.SkipErrors = true
			options.Tolerance = 0.02
			missed := 0
			alarms := 0
			for seed := range 20 {
				truth, sample := s.Draw(seed)
				alarms += len(flagged(mustFit(t, sample.Data, options), response.NoSignal))
				for _, curve := range truth.Curves {
					curve.Parameters[0] = 0
				}
				if flagged(mustFit(t, s.Respond(scenario.Random(seed), truth).Data, options),
					response.NoSignal) == nil {
					missed++
				}
			}
			if missed > 4 || alarms > 0 {
				t.Errorf("%s, %d persons: %d sets of coin flips pass, and %d real items do not", m.Name, persons,
					missed, alarms)
			}
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for name, s := range map[string]scenario.Scenario{
		"form":   {Model: itemmodel.TwoPL, Items: 60, Persons: 20_000},
		"thin":   {Model: itemmodel.TwoPL, Items: 50_000, Persons: 12_000, Design: scenario.AtRandom(83)},
		"raters": {Model: itemmodel.PCM, Items: 9, Persons: 36_000, Raters: 11_000, RatersEach: 4},
	} {
		b.Run(name, func(b *testing.B) {
			_, sample := s.Draw(1)
			options := optionsFor(s.Model)
			options.SkipErrors = true
			b.ReportAllocs()
			for b.Loop() {
				b.ReportMetric(float64(*mustFit(b, sample.Data, options).Iterations), "iterations")
			}
		})
	}
}
