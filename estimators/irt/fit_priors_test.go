package irt

import (
	"math"
	"testing"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// The rival predicts each answer by its item's mean, shrunk towards the overall mean as far as suits the held-out
// answers themselves.
func TestAThinLogPredictsBetterThanItemMeans(t *testing.T) {
	const persons, kept, hidden, answersAnItem = 800, 30, 10, 5
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: persons * kept / answersAnItem, Persons: persons}
	s.Design = scenario.AtRandom(kept + hidden)
	_, sample := s.Draw(1)
	held := make([][]response.Cell, persons)
	for person, answers := range sample.Answers {
		sample.Answers[person] = answers[:kept]
		held[person] = answers[kept:]
	}
	scenario.Recount(sample.Data)
	m := mustFit(t, sample.Data, FitOptions{})
	matched, err := model.Align(m, sample.Data)
	if err != nil {
		t.Fatal(err)
	}
	abilities, err := Score(work.New(t.Context()), matched, EAP)
	if err != nil {
		t.Fatal(err)
	}
	loss := func(chance func(person, item int) float64) (sum float64) {
		for person, cells := range held {
			for _, cell := range cells {
				if sample.Tallies[cell.Item()].N > 0 {
					sum -= math.Log(math.Abs(chance(person, cell.Item()) - float64(1-cell.Score())))
				}
			}
		}
		return sum / (persons * hidden)
	}
	ours := loss(func(person, item int) float64 {
		return 1 / (1 + math.Exp(-float64(m.Items[item].A*(abilities[person].Theta-m.Items[item].B))))
	})
	for _, weight := range []float64{2, 4, 8, 16} {
		means := loss(func(_, item int) float64 {
			return (sample.Tallies[item].Scores[1] + weight/2) / (sample.Tallies[item].Total() + weight)
		})
		if !(ours < means-0.05) {
			t.Errorf("the held-out log-loss is %.3f, and %.3f by the items' means", ours, means)
		}
	}
	unanswered := len(flagged(m, response.NoResponses))
	if listed := len(flagged(m, ^response.Flags(0))) - unanswered; listed > s.Items/50 {
		t.Errorf("%d of %d sound items need a look", listed, s.Items)
	}
}

// With known items, the SD of 2,000 persons would have a standard error of 0.02. Modes taken as known give 0.9.
func TestFiveAnswersAnItemDoNotSqueezeARaschScale(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.Rasch, Items: 12_000, Persons: 2000, Design: scenario.AtRandom(30)}
	_, sample := s.Draw(1)
	options := optionsFor(s.Model)
	options.SkipErrors = true
	if sd := mustFit(t, sample.Data, options).Population.SD; math.Abs(float64(sd)-1) > 0.06 {
		t.Errorf("the SD is %.3f, want 1", sd)
	}
}

func TestAVerticalScaleOfThinItemsKeepsItsLength(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 3000, Persons: 1800, Design: scenario.Vertical(25)}
	s.Means = []float64{0, 0.8, 1.6, 2.4, 3.2, 4}
	_, sample := s.Draw(1)
	m := mustFit(t, sample.Data, FitOptions{Reference: response.IntegerID(0)})
	for g, group := range m.Population.Groups[1:] {
		off := math.Abs(float64(group.Mean)-s.Means[1+g]) / float64(*group.SEMean)
		if off > 3 || math.Abs(float64(group.SD)-1) > 3*float64(*group.SESD) {
			t.Errorf("grade %d is at %.2f ± %.2f, with SD %.2f ± %.2f", 1+g, group.Mean, *group.SEMean, group.SD,
				*group.SESD)
		}
	}
	// The unit rests on 300 persons, who tell an SD to no better than 1/√600 of it.
	if top := m.Population.Groups[5]; *top.SEMean < top.Mean/model.Number(math.Sqrt(600)) {
		t.Errorf("the top grade's error of %.3f leaves out that of the unit", *top.SEMean)
	}
}

func TestAThinItemIsFlatterThanAWellKnownOne(t *testing.T) {
	// One more item, which has the bank's usual slope, is answered by one person.
	_, sample := scenario.Scenario{Model: itemmodel.TwoPL, Items: 31, Persons: 500}.Draw(1)
	for person := range sample.Answers[1:] {
		sample.Answers[1+person] = sample.Answers[1+person][:30]
	}
	scenario.Recount(sample.Data)
	m := mustFit(t, sample.Data, FitOptions{})
	var usual model.Number
	for _, it := range m.Items[:30] {
		usual += it.A / 30
	}
	// Its logit keeps a variance near 1, so κ is near 0.85.
	if ratio := m.Items[30].A / usual; ratio < 0.7 || ratio > 0.93 {
		t.Errorf("its slope is %.2f times the usual one", ratio)
	}
	// One answer leaves the slope where the bank's are: about the usual one, with an SD of at least 0.3 of it.
	it := m.Items[30]
	if want := math.Hypot(0.3*float64(usual), float64(usual-it.A)); float64(it.SEA) < 0.95*want {
		t.Errorf("its slope's error is %.3f, and its distance from the truth about %.3f", it.SEA, want)
	}
}

// Over 5,000 persons and 10 banks the share has a standard error of about 0.005. The banks' modes give 0.93.
func TestASmallNominalBankCoversNewPersons(t *testing.T) {
	const seeds, later = 10, 500
	covered := 0.0
	for seed := range seeds {
		s := scenario.Scenario{Model: itemmodel.NRM, Items: 16, Persons: 40}
		truth, sample := s.Draw(seed)
		m := mustFit(t, sample.Data, optionsFor(s.Model))
		s.Persons = later
		sample = s.Respond(scenario.Random(-1-seed), truth)
		scores, err := m.Score(work.New(t.Context()), sample.Data, nil, EAP)
		if err != nil {
			t.Fatal(err)
		}
		for person, ability := range scores.Abilities {
			if math.Abs(float64(ability.Theta)-sample.Abilities[person]) < 1.96*float64(ability.SE) {
				covered += 1.0 / (seeds * later)
			}
		}
	}
	if math.Abs(covered-0.95) > 0.015 {
		t.Errorf("95%% intervals cover %.3f", covered)
	}
}

func TestASmallSampleKeepsItsReverseWordedItems(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.GPCM, Items: 12, Persons: 60}
	for seed := range 5 {
		random := scenario.Random(seed)
		truth := s.Bank(random)
		for i, curve := range truth.Curves {
			curve.Parameters[0] = []float64{1.2, 1.2, -1.2}[i%3]
		}
		m := mustFit(t, s.Respond(random, truth).Data, optionsFor(s.Model))
		var reversed, straight model.Number
		for i, it := range m.Items {
			if i%3 == 2 {
				reversed -= it.A / 4
			} else {
				straight += it.A / 8
			}
		}
		// Each slope has an error of about 0.3, so the two means differ by 0.18.
		if math.Abs(float64(reversed-straight)) > 0.5 || len(flagged(m, response.NegativeSlope)) != 4 {
			t.Errorf("seed %d: the slopes average %.2f and −%.2f", seed, straight, reversed)
		}
	}
}

func TestManySmallGroupsLeaveTheScaleWhereItIs(t *testing.T) {
	// The reference is 500 persons at 0, and then come 200 groups of 10 at −1.
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 20, Persons: 2500, Means: []float64{0, -1, -1, -1, -1}}
	truth, sample := s.Draw(1)
	sample.Groups = nil
	for g := range 201 {
		sample.Groups = append(sample.Groups, response.IntegerID(int64(g)))
	}
	for person, g := range sample.Group {
		sample.Group[person] = min(g, 1) * int32(1+person/5%200)
	}
	m := mustFit(t, sample.Data, FitOptions{})
	var shift, se model.Number
	for i, it := range m.Items {
		shift += (it.B - model.Number(truth.Curves[i].Report().B)) / 20
		se += it.SEB / 20
	}
	// The zero rests on 500 persons, so it has an error of at least 1/√500, which every b must show.
	if math.Abs(float64(shift)) > 0.15 || se < 0.045 {
		t.Errorf("the difficulties are off by %.3f, at an error of %.3f", shift, se)
	}
}

func TestALargeGroupWithOnlyRightAnswersGetsAPrior(t *testing.T) {
	_, sample := scenario.Scenario{Model: itemmodel.Rasch, Items: 6, Persons: 400, Means: []float64{0, 0}}.Draw(1)
	for person := 1; person < len(sample.Answers); person += 2 {
		for item := range sample.Answers[person] {
			sample.Answers[person][item] = response.NewCell(item, 1)
		}
	}
	scenario.Recount(sample.Data)
	options := optionsFor(itemmodel.Rasch)
	options.Reference = response.IntegerID(0)
	if top := mustFit(t, sample.Data, options).Population.Groups[1]; !top.Flags.Has(response.Prior) || top.Mean > 12 {
		t.Errorf("the group is at %.1f, with the flags %v", top.Mean, top.Flags)
	}
}

// Without its imaginary persons, a histogram of 300 persons puts nearly all its weight on a few nodes.
func TestAHistogramStaysSmooth(t *testing.T) {
	_, sample := scenario.Scenario{Model: itemmodel.TwoPL, Items: 20, Persons: 300}.Draw(1)
	p := mustFit(t, sample.Data, FitOptions{Histogram: true, SkipErrors: true}).Population
	for q, node := range p.Nodes {
		normal := math.Exp(-node*node/2) * (p.Nodes[1] - p.Nodes[0]) / math.Sqrt(2*math.Pi)
		if math.Abs(node) < 1.5 && p.Weights[q] < normal/10 {
			t.Errorf("the weight at %.2f is %.2g, where a normal has %.2g", node, p.Weights[q], normal)
		}
	}
}
