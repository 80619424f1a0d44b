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
	if f.Exam, err = design.Give(1); err == nil {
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
	return slices.Equal(slices.Sorted(slices.Values(got[i].Attributes)), slices.Sorted(slices.Values(f.truth[i].Attributes)))
}

func TestMuchDataRevealsTheTruth(t *testing.T) {
	for _, kind := range []cdm.Kind{cdm.DINA, cdm.DINO, cdm.ACDM} {
		f := give(t, usual(kind, 3, 8000), 6, 8000)
		for _, method := range Methods {
			got := f.run(t, Options{Method: method})
			for i, it := range got {
				if !f.right(got, i) || it.Kind != kind || !(it.QProb > 0.99) {
					t.Fatalf("%s by %s: %s %q with q_prob %v; want %q", kind, method, it.Kind, it.Attributes, it.QProb, f.truth[i].Attributes)
				}
				for pattern, p := range it.Patterns {
					// JEA takes guesses for profiles, so its estimates are biased.
					if want := f.truth[i].Chance(pattern); method != JEA && !(math.Abs(float64(p.P)-want) < 4*float64(p.SE)) {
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
			if all++; math.Abs(float64(p.P)-f.truth[i].Chance(pattern)) < 1.96*float64(p.SE) {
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
		population.Blocks = append(population.Blocks, cdm.Block{Attributes: half, Proportions: []float64{0.25, 0.25, 0.25, 0.25}})
	}
	var err error
	if f.Bank, err = cdm.NewModel(f.Bank.Items, population); err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{SCAD, Bayes, SIE} {
		got := f.run(t, Options{Method: method})
		for i, it := range got {
			if !f.right(got, i) || math.Abs(float64(it.Guess-whole[i].Guess)) > 1e-9 {
				t.Errorf("%s: %q with guess %v; want %q with %v", method, it.Attributes, it.Guess, f.truth[i].Attributes, whole[i].Guess)
			}
		}
	}
}

func TestManyAttributes(t *testing.T) {
	// Sixteen attributes leave room for candidates of four. One item on each leaves no doubt about the profiles.
	design := scenario.Design{Attributes: 16, BankSize: 1, TestLength: 1, Persons: 300, Bank: scenario.Items{Kind: cdm.DINA, Largest: 1}}
	f := give(t, design, 0, 0)
	var old []cdm.Item
	for _, name := range f.Attributes {
		it := cdm.NewItem(response.TextID(name), cdm.DINA, "", []string{name})
		it.Guess, it.Slip = 0, 0
		it.Derive()
		old = append(old, it)
	}
	f.truth = f.Write(scenario.Items{Kind: cdm.DINA, Errors: [2]float64{0.01, 0.02}, Largest: 4}, 4)
	var err error
	if f.Bank, err = cdm.NewModel(old, f.Bank.Population); err == nil {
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

func TestMemoryLimit(t *testing.T) {
	design := usual(cdm.DINA, 8, 2000)
	design.BankSize, design.TestLength = 8, 1
	f, job := give(t, design, 1, 2000), newJob()
	job.Threads, job.MaxMemory = 1, 3<<20
	if _, err := Run(job, f.Bank, f.data, Options{}); err == nil || !strings.HasPrefix(err.Error(), "the persons' posteriors would take 3.8") {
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
