package kt_test

import (
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/kt/internal/trial"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// largeBank is the size of the ASSISTments 2009 bank, which has 17,708 items in 123 skills.
var largeBank = trial.Design{Skills: 123, ItemsPerSkill: 144, Curve: trial.Logarithmic}

func BenchmarkFit(b *testing.B) {
	w := trial.NewWorld(trial.Design{Skills: 30, ItemsPerSkill: 100, Curve: trial.Logarithmic}, 1)
	data := must(w.Log(newJob(), w.Practise(10_000, 100)))
	for b.Loop() {
		must(kt.Fit(newJob(), data, w.Q, kt.Options{}))
	}
}

// BenchmarkOneLearner scores a learner with 100 answers and chooses their next item, under a model of each family.
func BenchmarkOneLearner(b *testing.B) {
	w := trial.NewWorld(largeBank, 1)
	log := must(w.Log(newJob(), w.Practise(2500, 100)))
	random := rand.New(rand.NewPCG(1, 1))
	data := &response.Data{Persons: log.Persons[:1], Answers: make([][]response.Cell, 1)}
	for i, item := range random.Perm(10 * largeBank.ItemsPerSkill)[:100] {
		data.Items = append(data.Items, log.Items[item])
		data.Answers[0] = append(data.Answers[0], response.NewCell(i, random.IntN(2)))
	}
	if err := data.Count(newJob()); err != nil {
		b.Fatal(err)
	}
	brief := model.Control{MaxIterations: 4}
	for _, m := range []model.Model{
		must(kt.Fit(newJob(), log, w.Q, kt.Options{Control: brief})),
		must(irt.Fit(newJob(), log, irt.FitOptions{Control: brief})),
		must(cdm.Fit(newJob(), log, w.Q, cdm.FitOptions{Control: brief})),
	} {
		for _, goal := range []assess.Goal{assess.Practice, assess.Measure} {
			b.Run(string(m.Head().Family)+"/"+string(goal), func(b *testing.B) {
				for b.Loop() {
					job := newJob()
					must(assess.Next(job, must(model.Match(job, m, data)), assess.Selection{Goal: goal, Top: 1}))
				}
			})
		}
	}
}
