package irt

import (
	"math"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func TestDriftedAnchorsAreFoundAndDoNotMoveTheCohort(t *testing.T) {
	const anchors, leak = 14, 0.7
	for _, m := range []*itemmodel.Model{itemmodel.Rasch, itemmodel.TwoPL, itemmodel.GPCM} {
		s := scenario.Scenario{Model: m, Items: 20, Persons: 4000}
		random := scenario.Random(1)
		truth := s.Bank(random)
		bank := trueBank(t, truth, anchors)
		drifted := []int{0, 1, 2, 3, 4}
		for _, curve := range truth.Curves[:5] {
			curve.Substitute(leak, 1)
		}
		if m.Slope == itemmodel.Own {
			truth.Curves[5].Parameters[0] /= 3
			drifted = append(drifted, 5)
		}
		data := s.Respond(random, truth).Data
		// The cohort's mean has a standard error of about 0.02.
		fit := mustFit(t, data, FitOptions{Anchor: bank, SkipErrors: true})
		if found := flagged(fit, response.Drift); !slices.Equal(found,
			drifted) || math.Abs(float64(fit.Population.Mean)) > 0.07 {
			t.Errorf("%s: %v have drifted, and the mean is %.3f", m.Name, found, fit.Population.Mean)
		}
		for i, it := range fit.Items[:5] {
			if it.B != bank.Items[i].B || math.Abs(float64(it.Displacement)+leak) > 0.2 {
				t.Errorf("%s: anchor %d has b = %v and the displacement %.2f", m.Name, i, it.B, it.Displacement)
			}
		}
		kept := mustFit(t, data, FitOptions{Anchor: bank, KeepDrifted: true, SkipErrors: true})
		if kept.Population.Mean < 0.12 || flagged(kept, response.Drift) == nil {
			t.Errorf("%s: with the drifted anchors kept in, the mean is %.3f", m.Name, kept.Population.Mean)
		}
	}
}

// leakedBank returns a bank whose first items were flagged at a large sitting, and the truth before and after.
func leakedBank(t *testing.T, s scenario.Scenario, leaked int) (bank *Model, before, after scenario.Truth) {
	t.Helper()
	before = s.Bank(scenario.Random(1))
	after = s.Bank(scenario.Random(1))
	for _, curve := range after.Curves[:leaked] {
		curve.Substitute(0.7, 1)
	}
	bank = mustFit(t, s.Respond(scenario.Random(2), after).Data, FitOptions{Anchor: trueBank(t, before, s.Items)})
	if found := flagged(bank, response.Drift); len(found) != leaked {
		t.Fatalf("%v have drifted", found)
	}
	return bank, before, after
}

// A class is too small to show the leak again. Were the leaked items anchors, its mean would be 0.2 higher.
func TestALeakedItemStaysOutOfTheScaleAtASmallSitting(t *testing.T) {
	const leaked = 4
	for _, m := range []*itemmodel.Model{itemmodel.Rasch, itemmodel.TwoPL} {
		s := scenario.Scenario{Model: m, Items: 12, Persons: 4000}
		bank, _, truth := leakedBank(t, s, leaked)
		var ids []response.ID
		for _, it := range bank.Items[:leaked] {
			ids = append(ids, it.ID)
		}
		without, err := bank.Drop(ids)
		if err != nil {
			t.Fatal(err)
		}
		for _, s.Persons = range []int{20, 60} {
			data := s.Respond(scenario.Random(3), truth).Data
			fit := mustFit(t, data, FitOptions{Anchor: bank})
			want := mustFit(t, data, FitOptions{Anchor: without}).Population.Mean
			found := flagged(fit, response.Drift)
			if len(found) != leaked || math.Abs(float64(fit.Population.Mean-want)) > 0.01 {
				t.Errorf("%s, %d persons: %v are flagged, and the mean is %.3f; it is %.3f without those anchors",
					m.Name, s.Persons, found, fit.Population.Mean, want)
			}
		}
	}
}

func TestADriftFlagGoesWhenTheItemIsShownToBeBack(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 12, Persons: 4000}
	bank, truth, _ := leakedBank(t, s, 2)
	fit := mustFit(t, s.Respond(scenario.Random(3), truth).Data, FitOptions{Anchor: bank})
	if found := flagged(fit, response.Drift); found != nil {
		t.Errorf("%v are still flagged", found)
	}
}

// They agree with each other, which says nothing for them.
func TestDriftedAnchorsAloneSetTheScaleAndStayFlagged(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.Rasch, Items: 12, Persons: 4000}
	bank, _, truth := leakedBank(t, s, 4)
	s.Items = 4
	truth.Curves = truth.Curves[:4]
	fit := mustFit(t, s.Respond(scenario.Random(3), truth).Data, FitOptions{Anchor: bank})
	if found := flagged(fit, response.Drift); len(found) != 4 || math.Abs(float64(fit.Population.Mean)-0.7) > 0.1 {
		t.Errorf("%v are flagged, and the mean is %.3f", found, fit.Population.Mean)
	}
}

// The rule allows a false alarm in one fit of 20, so more than 3 has a chance under 2%.
func TestAnchorsFromASmallSampleDoNotDriftByChance(t *testing.T) {
	alarms := 0
	approximate := 0
	for seed := range 20 {
		s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 12, Persons: 200}
		truth, first := s.Draw(seed)
		bank, err := mustFit(t, first.Data, FitOptions{}).Drop([]response.ID{response.IntegerID(11)})
		if err != nil {
			t.Fatal(err)
		}
		s.Persons = 2000
		fit := mustFit(t, s.Respond(scenario.Random(-1-seed), truth).Data, FitOptions{Anchor: bank})
		alarms += min(1, len(flagged(fit, response.Drift)))
		approximate += len(flagged(fit, response.Approximate))
	}
	if alarms > 3 || approximate < 15 {
		t.Errorf("%d of 20 fits find drift, and %d say that the new item's error leaves out the anchors'", alarms,
			approximate)
	}
}

func TestRoughAnchorsOfADimensionMakeItsNewItemsErrorsApproximate(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 12, Persons: 2000}
	truth, sample := s.Draw(1)
	dimensions := &Dimensions{Names: []string{"rough", "exact"}, Items: sample.Items}
	for item := range sample.Items {
		dimensions.Measures = append(dimensions.Measures, []int{item % 2})
	}
	anchor := trueBank(t, truth, 10)
	for item := 0; item < len(anchor.Items); item += 2 {
		anchor.Items[item].SEB = 0.3
	}
	fit := mustFit(t, sample.Data, FitOptions{Anchor: anchor, Dimensions: dimensions})
	if found := flagged(fit, response.Approximate); !slices.Equal(found, []int{10}) {
		t.Errorf("%v are approximate", found)
	}
}

func TestNewRatingScaleItemsTakeTheAnchorsSteps(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.RSM, Items: 6, Persons: 200}
	truth, sample := s.Draw(1)
	it := mustFit(t, sample.Data, FitOptions{Anchor: trueBank(t, truth, 3)}).Items[5]
	for k, step := range it.Steps {
		if math.Abs(float64(step-it.B)-float64(k-1)) > 1e-9 || it.Kind != RSM {
			t.Errorf("the new item is %s with the steps %v", it.Kind, it.Steps)
		}
	}
}

func TestAnchoredRatersCarryTheScaleToNewOnes(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.PCM, Items: 4, Persons: 1500, Raters: 6, RatersEach: 2}
	truth, sample := s.Draw(1)
	bank := trueBank(t, truth, s.Items).Bank
	for _, rater := range []int{0, 1, 99} {
		bank.Raters = append(bank.Raters, NewRater(response.IntegerID(int64(rater))))
		bank.Raters[len(bank.Raters)-1].Severity = model.Number(truth.Severities[rater%s.Raters])
	}
	anchor, err := FromBank(bank)
	if err != nil {
		t.Fatal(err)
	}
	raters := mustFit(t, sample.Data, FitOptions{Anchor: anchor}).Raters
	if len(raters) != s.Raters+1 {
		t.Fatalf("the bank has %d raters", len(raters))
	}
	for i, want := range truth.Severities {
		if got := raters[i]; math.Abs(float64(got.Severity)-want) > 3*float64(zeroIfUnknown(got.SE)) {
			t.Errorf("rater %d has %.3f ± %.3f, want %.3f", i, got.Severity, got.SE, want)
		}
	}
}
