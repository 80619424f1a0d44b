package cdm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// difference is how far belief propagation is from the exact route on the same model.
type difference struct{ loglik, meanMastery, mostMastery, mostPrediction, mostProfile float64 }

func compareRoutes(m *Model, data *response.Data) (d difference) {
	var logliks []float64
	var masteries []Mastery
	var profiles [][]Classification
	var predictions [2][]float64
	for r, route := range []Route{Exact, Propagation} {
		matched := match(must(m.WithRoute(route)), data)
		logliks = append(logliks, must(matched.Posterior.LogLikelihood(newJob())))
		masteries = append(masteries, must(Masteries(newJob(), matched)))
		profiles = append(profiles, must(Classify(newJob(), matched)))
		view := matched.Posterior.NewView()
		for item := range m.Items {
			variable := matched.Posterior.Variable(item)
			chances := model.NewTable(m.catalog.Categories[item], matched.Posterior.Points(variable))
			matched.Posterior.Probabilities(item, chances)
			predictions[r] = append(predictions[r],
				floats.Dot(chances.Row(1), view.Marginal(0, variable)[:chances.Points]))
		}
	}
	persons := len(data.Answers)
	attributes := len(m.Population.Attributes)
	for person := range persons {
		for attribute := range attributes {
			gap := math.Abs(masteries[0].P(person, attribute) - masteries[1].P(person, attribute))
			d.meanMastery += gap / float64(persons*attributes)
			d.mostMastery = max(d.mostMastery, gap)
		}
		if slices.Equal(profiles[0][person].Mastered, profiles[1][person].Mastered) {
			d.mostProfile = max(d.mostProfile, math.Abs(profiles[0][person].P-profiles[1][person].P))
		}
	}
	d.loglik = math.Abs(logliks[0]-logliks[1]) / float64(persons)
	d.mostPrediction = floats.Distance(predictions[0], predictions[1], math.Inf(1))
	return d
}

// Where factors and prerequisites form a tree, belief propagation is exact.
func TestPropagationIsExactOnTrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const attributes = 6
		population := abilityOf(attributes, model.Number(rapid.Float64Range(-1, 5).Draw(t, "slope")), Exact)
		vectors := []int{1, 2, 4, 8, 16, 32}
		for k := 1; k < attributes; k++ {
			earlier := rapid.IntRange(0, k-1).Draw(t, "joined to")
			switch join := rapid.IntRange(0, 2).Draw(t, "join"); {
			case join == 0:
				population.Hierarchy = append(population.Hierarchy,
					Prerequisite{attributeName(k), attributeName(earlier)})
			case join == 1 && k+1 < attributes:
				vectors = append(vectors, 1<<earlier|3<<k)
				k++
			default:
				vectors = append(vectors, 1<<earlier|1<<k)
			}
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		items := itemsOf(vectors, func(int, int, int) float64 { return 0.02 + 0.96*random.Float64() })
		for i, it := range items {
			if kind := Kinds[random.IntN(3)]; kind.Gated() {
				items[i] = NewItem(it.ID, kind, "", it.Attributes)
				items[i].Guess = it.Patterns[0].P
				items[i].Slip = it.Patterns[1].P
				items[i].Derive()
			}
		}
		m := must(NewModel(items, population))
		// Repeated answers take the likelihoods to extremes.
		data := simulate(m, 2, random.Uint64())
		data.Answers[1] = slices.Repeat(data.Answers[1], rapid.IntRange(1, 2).Draw(t, "repeats"))
		d := compareRoutes(m, must(data, data.Count(newJob())))
		if max(d.loglik, d.mostMastery, d.mostPrediction, d.mostProfile) > 1e-3 {
			t.Fatalf("%+v", d)
		}
	})
}

// The figures of the documentation: every attribute is in loops of two-attribute and three-attribute items.
func TestPropagationIsNearTheExactRouteOnLoops(t *testing.T) {
	vectors := ring(8, 2)
	for k := range 8 {
		vectors = append(vectors, 1<<k|1<<((k+2)%8)|1<<((k+5)%8))
	}
	for _, kind := range []Kind{DINA, ACDM} {
		m := must(NewModel(itemsOf(vectors, kindChance(kind)), abilityOf(8, 1.5, Exact)))
		var worst difference
		forSeeds(t, func(seed uint64) {
			d := compareRoutes(m, simulate(m, 20, seed))
			worst.loglik = max(worst.loglik, d.loglik)
			worst.meanMastery = max(worst.meanMastery, d.meanMastery)
			worst.mostMastery = max(worst.mostMastery, d.mostMastery)
		})
		t.Logf("%s: %+v", kind, worst)
		if worst.loglik > 0.03 || worst.meanMastery > 0.01 {
			t.Fail()
		}
	}
}

func TestBothRoutesFitTheSameModel(t *testing.T) {
	population := abilityOf(6, 1.5, Exact)
	population.Hierarchy = []Prerequisite{{attributeName(4), attributeName(1)}}
	bank := must(NewModel(itemsOf(ring(6, 3), dinaChance(0.2, 0.1)), population))
	data := simulate(bank, 500, 1)
	options := FitOptions{Model: DINA, Classes: HigherOrder, Hierarchy: population.Hierarchy, Starts: 1}
	exact := mustFit(t, data, bank, options)
	options.Route = Propagation
	for i, it := range mustFit(t, data, bank, options).Items {
		want := exact.Items[i]
		// The errors leave out the other parameters' share, and so are a little smaller.
		far := max(math.Abs(float64(it.Guess-want.Guess)), math.Abs(float64(it.Slip-want.Slip))) > 0.005
		if ratio := it.SEGuess / want.SEGuess; far || ratio > 1.02 || ratio < 0.8 {
			t.Errorf("item %s: %+v, and on the exact route %+v", it.ID, it, want)
		}
	}
}

func TestStepsAgreeOnBothRoutes(t *testing.T) {
	m := steppedBank(Exact)
	if d := compareRoutes(m, simulate(m, 50, 1)); max(d.loglik, d.mostMastery) > 1e-3 || d.mostPrediction > 0.05 {
		t.Errorf("%+v", d)
	}
}

// One attribute is on every item, beside another of hundreds, and each answer is given many times.
func TestOverwhelmingEvidenceStaysFinite(t *testing.T) {
	const attributes = 400
	items := []Item{NewItem(response.IntegerID(0), DINA, "", []string{attributeName(0)})}
	for k := 1; k < attributes; k++ {
		items = append(items, NewItem(response.IntegerID(int64(k)), DINA, "",
			[]string{attributeName(0), attributeName(k)}))
	}
	data := &response.Data{Persons: make([]response.ID, 2), Answers: make([][]response.Cell, 2)}
	for i := range items {
		items[i].Guess = 0.1
		items[i].Slip = 0.1
		items[i].Derive()
		data.Items = append(data.Items, items[i].ID)
		for score := range 2 {
			data.Answers[score] = append(data.Answers[score],
				slices.Repeat([]response.Cell{response.NewCell(i, score)}, 100)...)
		}
	}
	matched := match(must(NewModel(items, abilityOf(attributes, 0, Propagation))), must(data, data.Count(newJob())))
	// All right is all mastered. All wrong is the first attribute lacking, whatever the others.
	want := 2*100*attributes*math.Log(0.9) - math.Log1p(math.Exp(-1))
	for _, attribute := range matched.Model.(*Model).Population.Attributes {
		want += math.Log(float64(attribute.Prevalence))
	}
	got := must(matched.Posterior.LogLikelihood(newJob()))
	mastery := must(Masteries(newJob(), matched))
	if !(math.Abs(got-want) < 0.01) || mastery.P(0, 0) > 1e-9 || mastery.P(1, 7) < 1-1e-6 {
		t.Errorf("log-likelihood %v, want %v; masteries %v and %v", got, want, mastery.P(0, 0), mastery.P(1, 7))
	}
}

// A mean of 4,000 draws has an error under 0.008.
func TestDrawsFollowThePosteriorAndTheHierarchy(t *testing.T) {
	population := abilityOf(4, 1.5, Propagation)
	population.Hierarchy = []Prerequisite{{attributeName(2), attributeName(3)}}
	m := must(NewModel(itemsOf(ring(4, 1), dinaChance(0.3, 0.3)), population))
	matched := match(m, simulate(m, 1, 1))
	view := matched.Posterior.NewView()
	random := rand.New(rand.NewPCG(1, 1))
	means := make([]float64, 4)
	draw := make([]float64, 4)
	want := make([]float64, 4)
	for range 4000 {
		view.Draw(0, random, draw)
		if draw[2] > draw[3] {
			t.Fatalf("the draw %v lacks a prerequisite", draw)
		}
		floats.AddScaled(means, 1.0/4000, draw)
	}
	view.Moments(0, want, draw)
	if floats.Distance(means, want, math.Inf(1)) > 0.03 {
		t.Errorf("the draws average %v, want %v", means, want)
	}
}

func TestValidationMendsAQMatrixOfManyAttributes(t *testing.T) {
	vectors := ring(24, 4)
	truth := must(NewModel(itemsOf(vectors, dinaChance(0.1, 0.1)), abilityOf(24, 1, Propagation)))
	// Item 0 gains an attribute that it does not need, and item 4 loses one.
	vectors[0] = 1 | 1<<9
	vectors[4] = 1
	wrong := must(NewModel(itemsOf(vectors, dinaChance(0.1, 0.1)), truth.Population))
	data := simulate(truth, 600, 1)
	m := mustFit(t, data, wrong, FitOptions{SkipErrors: true})
	for i, v := range must(Validate(newJob(), match(m, data), 0.9)) {
		if !slices.Equal(v.Suggested, truth.Items[i].Attributes) {
			t.Errorf("item %d: suggested %v, made with %v", i, v.Suggested, truth.Items[i].Attributes)
		}
	}
}
