package kt

import (
	"math"
	"slices"
)

// forecast is what is believed of the log-odds of one answer.
type forecast struct {
	item       int
	covariates effects
	logOdds    belief
	// chance is that of a right answer, and kappa the factor by which the variance damps the log-odds.
	chance, kappa float64
	// onGeneral is the loading of the log-odds on the general level, directly and through the skills' levels.
	onGeneral float64
}

// derivatives returns the first derivative, and minus the second, of ln P(answer) in the mean of the log-odds.
func (f *forecast) derivatives(answer float64) (score, information float64) {
	return f.kappa * (answer - f.chance), f.kappa * f.kappa * f.chance * (1 - f.chance)
}

// logChance returns ln P(answer).
func logChance(chance float64, answer int) float64 {
	if answer == 0 {
		return math.Log(1 - chance)
	}
	return math.Log(chance)
}

// forecast sets f to the belief about the next answer, if that is to the given item.
func (l *learner) forecast(item int, f *forecast) {
	own := &l.items[item]
	set := &l.sets[own.set]
	l.needed = slices.Grow(l.needed[:0], len(set.skills))[:len(set.skills)]

	// The means over the item's skills.
	var level link
	var form belief
	var logTries, meanRust float64
	leastRust := math.Inf(1)
	for i, skill := range set.skills {
		s := &l.needed[i]
		l.recall(skill, s)
		level.offset += set.share * s.level.offset
		level.slope += set.share * s.level.slope
		level.noise += set.share * set.share * s.level.noise
		form.mean += set.share * s.form.mean
		form.variance += set.share * set.share * s.form.variance
		logTries += set.share * logCount(s.tries)
		meanRust += set.share * s.rust
		if s.rust < leastRust {
			leastRust = s.rust
		}
	}
	pair := l.pair(item)

	z := &f.covariates
	z[easiness] = 1
	z[slope] = level.offset + (1+level.slope)*l.general.mean + l.slowForm.mean + l.fastForm.mean + form.mean
	z[carryOver] = l.surprise
	z[fastForm] = l.fastForm.mean
	z[skillForm] = form.mean
	z[gain] = logTries
	z[repeat] = logCount(pair.tries)
	z[switching] = -l.switchShare
	if own.set != l.lastSet {
		z[switching]++
	}
	// An item that joins an old skill to a fresh one is as hard as the fresh one where both are needed, and so
	// harder than their mean. That would pass for forgetting, which is therefore told by the rust that they share.
	z[rust] = leastRust
	z[unevenRust] = meanRust - leastRust

	a := own.effects[slope]
	e := &set.effects
	f.item = item
	f.onGeneral = a * (1 + level.slope)
	f.logOdds.mean = own.effects[easiness] + a*z[slope] + own.effects[carryOver]*z[carryOver] + pair.ease.mean +
		(e[fastForm]*z[fastForm] + e[skillForm]*z[skillForm]) +
		(e[gain]*z[gain] + e[repeat]*z[repeat] + e[switching]*z[switching]) +
		(e[rust]*z[rust] + e[unevenRust]*z[unevenRust])
	// The logistic function already allows for the learner's ease with the item, so knowing it takes variance away.
	f.logOdds.variance = own.variance + (pair.ease.variance - l.rates.pair) +
		f.onGeneral*f.onGeneral*l.general.variance +
		a*a*(level.noise+form.variance+l.slowForm.variance+l.fastForm.variance)
	f.chance, f.kappa = chanceOf(f.logOdds)
}

// observe updates the beliefs by the answer to the item that was last forecast, and then lets the learner change.
//
// This is assumed-density filtering (Opper 1998). With the derivatives g and h of the answer's log-probability,
// a term whose covariance with the log-odds is c moves by c·g, and its variance falls by c²·h.
func (l *learner) observe(f *forecast, answer float64) {
	own := &l.items[f.item]
	a := own.effects[slope]
	share := l.sets[own.set].share
	score, information := f.derivatives(answer)

	withGeneral := f.onGeneral * l.general.variance
	l.general.observe(f.onGeneral, score, information)
	l.slowForm.observe(a, score, information)
	l.fastForm.observe(a, score, information)
	pair := l.pair(f.item)
	pair.ease.observe(1, score, information)
	pair.tries++
	l.storePair(pair)

	l.answers++
	for i := range l.needed {
		s := &l.needed[i]
		// The answer correlates the level's noise with the general level, and that part joins the regression.
		withNoise := share * a * s.level.noise
		covariance := -withNoise * withGeneral * information
		regression := covariance / l.general.variance
		s.level.offset += withNoise*score - regression*l.general.mean
		s.level.slope += regression
		s.level.noise += l.rates.skillStep - withNoise*withNoise*information - regression*covariance

		s.form.observe(share*a, score, information)
		s.form.fade(l.rates.skillKept, l.rates.skillForm)
		s.rust *= l.rates.rustKept
		s.tries++
		l.store(s)
	}

	l.drift()
	l.slowForm.fade(l.rates.slowKept, l.rates.slowForm)
	l.fastForm.fade(l.rates.fastKept, l.rates.fastForm)
	l.lastSet = own.set
	l.surprise = answer - f.chance
}
