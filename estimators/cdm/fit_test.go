package cdm

import (
	"math"
	"math/bits"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/cdm/internal/fit"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// De la Torre (2009) simulates 2,000 persons on 30 items: each of 5 attributes
// alone twice, and every pair and triple, with guess = slip = 0.2. An error would
// be √(0.16/n) if the n persons on a side of the gate were known, so it must be a
// little above that, and equal to the spread of the estimates. Each figure pools
// 400 estimates, so a spread is known to 3.5% and a mean to a twentieth of an error.
func TestDeLaTorresSimulation(t *testing.T) {
	vectors := []int{1, 2, 4, 8, 16}
	for vector := range 32 {
		if size := bits.OnesCount(uint(vector)); 1 <= size && size <= 3 {
			vectors = append(vectors, vector)
		}
	}
	bank := bankOf(vectors, dinaChance(0.2, 0.2))
	var estimates, errors [4][2][]float64
	for seed := range uint64(40) {
		options := FitOptions{Model: DINA, Classes: Uniform, Prior: model.None, Starts: 1}
		for _, it := range mustFit(t, simulate(bank, 2000, seed), bank, options).Items {
			for side, pair := range [2][2]model.Number{{it.Guess, it.SEGuess}, {it.Slip, it.SESlip}} {
				size := len(it.Attributes)
				estimates[size][side] = append(estimates[size][side], float64(pair[0]))
				errors[size][side] = append(errors[size][side], float64(pair[1]))
			}
		}
	}
	for size := 1; size <= 3; size++ {
		for side, share := range []float64{1 - math.Ldexp(1, -size), math.Ldexp(1, -size)} {
			mean, spread := stat.MeanStdDev(estimates[size][side], nil)
			se := stat.Mean(errors[size][side], nil)
			known := math.Sqrt(0.16 / (2000 * share))
			if math.Abs(mean-0.2) > se/5 || math.Abs(se/spread-1) > 0.12 || se < known || se > 1.3*known {
				t.Errorf("%d attributes, side %d: mean %.3f, error %.4f, spread %.4f", size, side, mean, se, spread)
			}
		}
	}
}

// likelihoods returns each person's likelihood at each profile, straight from the formula.
func likelihoods(m *Model, data *response.Data) (all [][]float64) {
	for _, answers := range data.Answers {
		row := slices.Repeat([]float64{1}, len(m.Population.Blocks[0].Proportions))
		for profile := range row {
			for _, cell := range answers {
				s := m.steps[cell.Item()]
				row[profile] *= math.Abs(float64(1-cell.Score()) - s.Chance(s.bits.Pattern(uint32(profile))))
			}
		}
		all = append(all, row)
	}
	return all
}

// At the maximum, no profile's mean likelihood ratio is above 1 (Lindsay 1983).
// Twelve attributes make the fit go in bursts, and revive classes.
func TestMaximumHasNoClassLeftWanting(t *testing.T) {
	for _, attributes := range []int{4, 12} {
		bank := bankOf(ring(attributes, 1), dinaChance(0.12, 0.1))
		data := simulate(bank, 200, 3)
		m := mustFit(t, data, bank, FitOptions{Model: DINA, Prior: model.None, Starts: 1})
		shares := m.Population.Blocks[0].Proportions
		loglik := 0.0
		ratios := make([]float64, len(shares))
		for _, row := range likelihoods(m, data) {
			marginal := stat.Mean(row, shares)
			loglik += math.Log(marginal)
			for profile, l := range row {
				ratios[profile] += l / marginal / 200
			}
		}
		if math.Abs(loglik-float64(m.LogLik)) > 1e-6 || slices.Max(ratios) > 1.02 {
			t.Errorf("%d attributes: log-likelihood %v, by the formula %v; the largest ratio is %v",
				attributes, m.LogLik, loglik, slices.Max(ratios))
		}
	}
}

// The maximum has no more classes than persons (Lindsay 1983), so most steps need look at few.
func TestBurstsSkipTheEmptyClasses(t *testing.T) {
	bank := bankOf(ring(12, 2), dinaChance(0.1, 0.1))
	options := FitOptions{Model: DINA, Prior: model.None, Starts: 1}
	p := must(must(newFitting(newJob(), simulate(bank, 100, 1), bank.QMatrix(), options)).plan(true))
	result := must(fit.Run(newJob(), &p.Problem))
	if share := float64(result.ClassSteps) / float64(result.Iterations*4096); share > 0.5 {
		t.Errorf("the E steps looked at %.2f of the classes", share)
	}
}

// standardised returns the error of each pattern's estimate in standard errors.
func standardised(fitted, truth *Model) (zs []float64) {
	for i := range fitted.steps {
		for pattern, p := range fitted.steps[i].Patterns {
			zs = append(zs, (float64(p.P)-truth.steps[i].Chance(pattern))/float64(p.SE))
		}
	}
	return zs
}

// With some 200 nearly independent values, the mean has an error of 0.07 and the SD of 0.05.
func checkStandardNormal(t *testing.T, name any, zs []float64) {
	t.Helper()
	if mean, sd := stat.MeanStdDev(zs, nil); !(math.Abs(mean) < 0.25 && math.Abs(sd-1) < 0.18) {
		t.Errorf("%v: standardised errors have mean %.2f and SD %.2f", name, mean, sd)
	}
}

func TestEveryModelAndPopulationRecoversItsTruth(t *testing.T) {
	for i, kind := range Kinds {
		bank := bankOf(threeAttributes, kindChance(kind))
		for _, classes := range []Classes{Estimated, []Classes{Uniform, Independent, HigherOrder}[i%3]} {
			var zs []float64
			for seed := range uint64(10) {
				options := FitOptions{Model: kind, Classes: classes, Prior: model.None, Starts: 1}
				zs = append(zs, standardised(mustFit(t, simulate(bank, 2000, seed), bank, options), bank)...)
			}
			checkStandardNormal(t, []any{kind, classes}, zs)
		}
	}
}

// Past 1,200 parameters each item's errors stand alone. So many items leave no doubt about anyone's profile.
func TestErrorsOfALargeBankStandAlone(t *testing.T) {
	bank := bankOf(slices.Repeat([]int{1, 2, 3}, 160), kindChance(GDINA))
	m := mustFit(t, simulate(bank, 600, 1), bank, FitOptions{Prior: model.None, Starts: 1})
	checkStandardNormal(t, "1,280 parameters", standardised(m, bank))
	if !m.Items[0].Flags.Has(response.Approximate) {
		t.Errorf("the flags are %q", m.Items[0].Flags)
	}
}

func TestSmallDataGetSeveralStarts(t *testing.T) {
	bank := bankOf([]int{1, 2, 3, 5, 6, 7, 3, 5, 6, 7}, dinaChance(0.25, 0.25))
	for _, c := range []struct{ persons, fewer int }{{60, 4}, {600, 1}} {
		gain := model.Number(0)
		for seed := range uint64(8) {
			data := simulate(bank, c.persons, seed)
			options := FitOptions{Prior: model.None, SkipErrors: true}
			gain += mustFit(t, data, bank, options).LogLik
			options.Starts = c.fewer
			gain -= mustFit(t, data, bank, options).LogLik
		}
		if gain < 0.5 {
			t.Errorf("%d persons: the default gains %.2f on %d starts", c.persons, gain, c.fewer)
		}
	}
}

func TestMasteredMeansMasteredFromAReversedStart(t *testing.T) {
	bank := bankOf(threeAttributes, dinaChance(0.15, 0.15))
	reversed := bankOf(threeAttributes, func(item, pattern, attributes int) float64 {
		return bank.Items[item].Chance(pattern ^ (1<<attributes - 1))
	})
	data := simulate(bank, 800, 1)
	for _, options := range []FitOptions{
		{Model: GDINA, Prior: model.None},
		{Model: ACDM, Prior: model.Weak},
		{Model: GDINA, Prior: model.None, Classes: HigherOrder},
		{Model: GDINA, Prior: model.Weak, Route: Propagation},
	} {
		options.Start = reversed
		options.Monotone = MonotoneOff
		for _, it := range mustFit(t, data, bank, options).Items {
			if it.Chance(len(it.Patterns)-1) < it.Chance(0)+0.2 {
				t.Errorf("%s, %s: item %s has %+v", options.Model, options.Classes, it.ID, it.Patterns)
			}
		}
	}
}

// Attributes that share no item make the likelihood a product.
func TestBlocksEqualSeparateFits(t *testing.T) {
	bank := bankOf([]int{1, 2, 3, 1, 2, 3, 4, 8, 12, 4, 8, 12}, dinaChance(0.2, 0.1))
	data := simulate(bank, 1000, 1)
	options := FitOptions{Model: DINA, Classes: Blocks, Prior: model.None, Control: model.Control{Tolerance: 1e-6}}
	whole := mustFit(t, data, bank, options)
	loglik := model.Number(0)
	parameters := 0
	options.Classes = Estimated
	for _, part := range data.Split([]int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}, 2) {
		m := mustFit(t, part.Data, bank, options)
		loglik += m.LogLik
		parameters += m.NParameters
	}
	if math.Abs(float64(whole.LogLik-loglik)) > 1e-6 || whole.NParameters != parameters {
		t.Errorf("%v with %d parameters; apart %v with %d", whole.LogLik, whole.NParameters, loglik, parameters)
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	bank := must(NewModel(itemsOf(ring(5, 2), kindChance(ACDM)), abilityOf(5, 1.5, Exact)))
	data := simulate(bank, 400, 1)
	for _, route := range []Route{Exact, Propagation} {
		var texts [][]byte
		for _, threads := range []int{1, 3} {
			job := newJob()
			job.Threads = threads
			texts = append(texts, must(must(Fit(job, data, bank.QMatrix(), FitOptions{Route: route})).MarshalJSON()))
		}
		if !reflect.DeepEqual(texts[0], texts[1]) {
			t.Errorf("route %s: the models differ", route)
		}
	}
}

func TestSimplestKindIsTheTrueOne(t *testing.T) {
	kinds := []Kind{DINA, DINO, ACDM, DINA, DINO, ACDM}
	bank := bankOf(append([]int{3, 5, 6, 7, 7, 7}, slices.Repeat([]int{1, 2, 4}, 4)...), func(
		item, pattern, k int,
	) float64 {
		return kindChance(kinds[item%len(kinds)])(item, pattern, k)
	})
	for _, route := range []Route{Exact, Propagation} {
		m := mustFit(t, simulate(bank, 1500, 1), bank, FitOptions{Model: Simplest, Route: route, SkipErrors: true})
		for item, want := range kinds {
			// An even rise from 0.15 to 0.85 is nearly linear on the logit scale too.
			if got := m.Items[item].Kind; got != want && (want != ACDM || got != LLM) {
				t.Errorf("route %s: item %d is %s, and was made as %s", route, item, got, want)
			}
		}
	}
}

func steppedBank(route Route) *Model {
	rows := itemsOf([]int{1, 2, 2, 4, 4, 3, 1, 2, 4, 1, 2, 4, 1, 2, 4}, kindChance(GDINA))
	for row, at := range [][2]int{{0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 1}, {3, 2}, {3, 3}} {
		rows[row].ID = response.IntegerID(int64(at[0]))
		rows[row].Step = at[1]
	}
	return must(NewModel(rows, abilityOf(3, 1, route)))
}

func TestItemsScoredInStepsRecoverTheirTruth(t *testing.T) {
	bank := steppedBank(Exact)
	var zs []float64
	for seed := range uint64(8) {
		data := simulate(bank, 2000, seed)
		m := mustFit(t, data, bank, FitOptions{Prior: model.None, Starts: 1})
		zs = append(zs, standardised(m, bank)...)
		// Scoring multiplies out each score's probability, where the fit takes the steps apart.
		if loglik := must(match(m, data).Posterior.LogLikelihood(newJob())); math.Abs(loglik-float64(m.LogLik)) > 1e-6 {
			t.Errorf("the fit has the log-likelihood %v, and its scores %v", m.LogLik, loglik)
		}
	}
	checkStandardNormal(t, "steps", zs)
}

// A prevalence among 1,000 persons has an error of about 0.02.
func TestGroupsGetTheirOwnPopulationsAndOneScore(t *testing.T) {
	items := itemsOf(threeAttributes, dinaChance(0.1, 0.1))
	data := &response.Data{Groups: []response.ID{response.TextID("low"), response.TextID("high")}}
	var truths []*Model
	for group, shift := range []model.Number{0, 1.5} {
		population := abilityOf(3, 1.5, Exact)
		for _, attribute := range population.Attributes {
			*attribute.Intercept += shift
		}
		truths = append(truths, must(NewModel(items, population)))
		data.Answers = append(data.Answers, simulate(truths[group], 1000, uint64(group)).Answers...)
		data.Group = append(data.Group, slices.Repeat([]int32{int32(group)}, 1000)...)
	}
	data.Items = truths[0].catalog.IDs
	data.Persons = make([]response.ID, 2000)
	data.Answers[0], data.Answers[1000] = data.Answers[0][:3], data.Answers[0][:3]
	must(data, data.Count(newJob()))
	for _, options := range []FitOptions{{}, {Classes: Estimated}, {Classes: HigherOrder}, {Route: Propagation}} {
		options.Model = DINA
		m := must(Parse(must(mustFit(t, data, truths[0], options).MarshalJSON())))
		for group, truth := range truths {
			for k, got := range m.Population.Groups[group].Prevalences {
				if want := truth.Population.Attributes[k].Prevalence; math.Abs(float64(got-want)) > 0.07 {
					t.Errorf("%+v: group %d has the prevalence %v for %v", options, group, got, want)
				}
			}
		}
		pooled := must(Masteries(newJob(), match(m, data)))
		own := must(Masteries(newJob(), match(m.ByGroup(), data)))
		if pooled.P(0, 0) != pooled.P(1000, 0) || own.P(0, 0) >= own.P(1000, 0) {
			t.Errorf("%+v: the same answers get %v and %v pooled, and %v and %v by group", options,
				pooled.P(0, 0), pooled.P(1000, 0), own.P(0, 0), own.P(1000, 0))
		}
	}
}
