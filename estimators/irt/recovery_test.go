package irt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// If estimates are unbiased and their errors right, (estimate − truth)/error is standard normal.
func TestRecoveryAndCoverage(t *testing.T) {
	type study struct {
		kind    Kind
		mcmc    *Sampling
		repeats int
	}
	short := &Sampling{Chains: 2, Draws: 500, Warmup: 150}
	studies := []study{
		{TwoPL, nil, 20}, {Rasch, nil, 30}, {OnePL, nil, 30}, {ThreePL, nil, 12}, {GRM, nil, 8}, {PCM, nil, 10}, {GPCM, nil, 8},
		{TwoPL, short, 6}, {Rasch, short, 10}, {ThreePL, short, 4},
	}
	for name, design := range map[string]design{"complete": complete, "booklets": booklets, "adaptive": adaptive} {
		for _, s := range studies {
			t.Run(fmt.Sprint(name, "/", s.kind, "/mcmc=", s.mcmc != nil), func(t *testing.T) {
				t.Parallel()
				var zs []float64
				for repeat := range s.repeats {
					random := rand.New(rand.NewPCG(4, uint64(repeat)))
					bank := randomBank(t, random, s.kind, 30)
					m := mustFit(t, simulate(t, random, bank, 1200, design), FitOptions{Models: modelsOf(s.kind), MCMC: s.mcmc})
					zs = append(zs, standardisedErrors(m, bank)...)
				}
				covered := 0.0
				for _, z := range zs {
					if math.Abs(z) < 1.96 {
						covered += 1 / float64(len(zs))
					}
				}
				// A 3PL leans on the prior for c, which is wider than the truth here and skewed.
				most, bias := 0.98, 0.25
				if s.kind == ThreePL {
					most, bias = 0.995, 0.4
				}
				if t.Logf("%d intervals cover %.3f; mean z %.2f", len(zs), covered, stat.Mean(zs, nil)); covered < 0.915 || covered > most || !(math.Abs(stat.Mean(zs, nil)) < bias) {
					t.Fail()
				}
			})
		}
	}
}

func standardisedErrors(m, truth *Model) (zs []float64) {
	add := func(estimate, truth, se model.Number) { zs = append(zs, float64((estimate-truth)/se)) }
	for i, it := range m.Items {
		want := truth.Items[i]
		if it.Kind.ownSlope() || it.Kind == OnePL && i == 0 {
			add(it.A, want.A, it.SEA)
		}
		for k := range it.Steps {
			add(it.Steps[k], want.Steps[k], it.SESteps[k])
		}
		if it.Steps == nil {
			add(it.B, want.B, it.SEB)
		}
		if it.Kind == ThreePL {
			add(it.C, want.C, it.SEC)
		}
	}
	return zs
}

func TestThinPracticeLog(t *testing.T) {
	const persons, items, answers = 800, 3000, 30
	random := rand.New(rand.NewPCG(5, 5))
	dealt := func(_ *rand.Rand, _ *Model, person int, given []response.Cell) int {
		if len(given) == answers+5 {
			return -1
		}
		return (person*answers + len(given)*131) % items
	}
	data := simulate(t, random, randomBank(t, random, TwoPL, items), persons, dealt)
	heldOut := make([][]response.Cell, persons)
	for person, all := range data.Answers {
		data.Answers[person], heldOut[person] = all[:answers], all[answers:]
	}
	job := work.New(t.Context())
	if err := data.Count(job); err != nil {
		t.Fatal(err)
	}
	m := mustFit(t, data, FitOptions{})
	for _, it := range m.Items {
		if *it.N >= 10 || *it.N > 0 && (!(it.A+it.B+it.SEA+it.SEB).Known() || !it.Flags.Has(response.Prior) || !it.Flags.Has(response.FewResponses)) {
			t.Fatalf("item %+v", it)
		}
	}
	matched, err := model.Match(job, m, data)
	if err != nil {
		t.Fatal(err)
	}
	abilities, _ := Score(job, matched, EAP)
	var ours, means float64
	for person, cells := range heldOut {
		curves := m.Curves([]float64{float64(abilities[person].Theta)})
		for _, cell := range cells {
			// The item's mean is smoothed, or it would lose by an infinite margin.
			if tally, wrong := data.Tallies[cell.Item()], float64(1-cell.Score()); tally.N > 0 {
				ours -= math.Log(math.Abs(curves.Expected(cell.Item())[0] - wrong))
				means -= math.Log(math.Abs((tally.Scores[1]+1)/(tally.Total()+2) - wrong))
			}
		}
	}
	if t.Logf("held-out log-loss %.3f, by the items' means %.3f", ours/(5*persons), means/(5*persons)); !(ours < means) {
		t.Fail()
	}
}
