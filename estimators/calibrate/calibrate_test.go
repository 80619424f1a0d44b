package calibrate

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func newJob() *work.Job { return work.New(context.Background()) }

// fieldTest is a bank, new items, and answers to both.
type fieldTest struct {
	*scenario.Exam
	truth []cdm.Item
	data  *response.Data
}

func usual(kind cdm.Kind, attributes, persons int) scenario.Design {
	return scenario.Design{
		Attributes: attributes, BankSize: 30 * attributes, TestLength: 4 * attributes, Persons: persons,
		Bank: scenario.Items{Kind: kind, Errors: scenario.Strong, Largest: 3},
	}
}

func give(t testing.TB, design scenario.Design, items, takers int) (f fieldTest) {
	t.Helper()
	var err error
	f.Exam, err = design.Give(1)
	if err == nil {
		f.truth = f.Write(design.Bank, items)
		f.data, err = f.Seed(f.truth, takers)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f fieldTest) run(t testing.TB, options Options) []cdm.Item {
	t.Helper()
	result, err := Run(newJob(), f.Bank, f.data, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.New
}

func (f fieldTest) right(got []cdm.Item, i int) bool {
	return slices.Equal(slices.Sorted(slices.Values(got[i].Attributes)),
		slices.Sorted(slices.Values(f.truth[i].Attributes)))
}

func TestMuchDataRevealsTheTruth(t *testing.T) {
	for _, kind := range []cdm.Kind{cdm.DINA, cdm.DINO, cdm.ACDM} {
		f := give(t, usual(kind, 3, 8000), 6, 8000)
		for _, method := range Methods {
			got := f.run(t, Options{Method: method})
			for i, it := range got {
				if !f.right(got, i) || it.Kind != kind || !(it.QProb > 0.99) {
					t.Fatalf("%s by %s: %s %q with q_prob %v; want %q", kind, method, it.Kind, it.Attributes,
						it.QProb, f.truth[i].Attributes)
				}
				for pattern, p := range it.Patterns {
					// JEA takes guesses for profiles, so its estimates are biased.
					if want := f.truth[i].Chance(pattern); method != JEA &&
						!(math.Abs(float64(p.P)-want) < 4*float64(p.SE)) {
						t.Errorf("%s by %s: item %s has p = %v ± %v; want %v", kind, method, it.ID, p.P, p.SE, want)
					}
				}
			}
		}
	}
}

func TestStandardErrorsCoverTheTruth(t *testing.T) {
	design := usual(cdm.GDINA, 3, 2000)
	design.TestLength = 5 // so that doubt about the profiles matters
	f := give(t, design, 300, 2000)
	known, err := cdm.NewModel(f.truth, f.Bank.Population)
	if err != nil {
		t.Fatal(err)
	}
	var covered, all float64
	for i, it := range f.run(t, Options{Known: known.QMatrix()}) {
		for pattern, p := range it.Patterns {
			all++
			if math.Abs(float64(p.P)-f.truth[i].Chance(pattern)) < 1.96*float64(p.SE) {
				covered++
			}
		}
	}
	if share := covered / all; share < 0.93 || share > 0.97 {
		t.Errorf("95%% intervals cover %.3f of %v probabilities", share, all)
	}
}

// With independent attributes, a block for each half of a bank is the same population as one block.
func TestBlocksAreSearchedOneByOne(t *testing.T) {
	design := usual(cdm.DINA, 4, 2000)
	design.Bank.Largest = 1
	f := give(t, design, 12, 2000)
	whole := f.run(t, Options{Method: Bayes})
	population := f.Bank.Population
	population.Blocks = nil
	for half := range slices.Chunk(f.Attributes, 2) {
		uniform := cdm.Block{Attributes: half, Proportions: slices.Repeat([]float64{0.25}, 4)}
		population.Blocks = append(population.Blocks, uniform)
	}
	var err error
	f.Bank, err = cdm.NewModel(f.Bank.Items, population)
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{SCAD, Bayes, SIE} {
		got := f.run(t, Options{Method: method})
		for i, it := range got {
			if !f.right(got, i) || math.Abs(float64(it.Guess-whole[i].Guess)) > 1e-9 {
				t.Errorf("%s: %q with guess %v; want %q with %v", method, it.Attributes, it.Guess,
					f.truth[i].Attributes, whole[i].Guess)
			}
		}
	}
}

func TestManyAttributes(t *testing.T) {
	// Sixteen attributes leave room for candidates of four. One item on each leaves no doubt about the profiles.
	design := scenario.Design{
		Attributes: 16,
		BankSize:   1,
		TestLength: 1,
		Persons:    300,
		Bank:       scenario.Items{Kind: cdm.DINA, Largest: 1},
	}
	f := give(t, design, 0, 0)
	var old []cdm.Item
	for _, name := range f.Attributes {
		it := cdm.NewItem(response.TextID(name), cdm.DINA, "", []string{name})
		it.Guess = 0
		it.Slip = 0
		it.Derive()
		old = append(old, it)
	}
	f.truth = f.Write(scenario.Items{Kind: cdm.DINA, Errors: [2]float64{0.01, 0.02}, Largest: 4}, 4)
	var err error
	f.Bank, err = cdm.NewModel(old, f.Bank.Population)
	if err == nil {
		f.data, err = f.Seed(slices.Concat(old, f.truth), design.Persons)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{Bayes, SIE} {
		got := f.run(t, Options{Method: method})[1:] // after the exam's own item
		for i := range f.truth {
			if !f.right(got, i) {
				t.Errorf("%s: %q; want %q", method, got[i].Attributes, f.truth[i].Attributes)
			}
		}
	}
}

func TestHundredsOfAttributes(t *testing.T) {
	design := usual(cdm.DINA, 100, 400)
	design.BankSize = 400
	design.TestLength = 300
	design.Bank.Largest = 2
	exam, err := design.GiveAtRandom(1)
	if err != nil {
		t.Fatal(err)
	}
	f := fieldTest{Exam: exam, truth: exam.Write(design.Bank, 10)}
	f.data, err = f.Seed(f.truth, design.Persons)
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{Bayes, SIE} {
		got := f.run(t, Options{Method: method, SkipQProb: true})
		right := 0
		for i := range got {
			if f.right(got, i) {
				right++
			}
		}
		// A guess would be right once in 5,050 times.
		if right < 7 {
			t.Errorf("%s: %d of 10 Q-vectors are right", method, right)
		}
	}
}

// Every item, old and new, also gains a little from the attributes that it does not list, as real items do.
func TestARoughBankGetsAnAllowance(t *testing.T) {
	design := usual(cdm.ACDM, 4, 6000)
	design.BankSize = 32
	design.TestLength = 32
	design.Bank.Largest = 2
	design.Bank.Errors = [2]float64{0.15, 0.25}
	for _, leak := range []float64{0, 0.08} {
		design.Leak = leak
		f := give(t, design, 12, design.Persons)
		c, _ := f.prepared(t, Options{Method: Bayes})
		if (c.allowance != allowance{}) != (leak > 0) {
			t.Errorf("a leak of %v gets the allowance %+v", leak, c.allowance)
		}
		with := f.run(t, Options{Method: Bayes})
		without := f.run(t, Options{Method: Bayes, FixedPrior: true})
		var rightWith, rightWithout int
		for i := range f.truth {
			if f.right(with, i) {
				rightWith++
			}
			if f.right(without, i) {
				rightWithout++
			}
		}
		if rightWith < 10 || leak > 0 && rightWithout > 6 {
			t.Errorf("with a leak of %v, %d of 12 are right, and %d with no allowance", leak, rightWith, rightWithout)
		}
	}
}

func TestNewAttributesAreEstimatedFromTheirItems(t *testing.T) {
	f := give(t, usual(cdm.DINA, 3, 4000), 1, 30)
	// The persons' profiles gain a fourth attribute, which three in ten have.
	f.Attributes = append(f.Attributes, "new")
	for person, mastered := range f.Mastered {
		mastered["new"] = person%10 < 3
	}
	f.truth = nil
	for i, attributes := range [][]string{{"new"}, {"new"}, {"new"}, {"A1", "new"}, {"A2", "new"}, {"A3"}} {
		it := cdm.NewItem(response.IntegerID(int64(i)), cdm.DINA, "", attributes)
		it.Guess = 0.1 + 0.03*model.Number(i)
		it.Slip = 0.2 - 0.02*model.Number(i)
		it.Derive()
		f.truth = append(f.truth, it)
	}
	known, err := cdm.NewModel(f.truth, cdm.Population{})
	if err != nil {
		t.Fatal(err)
	}
	f.data, err = f.Seed(f.truth, 4000)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Run(newJob(), f.Bank, f.data, Options{Known: known.QMatrix()})
	if err != nil {
		t.Fatal(err)
	}
	// The least informed figure is a slip among 600 masters, with an error of 0.015 if they were known.
	const margin = 0.06
	for i, it := range result.New {
		if max(math.Abs(float64(it.Guess-f.truth[i].Guess)), math.Abs(float64(it.Slip-f.truth[i].Slip))) > margin {
			t.Errorf("item %d has %v and %v; want %v and %v", i, it.Guess, it.Slip, f.truth[i].Guess, f.truth[i].Slip)
		}
	}
	added := result.Population.Attributes[3]
	if added.Name != "new" || math.Abs(float64(added.Prevalence)-0.3) > margin/2 ||
		added.Flags.Has(response.NotIdentified) {
		t.Errorf("got the attribute %+v", added)
	}
}

func TestMemoryLimit(t *testing.T) {
	design := usual(cdm.DINA, 8, 2000)
	design.BankSize = 8
	design.TestLength = 1
	f := give(t, design, 1, 2000)
	job := newJob()
	job.Threads = 1
	job.MaxMemory = 3 << 20
	if _, err := Run(job, f.Bank, f.data, Options{}); err == nil || !strings.HasPrefix(err.Error(),
		"the persons' posteriors would take 3.8") {
		t.Errorf("got %v; want a refusal of 2,000 × 247 moments and the responses", err)
	}
}

func TestCancellation(t *testing.T) {
	f := give(t, usual(cdm.GDINA, 5, 500), 2000, 200)
	for _, method := range Methods {
		ctx, cancel := context.WithCancel(context.Background())
		job := work.New(ctx)
		go func() {
			for ctx.Err() == nil && job.Progress().Stage != "calibrating" {
				runtime.Gosched()
			}
			cancel()
		}()
		if _, err := Run(job, f.Bank, f.data, Options{Method: method}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", method, err)
		}
		cancel()
	}
}

func BenchmarkCalibrate(b *testing.B) {
	f := give(b, usual(cdm.GDINA, 5, 6000), 240, 500)
	for _, method := range Methods {
		b.Run(string(method), func(b *testing.B) {
			for b.Loop() {
				f.run(b, Options{Method: method})
			}
		})
	}
}
