package kt_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/kt/internal/trial"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func newJob() *work.Job { return work.New(context.Background()) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var usual = trial.Design{Skills: 6, ItemsPerSkill: 20, Curve: trial.Logarithmic}

// The bounds in the next three tests lie outside the study's range over 20 seeds.

func TestIntervalsHoldTheTruth(t *testing.T) {
	w := trial.NewWorld(usual, 0)
	m := must(w.Fit(newJob(), 300, 60))
	r := must(w.Recover(newJob(), m, 60))
	if !*m.Converged || r.BCovered < 0.75 || r.BError > 0.38 || r.GainError > 0.1 {
		t.Errorf("the items and skills: %+v", r)
	}
	if math.Abs(r.ThetaCovered-0.95) > 0.05 || r.PError > 0.12 || math.Abs(r.MasteredClaimed-r.MasteredTrue) > 0.03 {
		t.Errorf("the learners: %+v", r)
	}
}

func TestForgettingIsLearntWhereThereIsSome(t *testing.T) {
	for _, rate := range []float64{0, 0.3} {
		design := usual
		design.Timed = true
		design.Forgetting = rate
		w := trial.NewWorld(design, 0)
		r := must(w.Recover(newJob(), must(w.Fit(newJob(), 300, 60)), 10))
		if want := rate * math.Log1p(30); math.Abs(r.Forgetting-want) > 0.35 {
			t.Errorf("30 days cost %.2f, want %.2f", r.Forgetting, want)
		}
	}
}

func TestGuidedPracticeReachesMasterySooner(t *testing.T) {
	w := trial.NewWorld(trial.Design{Skills: 6, ItemsPerSkill: 60, Curve: trial.Sudden, Chained: true}, 0)
	m := must(w.Fit(newJob(), 150, 120))
	guided := must(w.TriesToMastery(newJob(), m, trial.Guided, 15))
	for _, policy := range []trial.Policy{trial.Random, trial.ByDifficulty} {
		if other := must(w.TriesToMastery(newJob(), m, policy, 15)); guided > 0.75*other {
			t.Errorf("guided practice takes %.0f items, and %s %.0f", guided, policy, other)
		}
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	w := trial.NewWorld(usual, 1)
	data := must(w.Log(newJob(), w.Practise(150, 50)))
	var texts [][]byte
	for _, threads := range []int{1, 3} {
		job := newJob()
		job.Threads = threads
		texts = append(texts, must(must(kt.Fit(job, data, w.Q, kt.Options{})).MarshalJSON()))
	}
	if !bytes.Equal(texts[0], texts[1]) {
		t.Error("the models differ")
	}
	if again := must(must(kt.Parse(texts[0])).MarshalJSON()); !bytes.Equal(again, texts[0]) {
		t.Error("the JSON does not read back as it was written")
	}
}

// With three answers to an item, each is a large part of its own item's estimate. Unless it is left
// out, the fit's own log-loss is far below that on new learners, and the dynamics are tuned to that.
func TestAThinBankPredictsNewLearnersAsWellAsItClaims(t *testing.T) {
	w := trial.NewWorld(trial.Design{Skills: 6, ItemsPerSkill: 1000, Curve: trial.Logarithmic}, 2)
	m := must(w.Fit(newJob(), 300, 60))
	fresh := must(w.Log(newJob(), w.Practise(600, 60)))
	loglik := must(must(model.Match(newJob(), m, fresh)).Posterior.LogLikelihood(newJob()))
	claimed := -float64(m.LogLik) / float64(*m.NResponses)
	// The difference of the two means has a standard error of about 0.008.
	if found := -loglik / float64(fresh.Cells); math.Abs(found-claimed) > 0.03 {
		t.Errorf("the log-loss is %.3f in the fit and %.3f on new learners", claimed, found)
	}
}

func TestAMiskeyedItemIsFlaggedAndNeverPractised(t *testing.T) {
	const miskeyed = 7
	w := trial.NewWorld(trial.Design{Skills: 2, ItemsPerSkill: 20, Curve: trial.Logarithmic}, 3)
	learners := w.Practise(400, 40)
	for _, l := range learners {
		for i, cell := range l.Answers {
			if cell.Item() == miskeyed {
				l.Answers[i] = response.NewCell(miskeyed, 1-cell.Score())
			}
		}
	}
	data := must(w.Log(newJob(), learners))
	m := must(kt.Fit(newJob(), data, w.Q, kt.Options{}))
	for j, item := range m.Items {
		if item.Flags.Has(response.NegativeSlope) != (j == miskeyed) {
			t.Errorf("item %d has a = %.2f and the flags %v", j, item.A, item.Flags)
		}
	}
	selection := assess.Selection{Goal: assess.Practice, Top: 40}
	choices := must(assess.Next(newJob(), must(model.Match(newJob(), m, data)), selection))
	if len(choices) == 0 || slices.ContainsFunc(choices, func(c assess.Choice) bool { return c.Item == miskeyed }) {
		t.Errorf("of %d choices, some are the miskeyed item", len(choices))
	}
}

func TestCoinFlipsHaveNoSignal(t *testing.T) {
	w := trial.NewWorld(usual, 4)
	learners := w.Practise(200, 40)
	sound := must(kt.Fit(newJob(), must(w.Log(newJob(), learners)), w.Q, kt.Options{}))
	random := rand.New(rand.NewPCG(4, 4))
	for _, l := range learners {
		for i, cell := range l.Answers {
			l.Answers[i] = response.NewCell(cell.Item(), random.IntN(2))
		}
	}
	flips := must(kt.Fit(newJob(), must(w.Log(newJob(), learners)), w.Q, kt.Options{}))
	if sound.Skills[0].Flags.Has(response.NoSignal) || !flips.Skills[0].Flags.Has(response.NoSignal) {
		t.Errorf("learners have the flags %v, and coins %v", sound.Skills[0].Flags, flips.Skills[0].Flags)
	}
}

// If the simulated learners change as the filter supposes, then among its predictions of any size
// the share of right answers is that size, but for sampling error and the filter's approximations.
func TestTheModelsOwnLearnersArePredictedWithoutBias(t *testing.T) {
	m := must(trial.NewWorld(usual, 5).Fit(newJob(), 100, 60))
	m.Dynamics.GeneralDrift = 0.1
	m.Dynamics.FastFormSD = 0.6
	m.Dynamics.SkillFormSD = 0.8
	m = must(kt.Parse(must(m.MarshalJSON())))
	simulator := must(assess.NewSimulator(m, 50, 1))
	data := &response.Data{Items: m.Catalog().IDs}
	for person := range 2000 {
		one := simulator.Person(person)
		answers := make([]response.Cell, len(one.Items))
		for i, item := range one.Items {
			answers[i] = response.NewCell(item, one.Scores[i])
		}
		data.Persons = append(data.Persons, response.IntegerID(int64(person)))
		data.Answers = append(data.Answers, answers)
	}
	if err := data.Count(newJob()); err != nil {
		t.Fatal(err)
	}
	var residuals, counts [5]float64
	for person, chances := range must(m.Trace(newJob(), must(model.Match(newJob(), m, data)))) {
		for i, chance := range chances {
			residuals[int(5*chance)] += float64(data.Answers[person][i].Score()) - chance
			counts[int(5*chance)]++
		}
	}
	for bin, n := range counts {
		if bias := residuals[bin] / n; math.Abs(bias) > 0.01+2/math.Sqrt(n) {
			t.Errorf("the %.0f predictions from %.1f are off by %.3f", n, float64(bin)/5, bias)
		}
	}
}

func TestAFitCanBeCancelledOrCutShort(t *testing.T) {
	w := trial.NewWorld(usual, 6)
	data := must(w.Log(newJob(), w.Practise(20, 20)))
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := kt.Fit(work.New(ctx), data, w.Q, kt.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gives %v", err)
	}
	m := must(kt.Fit(newJob(), data, w.Q, kt.Options{Control: model.Control{MaxIterations: 3}}))
	if *m.Converged || *m.Iterations != 3 || !m.Items[0].Flags.Has(response.NotConverged) {
		t.Errorf("after %d passes, converged is %v", *m.Iterations, *m.Converged)
	}
}

// FuzzParse checks that any model which is accepted gives chances.
func FuzzParse(f *testing.F) {
	const head = `{"format": 2, "family": "kt", "dynamics": {"general_sd": 1, "skill_sd": 0.5}, `
	f.Add([]byte(head +
		`"skills": [{"attribute": "s", "gain": 0.3}], "items": [{"item": 1, "attributes": ["s"], "b": 0}]}`))
	f.Add([]byte(head + `"skills": [{}], "items": [{"item": "q", "b": -1000, "a": 1000}]}`))
	f.Add([]byte(head + `"skills": [], "items": [{"item": 1}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := kt.Parse(text)
		if err != nil {
			return
		}
		data := &response.Data{Persons: []response.ID{response.IntegerID(1)}, Items: m.Catalog().IDs[:1]}
		data.Answers = [][]response.Cell{{response.NewCell(0, 1), response.NewCell(0, 0), response.NewCell(0, 1)}}
		if err := data.Count(newJob()); err != nil {
			t.Fatal(err)
		}
		for _, chance := range must(m.Trace(newJob(), must(model.Match(newJob(), m, data))))[0] {
			if !(0 < chance && chance < 1) {
				t.Fatalf("a chance of %v", chance)
			}
		}
	})
}
