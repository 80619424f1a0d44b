package trial

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Policy is a way to choose practice.
type Policy string

// The policies.
const (
	// Guided is the goal [assess.Practice].
	Guided Policy = "goal=practice"
	// Random takes any item.
	Random Policy = "random"
	// ByDifficulty takes the unseen item whose predicted chance is nearest to the target, whatever its skill.
	ByDifficulty Policy = "difficulty only"
)

// MostTries is where a learner who has not mastered every skill is stopped.
const MostTries = 600

// TriesToMastery returns the mean number of items, one at a time, after which new
// learners have truly mastered every skill. Every policy gets the same learners.
func (w *World) TriesToMastery(job *work.Job, m *kt.Model, policy Policy, learners int) (float64, error) {
	active := make([]*Learner, learners)
	for i := range active {
		active[i] = w.NewLearner(uint64(i))
	}
	tries := 0
	for range MostTries {
		active = slices.DeleteFunc(active, (*Learner).MasteredAll)
		if len(active) == 0 {
			break
		}
		items, err := w.choose(job, m, policy, active)
		if err != nil {
			return 0, err
		}
		for i, l := range active {
			l.Try(items[i])
		}
		tries += len(active)
	}
	return float64(tries) / float64(learners), nil
}

// choose returns an item for each learner. One for whom a policy has none gets any.
func (w *World) choose(job *work.Job, m *kt.Model, policy Policy, learners []*Learner) ([]int, error) {
	items := make([]int, len(learners))
	for i := range items {
		items[i] = w.random.IntN(len(w.B))
	}
	if policy == Random {
		return items, nil
	}
	data, err := w.Log(job, learners)
	if err != nil {
		return nil, err
	}
	matched, err := model.Match(job, m, data)
	if err != nil {
		return nil, err
	}
	if policy == ByDifficulty {
		return items, nearestToTarget(job, matched, items)
	}
	choices, err := assess.Next(job, matched, assess.Selection{Goal: assess.Practice, Top: 1})
	for _, choice := range choices {
		items[choice.Person] = choice.Item
	}
	return items, err
}

func nearestToTarget(job *work.Job, matched *model.Matched, items []int) error {
	predictor, err := assess.NewPredictor(job, matched)
	if err != nil {
		return err
	}
	for person := range items {
		nearest := math.Inf(1)
		for i, item := range predictor.Items {
			if _, seen := predictor.Score(person, i); seen {
				continue
			}
			if distance := math.Abs(predictor.Expected(person, i) - assess.DefaultTarget); distance < nearest {
				nearest = distance
				items[person] = item
			}
		}
	}
	return nil
}
