package kt

import (
	"math"
	"slices"
)

// belief is a normal distribution.
type belief struct{ mean, variance float64 }

// observe conditions a belief on an answer whose log-odds have the given loading on it. Score and
// information are the first derivative, and minus the second, of the answer's log-probability in those log-odds.
func (b *belief) observe(loading, score, information float64) {
	covariance := loading * b.variance
	b.mean += covariance * score
	b.variance -= covariance * covariance * information
}

// fade keeps a share of a form, and renews the rest so that its variance among learners stays as it is.
func (b *belief) fade(kept, amongLearners float64) {
	b.mean *= kept
	b.variance = amongLearners + kept*kept*(b.variance-amongLearners)
}

// link is a linear regression on the general level g: a variable is offset + slope·g + noise.
type link struct{ offset, slope, noise float64 }

// through returns the regression on a later g, given that of the earlier g on the later.
func (l link) through(later link) link {
	return link{
		offset: l.offset + l.slope*later.offset,
		slope:  l.slope * later.slope,
		noise:  l.noise + l.slope*l.slope*later.noise,
	}
}

// before undoes [link.through].
func (l link) before(later link) link {
	slope := l.slope / later.slope
	return link{offset: l.offset - slope*later.offset, slope: slope, noise: l.noise - slope*slope*later.noise}
}

// skillState is what is believed of a learner on one skill.
type skillState struct {
	skill int32
	tries int32
	// level is held as a regression on the general level. Answers tell only their sum, so
	// the two are negatively correlated; to ignore that would overstate the variance of the sum.
	level link
	form  belief
	rust  float64
	// The learner's count of answers, and the time, after the last try.
	answers int
	time    float64
}

// pairState is what is believed of a learner on one item.
type pairState struct {
	item  int32
	tries int32
	ease  belief
}

// state is all that is believed of a learner.
type state struct {
	general, slowForm, fastForm belief
	// origin is the regression, on the present general level, of the earlier one to which the skills' levels are
	// linked. A random step changes this one link in place of every skill's.
	origin link
	// Only the skills and items that have been met are held.
	skills []skillState
	pairs  []pairState

	answers  int
	time     float64
	lastSet  int
	surprise float64 // the last score, less its prediction
}

// learner is the filter that follows one learner at a time. It is for one goroutine.
type learner struct {
	*bank
	state
	// skillSlot and pairSlot hold 1 + the position of each skill and item in the state, or 0.
	skillSlot, pairSlot []int32
	// needed is the present state of the skills of the item that was last forecast.
	needed []skillState
}

func newLearner(b *bank) *learner {
	l := &learner{bank: b, skillSlot: make([]int32, len(b.skills)), pairSlot: make([]int32, len(b.items))}
	l.reset()
	return l
}

// reset starts on a learner of whom nothing is known.
func (l *learner) reset() {
	l.restore(&state{
		general:  belief{variance: l.rates.general},
		slowForm: belief{variance: l.rates.slowForm},
		fastForm: belief{variance: l.rates.fastForm},
		origin:   link{slope: 1},
		lastSet:  -1,
	})
}

// snapshot returns a copy of the state, for [learner.restore].
func (l *learner) snapshot() *state {
	s := l.state
	s.skills = slices.Clone(s.skills)
	s.pairs = slices.Clone(s.pairs)
	return &s
}

func (l *learner) restore(s *state) {
	for i := range l.state.skills {
		l.skillSlot[l.state.skills[i].skill] = 0
	}
	for i := range l.pairs {
		l.pairSlot[l.pairs[i].item] = 0
	}
	skills := append(l.state.skills[:0], s.skills...)
	pairs := append(l.pairs[:0], s.pairs...)
	l.state = *s
	l.state.skills = skills
	l.pairs = pairs
	for i := range skills {
		l.skillSlot[skills[i].skill] = int32(i + 1)
	}
	for i := range pairs {
		l.pairSlot[pairs[i].item] = int32(i + 1)
	}
}

// wait moves on to the time of the next answer, in seconds.
func (l *learner) wait(until float64) {
	if l.answers > 0 && until > l.time {
		kept := 1 / (1 + l.rates.fadingPerSecond*(until-l.time))
		l.slowForm.fade(kept, l.rates.slowForm)
		l.fastForm.fade(kept, l.rates.fastForm)
		l.surprise *= kept
	}
	if l.answers == 0 || until > l.time {
		l.time = until
	}
}

// recall sets s to a skill's state as it is now, with its level linked to the present general level.
func (l *learner) recall(skill int, s *skillState) {
	slot := l.skillSlot[skill]
	if slot == 0 {
		*s = skillState{
			skill: int32(skill),
			level: link{noise: l.rates.skill},
			form:  belief{variance: l.rates.skillForm},
		}
		return
	}
	*s = l.state.skills[slot-1]
	s.level = s.level.through(l.origin)
	seconds := l.time - s.time
	fading := l.rates.fadingPerAnswer*float64(l.answers-s.answers) + l.rates.fadingPerSecond*seconds
	if fading > 0 {
		s.form.fade(1/(1+fading), l.rates.skillForm)
	}
	if seconds > 0 {
		s.rust += math.Log(1 + l.rates.rustPerSecond*seconds)
	}
}

// store keeps a skill's state after a try.
func (l *learner) store(s *skillState) {
	s.level = s.level.before(l.origin)
	s.answers = l.answers
	s.time = l.time
	if l.skillSlot[s.skill] == 0 {
		l.state.skills = append(l.state.skills, *s)
		l.skillSlot[s.skill] = int32(len(l.state.skills))
		return
	}
	l.state.skills[l.skillSlot[s.skill]-1] = *s
}

func (l *learner) pair(item int) pairState {
	if slot := l.pairSlot[item]; slot > 0 {
		return l.pairs[slot-1]
	}
	return pairState{item: int32(item), ease: belief{variance: l.rates.pair}}
}

func (l *learner) storePair(p pairState) {
	if l.pairSlot[p.item] == 0 {
		l.pairs = append(l.pairs, p)
		l.pairSlot[p.item] = int32(len(l.pairs))
		return
	}
	l.pairs[l.pairSlot[p.item]-1] = p
}

// drift gives the general level its random step: g′ = g + e. Then g = m + ρ·(g′ − m) + noise, with ρ = V/(V + q).
func (l *learner) drift() {
	g := &l.general
	later := g.variance + l.rates.generalStep
	rho := g.variance / later
	l.origin = l.origin.through(link{offset: (1 - rho) * g.mean, slope: rho, noise: (1 - rho) * g.variance})
	g.variance = later

	// Dividing by the origin's slope costs digits, so the skills are linked afresh before it gets small.
	const leastSlope = 0.01
	if l.origin.slope < leastSlope {
		for i := range l.state.skills {
			l.state.skills[i].level = l.state.skills[i].level.through(l.origin)
		}
		l.origin = link{slope: 1}
	}
}
