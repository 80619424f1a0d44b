package cdm

import (
	"math"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// heldOut returns the log-likelihood of other answers, for each person.
func heldOut(m *Model, data *response.Data) float64 {
	return must(match(m, data).Posterior.LogLikelihood(newJob())) / data.Respondents()
}

func TestDefaultIsMaximumLikelihoodWhereTheDataBearIt(t *testing.T) {
	bank := bankOf(threeAttributes, dinaChance(0.2, 0.15))
	data := simulate(bank, 4000, 1)
	usual := mustFit(t, data, bank, FitOptions{Model: DINA})
	plain := mustFit(t, data, bank, FitOptions{Model: DINA, Prior: model.None})
	for i, it := range usual.Items {
		if math.Abs(float64(it.Guess-plain.Items[i].Guess))+math.Abs(float64(it.Slip-plain.Items[i].Slip)) > 1e-3 {
			t.Errorf("item %s: %+v by default, %+v with no prior", it.ID, it, plain.Items[i])
		}
	}
}

// Each default must predict new persons better than the fit without it, on average over twenty seeds.
func TestEachDefaultPredictsBetterThanItsAbsence(t *testing.T) {
	// Attributes that go together in pairs are unlike any higher-order population.
	paired := Population{Blocks: []Block{{Proportions: make([]float64, 16)}}}
	for profile := range 16 {
		paired.Blocks[0].Proportions[profile] = 0.2 / 16
	}
	for k, profile := range []int{0, 3, 12, 15} {
		paired.Blocks[0].Proportions[profile] += 0.2
		paired.Blocks[0].Attributes = append(paired.Blocks[0].Attributes, attributeName(k))
		paired.Attributes = append(paired.Attributes, Attribute{Name: attributeName(k)})
	}
	items := func(attributes int) []Item { return itemsOf(ring(attributes, 2), kindChance(ACDM)) }
	for name, c := range map[string]struct {
		bank    *Model
		persons int
		without FitOptions
	}{
		"learnt priors":      {must(NewModel(items(3), abilityOf(3, 1, Exact))), 50, FitOptions{Prior: model.Weak}},
		"higher-order alone": {must(NewModel(items(5), abilityOf(5, 1, Exact))), 60, FitOptions{Classes: Estimated}},
		"shrunk proportions": {must(NewModel(items(4), abilityOf(4, 1, Exact))), 140, FitOptions{Classes: Estimated}},
		"freed proportions":  {must(NewModel(items(4), paired)), 300, FitOptions{Classes: HigherOrder}},
	} {
		fresh := simulate(c.bank, 500, 99)
		gain := 0.0
		c.without.Starts = 1
		c.without.SkipErrors = true
		forSeeds(t, func(seed uint64) {
			data := simulate(c.bank, c.persons, seed)
			gain += heldOut(mustFit(t, data, c.bank, FitOptions{Starts: 1, SkipErrors: true}), fresh)
			gain -= heldOut(mustFit(t, data, c.bank, c.without), fresh)
		})
		if gain <= 0 {
			t.Errorf("%s: the gain is %.4f a person", name, gain/20)
		}
	}
}

// However many persons there are, an item that nobody guesses gets a prior.
func TestNoSingleAnswerIsProof(t *testing.T) {
	bank := bankOf(threeAttributes, func(item, pattern, attributes int) float64 {
		return dinaChance(min(float64(item), 0.15), 0.1)(item, pattern, attributes)
	})
	forSeeds(t, func(seed uint64) {
		options := FitOptions{Model: DINA, Starts: 1, SkipErrors: true}
		if guess := mustFit(t, simulate(bank, 600, seed), bank, options).Items[0].Guess; guess < 0.002 {
			t.Errorf("seed %d: the guess is %v", seed, guess)
		}
	})
}

func TestOnlyAnAttributeWhoseItemsAreNoiseIsFlat(t *testing.T) {
	sound := dinaChance(0.2, 0.2)
	bank := bankOf(slices.Repeat([]int{1, 2, 4}, 5), func(item, pattern, attributes int) float64 {
		if item%3 == 0 {
			return 0.5
		}
		return sound(item, pattern, attributes)
	})
	var found, falseAlarms int
	forSeeds(t, func(seed uint64) {
		data := simulate(bank, 100, seed)
		m := mustFit(t, data, bank, FitOptions{Model: DINA, Starts: 1, SkipErrors: true})
		matched := match(m, data)
		mastery := must(Masteries(newJob(), matched))
		accuracies := must(Accuracies(newJob(), matched))
		for k, attribute := range m.Population.Attributes {
			flat := attribute.Flags.Has(response.Flat)
			if _, decided := mastery.Mastered(0, k); decided == flat || math.IsNaN(accuracies[k].Accuracy) != flat {
				t.Errorf("%s: flat %v, decided %v, accuracy %v", attribute.Name, flat, decided, accuracies[k].Accuracy)
			}
			if flat && attribute.Name == attributeName(0) {
				found++
			} else if flat {
				falseAlarms++
			}
		}
	})
	// Noise passes the tests of association 5% of the time, and a sound attribute has z near 10.
	if found < 16 || falseAlarms > 0 {
		t.Errorf("found in %d of 20 tests, with %d false alarms", found, falseAlarms)
	}
}

func TestOnlyUnrelatedItemsHaveNoSignal(t *testing.T) {
	silent := func(chance chanceFunc, persons int) (n int) {
		bank := bankOf(slices.Repeat(threeAttributes, 2), chance)
		forSeeds(t, func(seed uint64) {
			m := mustFit(t, simulate(bank, persons, seed), bank, FitOptions{Model: DINA, Starts: 1, SkipErrors: true})
			if m.flags().Has(response.NoSignal) {
				n++
			}
		})
		return n
	}
	// One false alarm in twenty is within the test's rate. BIC alone would silence the small class.
	if coins, class := silent(dinaChance(0.5, 0.5), 100), silent(dinaChance(0.2, 0.2), 30); coins < 19 || class > 1 {
		t.Errorf("no signal in %d of 20 tests of coin flips, and %d of 20 small classes", coins, class)
	}
}
