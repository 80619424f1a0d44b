package irt

import (
	"math"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
	"github.com/psyql/psyql/estimators/response"
)

// Over 1,600 scores, a mean square has a standard error of about 0.03.
func TestOnlyAnErraticRaterMisfits(t *testing.T) {
	s := scenario.Scenario{Model: itemmodel.PCM, Items: 4, Persons: 1600, Raters: 12, RatersEach: 3}
	_, sample := s.Draw(1)
	for _, rater := range mustFit(t, sample.Data, optionsFor(s.Model)).Raters {
		if math.Abs(float64(rater.Infit)-1) > 0.12 || math.Abs(float64(rater.Outfit)-1) > 0.2 || rater.Flags != 0 {
			t.Errorf("a sound rater is %+v", rater)
		}
	}
	random := scenario.Random(2)
	for person, raters := range sample.RatedBy {
		for i, rater := range raters {
			if cell := &sample.Answers[person][i]; rater == 0 {
				*cell = response.NewCell(cell.Item(), random.IntN(scenario.Steps+1))
			}
		}
	}
	scenario.Recount(sample.Data)
	for i, rater := range mustFit(t, sample.Data, optionsFor(s.Model)).Raters {
		if rater.Flags.Has(response.Misfit) != (i == 0) {
			t.Errorf("rater %d has the infit %.2f and the flags %v", i, rater.Infit, rater.Flags)
		}
	}
}

// A mean of so many ratios has a standard error of about 0.015. Taking abilities and severities as independent would
// flatten the slopes by a tenth or more.
func TestThinRatersLeaveTheSlopesUnbiased(t *testing.T) {
	const seeds, items = 10, 4
	for _, each := range []int{1, 2} {
		s := scenario.Scenario{Model: itemmodel.GPCM, Items: items, Persons: 1000, Raters: 300 * each, RatersEach: each}
		ratio := 0.0
		for seed := range seeds {
			truth, sample := s.Draw(seed)
			for i, item := range mustFit(t, sample.Data, optionsFor(s.Model)).Items {
				ratio += float64(item.A) / truth.Curves[i].Report().A / (seeds * items)
			}
		}
		if math.Abs(ratio-1) > 0.045 {
			t.Errorf("with %d raters a person, the slopes are %.3f of the truth", each, ratio)
		}
	}
}

// Where most raters score one essay, little tells their spread from the persons'. Neither may take all of it, whether
// the persons are alike or many have extreme scores.
func TestRatersOfOneEssayLeaveThePersonsTheirSpread(t *testing.T) {
	for _, gap := range []float64{0, 3} {
		s := scenario.Scenario{Model: itemmodel.PCM, Items: 4, Persons: 150, Raters: 1000, RatersEach: 1}
		want := math.Sqrt(1 + gap*gap*2/3)
		for seed := range 10 {
			truth, _ := s.Draw(seed)
			wide := s
			wide.Means = []float64{-gap, 0, gap}
			data := wide.Respond(scenario.Random(seed), truth).Data
			data.Groups = nil
			data.Group = nil
			sd := float64(mustFit(t, data, optionsFor(s.Model)).Population.SD)
			if sd < want/2 || sd > 2*want {
				t.Errorf("seed %d: the SD is %.2f, want about %.2f", seed, sd, want)
			}
		}
	}
}

func TestRatersAreConnectedByPersonsAndItems(t *testing.T) {
	// Each person is a list of (item, rater).
	for name, test := range map[string]struct {
		persons [][][2]int
		want    []bool
	}{
		"a chain":   {[][][2]int{{{0, 0}, {0, 1}}, {{0, 1}, {0, 2}}}, []bool{true, true, true}},
		"one apart": {[][][2]int{{{0, 0}, {0, 1}}, {{0, 2}}}, []bool{true, true, false}},
		"all apart": {[][][2]int{{{0, 0}}, {{0, 1}}, {{0, 2}}}, []bool{false, false, false}},
		"own item":  {[][][2]int{{{0, 0}, {0, 1}, {1, 2}}}, []bool{true, true, false}},
	} {
		data := &response.Data{Items: make([]response.ID, 2)}
		answers := make([]float64, len(test.want))
		for person, scores := range test.persons {
			data.Answers = append(data.Answers, nil)
			data.RatedBy = append(data.RatedBy, nil)
			for _, score := range scores {
				data.Answers[person] = append(data.Answers[person], response.NewCell(score[0], 0))
				data.RatedBy[person] = append(data.RatedBy[person], int32(score[1]))
				answers[score[1]]++
			}
		}
		if got := connectedRaters(data, answers, make([]bool, len(answers))); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
