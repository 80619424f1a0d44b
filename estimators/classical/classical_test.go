package classical

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// design describes simulated answers under a rating scale model. Odd persons are the focal group.
type design struct {
	persons, items, top int
	lag                 float64 // how much weaker the focal group is
	bias                float64 // how much harder the biased items are for it
	biased              int     // the number of them besides item 0
	flatter             float64 // by what share item 0's slope is less for it
	booklets            [][]int // nil for all items
	weigh               func(person int) float64
	skips               [2]float64 // each group's chance of skipping an item
}

func (d design) simulate(t *testing.T, random *rand.Rand) *response.Data {
	t.Helper()
	data := &response.Data{
		Persons: make([]response.ID, d.persons),
		Items:   make([]response.ID, d.items),
		Groups:  make([]response.ID, 2),
		Sampled: d.weigh != nil,
	}
	for person := range d.persons {
		focal := float64(person % 2)
		theta := random.NormFloat64() - d.lag*focal
		answers := []response.Cell{}
		for _, item := range d.itemsOf(person, random) {
			if skip := d.skips[person%2]; skip > 0 && random.Float64() < skip {
				continue
			}
			z := theta - float64(item%5-2)/2
			score := 0
			if item <= d.biased {
				z -= d.bias * focal
			}
			if item == 0 {
				z *= 1 - d.flatter*focal
			}
			for range d.top {
				if random.Float64() < 1/(1+math.Exp(-z)) {
					score++
				}
			}
			answers = append(answers, response.NewCell(item, score))
		}
		data.Answers = append(data.Answers, answers)
		data.Group = append(data.Group, int32(focal))
		if d.weigh != nil {
			data.Weights = append(data.Weights, d.weigh(person))
		}
	}
	if err := data.Count(work.New(t.Context())); err != nil {
		t.Fatal(err)
	}
	return data
}

func (d design) itemsOf(person int, random *rand.Rand) []int {
	if d.booklets == nil {
		return random.Perm(d.items)
	}
	items := slices.Clone(d.booklets[person%len(d.booklets)])
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// withinBooklets returns an item's score and rest score for each of its takers, less their booklet's means.
func withinBooklets(d design, data *response.Data, item int) (scores, rests, weights []float64) {
	for b, booklet := range d.booklets {
		var x, rest, w []float64
		for person := b; person < d.persons && slices.Contains(booklet, item); person += len(d.booklets) {
			var own, others float64
			for _, cell := range data.Answers[person] {
				if cell.Item() == item {
					own += float64(cell.Score())
				} else {
					others += float64(cell.Score())
				}
			}
			x = append(x, own)
			rest = append(rest, others)
			w = append(w, data.Weight(person))
		}
		for i := range x {
			scores = append(scores, x[i]-stat.Mean(x, w))
			rests = append(rests, rest[i]-stat.Mean(rest, w))
			weights = append(weights, w[i])
		}
	}
	return scores, rests, weights
}

func TestCorrelationsPoolWithinForms(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		d := design{
			persons: 60 + random.IntN(200), items: 6, top: 1 + random.IntN(3), weigh: func(int) float64 {
				return 0.2 + random.Float64()
			},
			booklets: [][]int{{0, 1, 2, 3}, {2, 3, 4, 5}, {0, 0, 1, 4, 5, 5}},
		}
		data := d.simulate(t, random)
		a, err := Analyse(work.New(t.Context()), data)
		if err != nil || a.Test.Forms != 3 || !math.IsNaN(a.Test.Mean) {
			t.Fatalf("seed %d: %+v, %v", seed, a, err)
		}
		for item, got := range a.Items {
			if want := stat.Correlation(withinBooklets(d, data, item)); !(math.Abs(got.RRest-want) < 1e-10) {
				t.Errorf("seed %d, item %d: r_rest is %v, want %v", seed, item, got.RRest, want)
			}
		}
	}
}

var twoGroups = Comparison{Roles: []Role{Reference, Focal}}

// The groups differ in ability, which matching must take out. In 4,000 tests a
// rate of 5% has a standard error of 0.35%; the continuity correction lowers it by about 1%.
func TestMantelHaenszelKeepsItsLevel(t *testing.T) {
	uneven := func(person int) float64 { return float64(1+person%3*2) * (1.5 - float64(person%2)) / 3 }
	for name, d := range map[string]design{
		"binary":         {top: 1},
		"partial credit": {top: 3},
		"weighted":       {top: 1, weigh: uneven},
		"skips":          {top: 1, skips: [2]float64{0.05, 0.05}},
		"uneven skips":   {top: 1, skips: [2]float64{0.02, 0.1}},
		"skipped credit": {top: 3, skips: [2]float64{0.02, 0.1}},
	} {
		d.persons = 1000
		d.items = 20
		d.lag = 0.5
		random := rand.New(rand.NewPCG(2, 3))
		rejected := 0.0
		missed := 0.0
		classC := 0
		tests := 0.0
		for range 200 {
			all, err := MantelHaenszel(work.New(t.Context()), d.simulate(t, random), twoGroups)
			if err != nil {
				t.Fatal(err)
			}
			for _, one := range all {
				tests++
				if one.P < 0.05 {
					rejected++
				}
				if math.Abs(one.Delta) > 1.96*one.SEDelta {
					missed++
				}
				if one.Class == "C" {
					classC++
				}
			}
		}
		summary := fmt.Sprintf("%s: %.3f rejected, %.3f of intervals miss 0, %d in class C", name, rejected/tests,
			missed/tests, classC)
		t.Log(summary)
		if rejected/tests < 0.03 || rejected/tests > 0.06 || math.Abs(missed/tests-0.05) > 0.015 || classC > 0 {
			t.Error(summary)
		}
	}
}

// Skipping 5% of the answers should raise a standard error by about 1/√0.95, or 3%.
func TestMantelHaenszelMatchesThoseWhoSkipped(t *testing.T) {
	test := func(skip float64) []*DIF {
		d := design{persons: 4000, items: 40, top: 1, lag: 0.5, bias: 1, skips: [2]float64{skip, skip}}
		purifying := Comparison{Roles: twoGroups.Roles, Purify: true}
		all, err := MantelHaenszel(work.New(t.Context()), d.simulate(t, rand.New(rand.NewPCG(4, 5))), purifying)
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	complete := test(0)
	skipped := test(0.05)
	for item, got := range skipped {
		if got.SEDelta > 1.15*complete[item].SEDelta || got.Flags != response.Incomplete {
			t.Errorf("item %d: %+v, but with every answer %+v", item, got, complete[item])
		}
	}
	if biased := skipped[0]; !biased.Excluded || math.Abs(biased.Delta+deltaUnit) > 3*biased.SEDelta {
		t.Errorf("an item that is one logit harder: %+v", biased)
	}
}

func TestMantelHaenszelFindsABiasedItem(t *testing.T) {
	for top := 1; top <= 3; top++ {
		data := design{persons: 4000, items: 20, top: top, lag: 0.5, bias: 1}.simulate(t, rand.New(rand.NewPCG(4, 5)))
		all, err := MantelHaenszel(work.New(t.Context()), data, twoGroups)
		if err != nil || all[0].Class != "C" || all[0].OddsRatio < 2 || all[0].Delta > -1.5 {
			t.Fatalf("scores to %d: %+v, %v", top, all[0], err)
		}
		if slices.ContainsFunc(all[1:], func(d *DIF) bool { return d.Class != "A" }) {
			t.Errorf("scores to %d: a fair item is not in class A: %+v", top, all)
		}
	}
}

// In 2,000 tests a rate of 5% has a standard error of 0.5%, so the bounds are four of those.
func TestLogisticKeepsItsLevel(t *testing.T) {
	uneven := func(person int) float64 { return float64(1+person%3*2) * (1.5 - float64(person%2)) / 3 }
	first := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
	second := []int{3, 4, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19}
	// These scores follow adjacent and not cumulative logits. Where the groups differ in ability, the
	// group terms take up some of that misfit, and the rate rises. The docs say so: it stays under twice the level.
	const misspecified = "partial credit, unequal groups"
	for name, d := range map[string]design{
		"binary":         {top: 1, lag: 0.5},
		"partial credit": {top: 3},
		misspecified:     {top: 3, lag: 0.5},
		"weighted":       {top: 1, lag: 0.5, weigh: uneven},
		"booklets":       {top: 1, lag: 0.5, booklets: [][]int{first, second, first}},
	} {
		d.persons = 1000
		d.items = 20
		random := rand.New(rand.NewPCG(8, 9))
		var rejected, tests float64
		for range 100 {
			all, err := Logistic(work.New(t.Context()), d.simulate(t, random), twoGroups)
			if err != nil {
				t.Fatal(err)
			}
			for _, one := range all {
				tests++
				if one.P < 0.05 {
					rejected++
				}
			}
		}
		t.Logf("%s: %.3f rejected", name, rejected/tests)
		if rate := rejected / tests; rate < 0.03 || rate > 0.07 && name != misspecified || rate > 0.1 {
			t.Errorf("%s: the level is not kept", name)
		}
	}
}

func TestLogisticTellsTheKindOfDIF(t *testing.T) {
	for top := 1; top <= 3; top++ {
		random := rand.New(rand.NewPCG(10, 11))
		test := func(d design) *LogisticDIF {
			d.persons = 4000
			d.items = 20
			d.top = top
			all, err := Logistic(work.New(t.Context()), d.simulate(t, random), twoGroups)
			if err != nil {
				t.Fatal(err)
			}
			return all[0]
		}
		if got := test(design{bias: 1}); got.PUniform > 1e-6 || got.PNonuniform < 1e-3 || got.OddsRatio < 2 {
			t.Errorf("scores to %d, a harder item: %+v", top, got)
		}
		if got := test(design{flatter: 0.7}); got.PNonuniform > 1e-6 {
			t.Errorf("scores to %d, a flatter item: %+v", top, got)
		}
	}
}

// Five biased items of 20 pull the focal group's totals down, so that the fair ones seem to favour it.
// Of 300 tests at the 5% level, more than 10% are rejected with a chance of 1 in 3,000.
func TestPurificationClearsTheFairItems(t *testing.T) {
	d := design{persons: 2000, items: 20, top: 1, lag: 0.5, bias: 1, biased: 4}
	rejected := map[string]float64{}
	const seeds = 20
	for seed := range uint64(seeds) {
		data := d.simulate(t, rand.New(rand.NewPCG(seed, 12)))
		for _, purify := range []bool{false, true} {
			c := Comparison{Roles: twoGroups.Roles, Purify: purify}
			tables, err := MantelHaenszel(work.New(t.Context()), data, c)
			regressions, other := Logistic(work.New(t.Context()), data, c)
			if err := errors.Join(err, other); err != nil {
				t.Fatal(err)
			}
			for item := range d.items {
				for method, f := range map[string]Finding{"MH": tables[item].Finding, "LR": regressions[item].Finding} {
					if item <= d.biased && f.Excluded != purify {
						t.Errorf("seed %d, %s, purify %v: %+v", seed, method, purify, f)
					}
					if item > d.biased && f.P < 0.05 {
						rejected[fmt.Sprint(method, " ", purify)] += 1.0 / (seeds * 15)
					}
				}
			}
		}
	}
	t.Log(rejected)
	if max(rejected["MH true"], rejected["LR true"]) > 0.1 || min(rejected["MH false"], rejected["LR false"]) < 0.2 {
		t.Error("purification does not bring the rate back to its level")
	}
}

func TestCancellation(t *testing.T) {
	data := design{persons: 50, items: 3, top: 1}.simulate(t, rand.New(rand.NewPCG(6, 7)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, analysing := Analyse(work.New(ctx), data)
	_, comparing := MantelHaenszel(work.New(ctx), data, twoGroups)
	if !errors.Is(analysing, context.Canceled) || !errors.Is(comparing, context.Canceled) {
		t.Errorf("got %v and %v", analysing, comparing)
	}
}
