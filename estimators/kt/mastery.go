package kt

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Overall stands for all skills together, in place of a skill's index.
const Overall = -1

// Mastery is where a learner stands on a skill, or overall, which is the mean over the model's skills.
type Mastery struct {
	// Skill indexes the model's Skills, or is Overall.
	Skill int
	// Step is the number of the person's answers so far.
	Step int
	// Theta is in logits: the log-odds on a typical item are Theta less the skill's difficulty. It leaves
	// out what passes within a few answers. An average learner who has not practised has 0.
	Theta, SE float64
	// P is the chance on a typical item.
	P float64
	// N is the number of answers that needed the skill.
	N     int
	Flags response.Flags
}

// standing is a learner's theta on a skill, as a mean and loadings on independent parts.
type standing struct {
	mean              float64
	onGeneral, onForm float64
	// ownVariance is that of the parts that belong to the skill alone.
	ownVariance float64
	easiness    float64
	tries       int
}

func (l *learner) standing(skill int) standing {
	if skill == Overall {
		return l.overallStanding()
	}
	var s skillState
	l.recall(skill, &s)
	e := &l.bank.skills[skill]
	a := e[slope]
	onGeneral := a * (1 + s.level.slope)
	return standing{
		mean: onGeneral*l.general.mean + a*(s.level.offset+l.slowForm.mean+s.form.mean) +
			e[skillForm]*s.form.mean + e[gain]*logCount(s.tries) + e[rust]*s.rust,
		onGeneral:   onGeneral,
		onForm:      a,
		ownVariance: a * a * (s.level.noise + s.form.variance),
		easiness:    -l.typical[skill],
		tries:       int(s.tries),
	}
}

func (l *learner) overallStanding() standing {
	all := standing{tries: l.answers}
	share := 1 / float64(len(l.bank.skills))
	for skill := range l.bank.skills {
		s := l.standing(skill)
		all.mean += share * s.mean
		all.onGeneral += share * s.onGeneral
		all.onForm += share * s.onForm
		all.ownVariance += share * share * s.ownVariance
		all.easiness += share * s.easiness
	}
	return all
}

func (l *learner) mastery(skill int) Mastery {
	s := l.standing(skill)
	variance := s.ownVariance + s.onGeneral*s.onGeneral*l.general.variance +
		s.onForm*s.onForm*l.slowForm.variance
	// On some later item, the fast form is chance.
	chance := s.onForm * s.onForm * l.rates.fastForm
	p, _ := chanceOf(belief{mean: s.mean + s.easiness, variance: variance + chance})
	return Mastery{
		Skill: skill,
		Theta: s.mean,
		SE:    math.Sqrt(variance),
		P:     p,
		N:     s.tries,
		Flags: response.NoEvidence.If(s.tries == 0),
	}
}

// Assessor gives learners' mastery. It is fastest person by person, and is for one goroutine.
type Assessor struct {
	// Skills lists Overall, and then the skills that have names.
	Skills []int

	model   *Model
	matched *model.Matched
	view    *view
}

// Assess prepares to say where the persons of matched, which is set against this model, stand.
func (m *Model) Assess(job *work.Job, matched *model.Matched) *Assessor {
	a := &Assessor{Skills: []int{Overall}, model: m, matched: matched, view: m.posterior(job, matched).newView()}
	for k, skill := range m.Skills {
		if skill.Name != "" {
			a.Skills = append(a.Skills, k)
		}
	}
	return a
}

// Mastery returns where a person stands on a skill after their last answer. With no answers at all, that is NaN.
func (a *Assessor) Mastery(person, skill int) Mastery {
	mastery := a.flagged(person, a.view.of(person).mastery(skill))
	mastery.Step = len(a.matched.Data.Answers[person])
	if a.matched.N[person] == 0 {
		mastery.Theta = math.NaN()
		mastery.SE = math.NaN()
		mastery.P = math.NaN()
	}
	return mastery
}

// flagged adds the person's flags, and those that bear on the whole model.
func (a *Assessor) flagged(person int, m Mastery) Mastery {
	m.Flags |= a.matched.Flags[person] | a.model.Skills[0].Flags&(response.NotConverged|response.NoSignal)
	return m
}

// History returns where a person stood after each answer to an item of the model: overall, and on the item's skills.
func (a *Assessor) History(person int) (steps []Mastery) {
	l := a.view.learner
	a.view.person = -1
	l.reset()
	var f forecast
	for i, cell := range a.matched.Data.Answers[person] {
		if !a.view.log.step(l, person, i, &f) {
			continue
		}
		l.observe(&f, float64(cell.Score()))
		for _, skill := range a.shownFor(f.item) {
			mastery := a.flagged(person, l.mastery(skill))
			mastery.Step = i + 1
			steps = append(steps, mastery)
		}
	}
	return steps
}

// HistoryLength returns the length of a person's [Assessor.History].
func (a *Assessor) HistoryLength(person int) (length int) {
	for _, cell := range a.matched.Data.Answers[person] {
		if item := a.matched.Bank[cell.Item()]; item >= 0 {
			length += len(a.shownFor(item))
		}
	}
	return length
}

func (a *Assessor) shownFor(item int) []int {
	shown := make([]int, 1, 4)
	shown[0] = Overall
	for _, skill := range a.model.bank.skillsOf(item) {
		if a.model.Skills[skill].Name != "" {
			shown = append(shown, skill)
		}
	}
	return shown
}
