package kt

import (
	"math"
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/model"
)

// examinee is a simulated learner, who answers with no breaks. The parts of their ability are drawn, and step,
// as [Dynamics] says. A filter runs beside them for the covariates that come from their answers alone.
type examinee struct {
	*bank
	filter *learner
	random *rand.Rand

	general, slowForm, fastForm float64
	skills                      map[int]*trueSkill
	ease                        map[int]float64 // by item

	next    forecast
	chances [2]float64
}

type trueSkill struct {
	level, form float64
	// answers is the learner's count of them when the form was last brought up to date.
	answers int
}

// Examinee returns a source of learners. Their truth is the overall theta.
func (m *Model) Examinee() (model.Examinee, error) {
	return &examinee{
		bank:   &m.bank,
		filter: newLearner(&m.bank),
		skills: map[int]*trueSkill{},
		ease:   map[int]float64{},
	}, nil
}

func (e *examinee) normal(variance float64) float64 {
	return math.Sqrt(variance) * e.random.NormFloat64()
}

// faded keeps a share of a form, and renews the rest.
func (e *examinee) faded(form, kept, variance float64) float64 {
	return kept*form + e.normal((1-kept*kept)*variance)
}

func (e *examinee) Draw(random *rand.Rand) {
	e.random = random
	e.filter.reset()
	clear(e.skills)
	clear(e.ease)
	e.general = e.normal(e.rates.general)
	e.slowForm = e.normal(e.rates.slowForm)
	e.fastForm = e.normal(e.rates.fastForm)
}

// skill returns the present truth of a skill, which is drawn when it is first needed.
func (e *examinee) skill(k int) *trueSkill {
	s := e.skills[k]
	if s == nil {
		s = &trueSkill{level: e.normal(e.rates.skill), form: e.normal(e.rates.skillForm), answers: e.filter.answers}
		e.skills[k] = s
	}
	if others := e.filter.answers - s.answers; others > 0 {
		s.form = e.faded(s.form, 1/(1+e.rates.fadingPerAnswer*float64(others)), e.rates.skillForm)
		s.answers = e.filter.answers
	}
	return s
}

func (e *examinee) Chance(item int) []float64 {
	own := &e.items[item]
	set := &e.sets[own.set]
	e.filter.forecast(item, &e.next)
	z := e.next.covariates
	z[slope] = e.general + e.slowForm + e.fastForm
	for _, k := range set.skills {
		s := e.skill(k)
		z[slope] += set.share * (s.level + s.form)
	}
	if _, drawn := e.ease[item]; !drawn {
		e.ease[item] = e.normal(e.rates.pair)
	}
	all := set.effects
	copy(all[:], own.effects[:])
	right, _ := chanceOf(belief{mean: all.dot(&z) + e.ease[item], variance: -e.rates.pair})
	e.chances = [2]float64{1 - right, right}
	return e.chances[:]
}

// Learn takes in an answer, and lets the learner change.
func (e *examinee) Learn(item, score int) {
	for _, k := range e.skillsOf(item) {
		s := e.skill(k)
		s.level += e.normal(e.rates.skillStep)
		s.form = e.faded(s.form, e.rates.skillKept, e.rates.skillForm)
		s.answers++
	}
	e.filter.forecast(item, &e.next)
	e.filter.observe(&e.next, float64(score))
	e.general += e.normal(e.rates.generalStep)
	e.slowForm = e.faded(e.slowForm, e.rates.slowKept, e.rates.slowForm)
	e.fastForm = e.faded(e.fastForm, e.rates.fastKept, e.rates.fastForm)
}

func (e *examinee) Truth() any {
	sum := 0.0
	for k := range e.bank.skills {
		sum += e.theta(k)
	}
	return sum / float64(len(e.bank.skills))
}

// theta returns the truth of what [Mastery] estimates.
func (e *examinee) theta(k int) float64 {
	s := e.skill(k)
	own := &e.bank.skills[k]
	var believed skillState
	e.filter.recall(k, &believed)
	return own[slope]*(e.general+e.slowForm+s.level+s.form) +
		own[skillForm]*believed.form.mean + own[gain]*logCount(believed.tries)
}
