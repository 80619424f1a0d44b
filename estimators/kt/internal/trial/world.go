// Package trial simulates learners, in ways that are not the model's own, and holds tracing and the choice of
// practice against their truth. The tests run a corner of it, and the study the rest.
package trial

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Curve is the way in which a skill is learnt.
type Curve string

// The curves.
const (
	// Logarithmic learning adds gain·ln(1 + tries) to the log-odds.
	Logarithmic Curve = "logarithmic"
	// Steady learning adds the same at every try, at each learner's own rate.
	Steady Curve = "steady"
	// Sudden learning has a chance at each try of mastering the skill for good, as in Corbett & Anderson (1995).
	Sudden Curve = "sudden"
)

// Design is the size and the kind of a world.
type Design struct {
	Skills, ItemsPerSkill int
	Curve                 Curve
	// Chained makes each skill but every third require the one before. Until that is mastered, a try counts a quarter.
	Chained bool
	// Timed gives logs their times.
	Timed bool
	// Forgetting is the loss in log-odds for each unit of ln(1 + days since the skill was last tried).
	Forgetting float64
}

// World is some skills, and items that each need one.
type World struct {
	Design
	Q         *cdm.QMatrix
	Hierarchy []cdm.Prerequisite
	// B is by item; Difficulty and Gain are by skill.
	B, Difficulty, Gain []float64

	random *rand.Rand
}

// NewWorld draws the skills and the items.
func NewWorld(design Design, seed uint64) *World {
	w := &World{Design: design, Q: &cdm.QMatrix{}, random: rand.New(rand.NewPCG(seed, 1))}
	for k := range design.Skills {
		w.Q.Attributes = append(w.Q.Attributes, fmt.Sprint("skill", k))
		w.Gain = append(w.Gain, 0.2+0.6*w.random.Float64())
		w.Difficulty = append(w.Difficulty, 0)
		centre := 0.6 * w.random.NormFloat64()
		for range design.ItemsPerSkill {
			b := centre + 3*(w.random.Float64()-0.5)
			w.Q.Items = append(w.Q.Items, response.IntegerID(int64(len(w.B))))
			w.Q.Needs = append(w.Q.Needs, []int{k})
			w.B = append(w.B, b)
			w.Difficulty[k] += b / float64(design.ItemsPerSkill)
		}
		if w.requiresPrevious(k) {
			w.Hierarchy = append(w.Hierarchy,
				cdm.Prerequisite{Attribute: w.Q.Attributes[k], Requires: w.Q.Attributes[k-1]})
		}
	}
	return w
}

func (w *World) requiresPrevious(skill int) bool { return w.Chained && skill%3 > 0 }

// Learner is one simulated person.
type Learner struct {
	world  *World
	random *rand.Rand
	pace   float64
	// By skill.
	start, practice, lastDay []float64
	jumped                   []bool

	day float64
	// Answers and Times are the learner's log, with times in seconds.
	Answers []response.Cell
	Times   []float64
}

// NewLearner returns the same learner for the same seed, with their own random numbers.
func (w *World) NewLearner(seed uint64) *Learner {
	l := &Learner{world: w, random: rand.New(rand.NewPCG(seed, 2))}
	general := 0.8 * l.random.NormFloat64()
	l.pace = math.Exp(0.3 * l.random.NormFloat64())
	for range w.Skills {
		start := general + 0.7*l.random.NormFloat64()
		l.start = append(l.start, start)
		l.jumped = append(l.jumped, start > 0.5)
	}
	l.practice = make([]float64, w.Skills)
	l.lastDay = make([]float64, w.Skills)
	return l
}

// Theta returns the learner's level on a skill, in logits.
func (l *Learner) Theta(skill int) float64 {
	w := l.world
	switch {
	case w.Curve == Steady:
		return l.start[skill] + 0.25*w.Gain[skill]*l.pace*l.practice[skill]
	case w.Curve == Sudden && l.jumped[skill]:
		return w.Difficulty[skill] + 2.5
	case w.Curve == Sudden:
		return w.Difficulty[skill] - 0.8
	}
	return l.start[skill] + w.Gain[skill]*math.Log1p(l.practice[skill])
}

// Chance returns that on a typical item of a skill.
func (l *Learner) Chance(skill int) float64 {
	return logistic(l.Theta(skill) - l.world.Difficulty[skill])
}

// masteredFrom is the chance on a typical item from which a skill is truly mastered.
const masteredFrom = 0.85

// MasteredAll reports whether the learner has mastered every skill.
func (l *Learner) MasteredAll() bool {
	for skill := range l.start {
		if l.Chance(skill) < masteredFrom {
			return false
		}
	}
	return true
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Try has the learner answer an item. How much they learn does not depend on its difficulty.
func (l *Learner) Try(item int) {
	w := l.world
	skill := w.Q.Needs[item][0]
	logOdds := l.Theta(skill) - w.B[item]
	if w.Forgetting > 0 && l.practice[skill] > 0 {
		logOdds -= w.Forgetting * math.Log1p(l.day-l.lastDay[skill])
	}
	score := 0
	if l.random.Float64() < logistic(logOdds) {
		score = 1
	}
	l.Answers = append(l.Answers, response.NewCell(item, score))
	l.Times = append(l.Times, l.day*secondsPerDay)

	worth := 1.0
	if w.requiresPrevious(skill) && l.Chance(skill-1) < masteredFrom {
		worth = 0.25
	}
	l.practice[skill] += worth
	l.lastDay[skill] = l.day
	if l.random.Float64() < 0.2*w.Gain[skill]*l.pace*worth {
		l.jumped[skill] = true
	}
}

const secondsPerDay = 24 * 60 * 60

// Practise returns learners who have each had random items, a minute apart, in sittings some days or weeks apart.
func (w *World) Practise(learners, answers int) []*Learner {
	const sitting = 12
	all := make([]*Learner, learners)
	for i := range all {
		l := w.NewLearner(w.random.Uint64())
		for l.day = 0; len(l.Answers) < answers; l.day += 60.0 / secondsPerDay {
			if w.random.IntN(sitting) == 0 {
				l.day += math.Exp(1 + 1.2*w.random.NormFloat64())
			}
			l.Try(w.random.IntN(len(w.B)))
		}
		all[i] = l
	}
	return all
}

// Log returns the learners' answers, with their times if the world has those.
func (w *World) Log(job *work.Job, learners []*Learner) (*response.Data, error) {
	data := &response.Data{Items: w.Q.Items}
	for i, l := range learners {
		data.Persons = append(data.Persons, response.IntegerID(int64(i)))
		data.Answers = append(data.Answers, l.Answers)
		if w.Timed {
			data.Times = append(data.Times, l.Times)
		}
	}
	return data, data.Count(job)
}
