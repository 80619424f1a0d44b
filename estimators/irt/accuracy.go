package irt

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/irt/internal/regression"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// AccuracyOptions describes the decisions that are made from estimates of ability.
type AccuracyOptions struct {
	// Cuts divide the scale into levels. An estimate at a cut belongs to the level above.
	Cuts   []float64
	Method Method
	// Form lists the model's items whose answers count, or is nil for all.
	Form []int
	Seed uint64
}

// Decisions describes those made at one cut, or at all cuts at once. Each figure is a share of the persons.
type Decisions struct {
	// Cut is unknown in the row for all cuts.
	Cut model.Number
	// Accuracy is the share whose true ability is in the level that they were given, and Consistency the share who
	// would be given the same level on taking the same items again.
	Accuracy, Consistency float64
	// Above is the share at or above the cut. TooHigh and TooLow are the wrong decisions, by their direction.
	Above           model.Number
	TooHigh, TooLow float64
	Persons         int
	Flags           response.Flags
}

// Accuracy returns how good the decisions at each cut are, and then those at all cuts together.
//
// Accuracy sums each person's posterior probability of the level that they were given (Guo 2006). For consistency, each
// person draws abilities from their posterior, takes their items again and is scored in the same way.
func (m *Model) Accuracy(job *work.Job, data *response.Data, options AccuracyOptions) ([]Decisions, error) {
	if m.Multidimensional() {
		return nil,
			errors.New("cuts divide one dimension, and this model has several; fit that dimension's items alone")
	}
	if len(options.Cuts) == 0 || options.Method == ML {
		return nil, errors.New("give cuts=, and a method that has an estimate for every person")
	}
	matched, err := m.align(data, options.Form)
	if err != nil {
		return nil, err
	}
	d := &decider{model: m, method: options.Method, weights: answeredWeights(matched)}
	d.cuts = slices.Compact(slices.Sorted(slices.Values(options.Cuts)))
	if floats.Sum(d.weights) == 0 {
		return nil, model.ErrNoResponses
	}
	if err := checkCuts(d.cuts, m.firstGuess(matched)); err != nil {
		return nil, err
	}
	responses, err := m.responses(job, matched)
	if err != nil {
		return nil, err
	}
	d.levels, err = d.decide(job, responses)
	if err != nil {
		return nil, err
	}
	if err := d.setCohort(job, matched, responses); err != nil {
		return nil, err
	}
	if err := d.retest(job, responses, options.Seed); err != nil {
		return nil, err
	}
	return d.summarise(matched), nil
}

// checkCuts refuses a cut that nobody is near, which would seem perfectly accurate. It is a mark on another scale.
func checkCuts(cuts []float64, population scoring.Prior) error {
	// One person in a thousand million is this many SDs above the mean.
	const farthest = 6
	for _, cut := range cuts {
		if math.Abs(cut-population.Mean) > farthest*population.SD {
			return fmt.Errorf("cut %g is far from the abilities, whose mean is %.2f and SD %.2f; give cuts= as "+
				"abilities, into which irt_score_table converts raw totals", cut, population.Mean, population.SD)
		}
	}
	return nil
}

// decider puts persons into levels, numbered from 0, and finds how often it is right.
type decider struct {
	model   *Model
	method  Method
	cuts    []float64
	weights []float64
	levels  []int

	// The cohort's posteriors.
	likelihoods *regression.Likelihoods
	logPriors   model.Table // by group

	// below has, for each person and cut, the probability that their ability is below it.
	below []float64
	// again has each person's level in each of some further sittings.
	again    []int
	sittings int
}

func (d *decider) decide(job *work.Job, responses *scoring.Responses) ([]int, error) {
	estimates, err := d.model.estimate(job, responses, d.method)
	levels := make([]int, len(estimates))
	for person, e := range estimates {
		levels[person] = sort.Search(len(d.cuts), func(k int) bool { return !(e.Theta >= d.cuts[k]) })
	}
	return levels, err
}

// setCohort chooses the distribution of the true abilities. How often decisions are right depends on these persons, not
// on the norm that scores them. So where they are enough, their own normal distribution is estimated.
func (d *decider) setCohort(job *work.Job, matched *model.Matched, responses *scoring.Responses) error {
	// With fewer persons the estimate of their SD is off by over 10%, which costs more than a norm that is off a
	// little.
	const enough = 100
	priors, noPrior := d.model.Population.priors(matched.Data.Groups)
	persons := floats.Count(func(w float64) bool { return w > 0 }, d.weights)
	if noPrior != nil || persons >= enough && len(priors) == 1 && priors[0].Nodes == nil {
		design, err := regression.NewDesign(job, nil, d.weights)
		if err != nil {
			return err
		}
		fit, err := regression.NewFit(job, responses, d.model.firstGuess(matched), design, d.weights,
			regression.WeakShrinkage)
		if err != nil {
			return err
		}
		d.likelihoods = fit.Likelihoods()
		cohort := scoring.Prior{Mean: fit.Estimates()[0], SD: fit.Estimates()[1]}
		priors = slices.Repeat([]scoring.Prior{cohort}, matched.Data.GroupCount())
	} else {
		nodes, err := responses.CommonGrid(job, priors)
		if err != nil {
			return err
		}
		d.likelihoods, err = regression.NewLikelihoods(job, responses, nodes, priors[0])
		if err != nil {
			return err
		}
	}
	d.logPriors = model.NewTable(len(priors), len(d.likelihoods.Nodes))
	for g, prior := range priors {
		prior.Shares(d.likelihoods.Nodes, d.logPriors.Row(g))
	}
	d.logPriors.Log()
	return nil
}

// retest sets below and again.
func (d *decider) retest(job *work.Job, responses *scoring.Responses, seed uint64) (err error) {
	// So many sittings in all give the consistency to about ±0.001, unless they would have more answers than this.
	const wantedSittings, mostAnswers = 100_000, 5_000_000
	data := responses.Data
	d.sittings = max(1, min((wantedSittings+len(d.weights)-1)/len(d.weights), mostAnswers/data.Cells))
	if err := job.Hold(8*float64(len(d.weights))*float64(len(d.cuts)), "the persons' chances at each cut"); err != nil {
		return err
	}
	d.below = make([]float64, len(d.weights)*len(d.cuts))
	posteriors := work.NewPerWorker(job, d.likelihoods.NewPosterior)
	again, err := responses.Retest(job, d.sittings, func(worker, person int, thetas []float64) *rand.Rand {
		posterior := posteriors.Get(worker)
		posterior.Under(person, d.logPriors.Row(data.GroupOf(person)))
		posterior.Smooth()
		for k, cut := range d.cuts {
			d.below[person*len(d.cuts)+k] = posterior.Below(cut)
		}
		// The abilities are one from each of some equal parts of the posterior, which lowers the error of the mean.
		random := regression.Random(seed, data.Persons[person], 0)
		for k := range thetas {
			thetas[k] = posterior.Quantile((float64(k) + random.Float64()) / float64(len(thetas)))
		}
		return random
	})
	if err != nil {
		return fmt.Errorf("simulating retests: %w", err)
	}
	d.again, err = d.decide(job, again)
	return err
}

func (d *decider) summarise(matched *model.Matched) []Decisions {
	rows := make([]Decisions, len(d.cuts)+1)
	all := &rows[len(d.cuts)]
	total := floats.Sum(d.weights)
	var persons float64
	for person, level := range d.levels {
		if d.weights[person] == 0 {
			continue
		}
		share := d.weights[person] / total
		below := d.below[person*len(d.cuts):][:len(d.cuts)]
		again := d.again[person*d.sittings:][:d.sittings]
		for k := range d.cuts {
			if level > k {
				rows[k].Above += model.Number(share)
				rows[k].TooHigh += share * below[k]
			} else {
				rows[k].TooLow += share * (1 - below[k])
			}
			rows[k].Consistency += share * shareOf(again, func(other int) bool { return (other > k) == (level > k) })
		}
		if level > 0 {
			all.TooHigh += share * below[level-1]
		}
		if level < len(d.cuts) {
			all.TooLow += share * (1 - below[level])
		}
		all.Consistency += share * shareOf(again, func(other int) bool { return other == level })
		all.Flags |= matched.Flags[person]
		persons += form.Heads(matched.Data, person)
	}
	for k := range rows {
		rows[k].Accuracy = 1 - rows[k].TooHigh - rows[k].TooLow
		rows[k].Persons = int(math.Round(persons))
		rows[k].Flags = all.Flags | response.FewResponses.If(persons < response.FewResponsesBelow)
		if all.Flags.Has(response.NoSignal) {
			rows[k].withhold()
		}
		if k < len(d.cuts) {
			rows[k].Cut = model.Number(d.cuts[k])
			rows[k].judgeCut()
		}
	}
	all.judgeCuts(rows[:len(d.cuts)])
	all.Cut = model.Unknown
	all.Above = model.Unknown
	return rows
}

// judgeCut flags a cut that hardly anyone passes or fails, as when it is a raw total. Its accuracy is near 1 however
// poor the test. If all persons get the same level, there are no decisions to be accurate or consistent.
func (d *Decisions) judgeCut() {
	const hardlyAnyone, rounding = 0.01, 1e-9
	above := float64(d.Above)
	d.Flags |= response.TooHard.If(above < hardlyAnyone) | response.TooEasy.If(above > 1-hardlyAnyone)
	if min(above, 1-above) < rounding {
		d.Accuracy = math.NaN()
		d.Consistency = math.NaN()
	}
}

// judgeCuts gives the row for all cuts their flags, and has no figures if none of them has.
func (d *Decisions) judgeCuts(cuts []Decisions) {
	decided := false
	for _, cut := range cuts {
		d.Flags |= cut.Flags
		decided = decided || !math.IsNaN(cut.Accuracy)
	}
	if !decided {
		d.Accuracy = math.NaN()
		d.Consistency = math.NaN()
	}
}

// withhold clears the figures that rest on the posteriors, which mean nothing if the model measures nothing.
func (d *Decisions) withhold() {
	d.Accuracy = math.NaN()
	d.Consistency = math.NaN()
	d.TooHigh = math.NaN()
	d.TooLow = math.NaN()
}

func shareOf(levels []int, holds func(level int) bool) float64 {
	count := 0
	for _, level := range levels {
		if holds(level) {
			count++
		}
	}
	return float64(count) / float64(len(levels))
}
