package kt_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/response"
)

// forgettingOver30Days simulates learners who take one skill in a sitting, in order, and go through the course some
// rounds. Half of a skill's items also need the skill before, and the weaker of the two decides the answer.
// It returns the mean loss in log-odds that the fitted model expects from a break of 30 days.
func forgettingOver30Days(seed uint64, rounds int, rate float64) (loss float64) {
	const learners, skills, itemsPerSkill, sitting, gain, secondsPerDay = 200, 6, 10, 6, 0.6, 86400
	random := rand.New(rand.NewPCG(seed, 3))
	q := &cdm.QMatrix{}
	for k := range skills {
		q.Attributes = append(q.Attributes, fmt.Sprint("skill", k))
		for j := range itemsPerSkill {
			needs := []int{k}
			if k > 0 && j%2 == 0 {
				needs = []int{k - 1, k}
			}
			q.Items = append(q.Items, response.IntegerID(int64(len(q.Items))))
			q.Needs = append(q.Needs, needs)
		}
	}
	data := &response.Data{Items: q.Items}
	for person := range learners {
		level := random.NormFloat64() - 1
		var tries, lastDay [skills]float64
		var answers []response.Cell
		var times []float64
		day := 0.0
		for step := range rounds * skills * sitting {
			day += 60.0 / secondsPerDay
			if step%sitting == 0 {
				day += math.Exp(1 + random.NormFloat64())
			}
			item := step/sitting%skills*itemsPerSkill + random.IntN(itemsPerSkill)
			weakest := math.Inf(1)
			for _, k := range q.Needs[item] {
				theta := level + gain*math.Log1p(tries[k])
				if tries[k] > 0 {
					theta -= rate * math.Log1p(day-lastDay[k])
				}
				weakest = min(weakest, theta)
				tries[k]++
				lastDay[k] = day
			}
			score := 0
			if random.Float64() < 1/(1+math.Exp(-weakest)) {
				score = 1
			}
			answers = append(answers, response.NewCell(item, score))
			times = append(times, day*secondsPerDay)
		}
		data.Persons = append(data.Persons, response.IntegerID(int64(person)))
		data.Answers = append(data.Answers, answers)
		data.Times = append(data.Times, times)
	}
	m := must(kt.Fit(newJob(), must(data, data.Count(newJob())), q, kt.Options{}))
	for _, skill := range m.Skills {
		loss += skill.Forgetting * math.Log1p(30/m.Dynamics.ForgettingDays) / skills
	}
	return loss
}

// The bounds lie outside the range over 20 seeds.
func TestItemsThatJoinAnOldSkillToANewOneDoNotPassForForgetting(t *testing.T) {
	if loss := forgettingOver30Days(0, 1, 0); math.Abs(loss) > 0.1 {
		t.Errorf("30 days cost %.2f where nothing is forgotten", loss)
	}
	const rate = 0.3
	if loss, want := forgettingOver30Days(0, 2, rate), rate*math.Log1p(30); math.Abs(loss-want) > 0.35 {
		t.Errorf("30 days cost %.2f, want %.2f", loss, want)
	}
}
