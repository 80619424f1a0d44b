package kt

import (
	"fmt"
	"math"
)

// Dynamics says how learners differ, and how they change. SDs are in logits. A drift is the SD of a random step.
// Form is a departure from the levels, which keeps exp(−decay) of its size after a step, and is renewed by chance.
type Dynamics struct {
	// The general level, which steps at each answer.
	GeneralSD    float64 `json:"general_sd"`
	GeneralDrift float64 `json:"general_drift"`
	// Form on all skills, which steps at each answer: over dozens of answers, and over a few.
	SlowFormSD    float64 `json:"slow_form_sd"`
	SlowFormDecay float64 `json:"slow_form_decay"`
	FastFormSD    float64 `json:"fast_form_sd"`
	FastFormDecay float64 `json:"fast_form_decay"`
	// The level and the form on one skill, which step at each try of it.
	SkillSD        float64 `json:"skill_sd"`
	SkillDrift     float64 `json:"skill_drift"`
	SkillFormSD    float64 `json:"skill_form_sd"`
	SkillFormDecay float64 `json:"skill_form_decay"`
	// Form on a skill keeps 1/(1 + SkillFormFading·n) after n answers on other skills.
	SkillFormFading float64 `json:"skill_form_fading"`
	// PairSD is that of one learner's own ease with one item. It is the part of the
	// logistic function's own noise that comes back at every try.
	PairSD float64 `json:"pair_sd"`

	// The rest are 0 in a model that was fitted without times.

	// Form keeps 1/(1 + FadingPerDay·days) over a break.
	FadingPerDay float64 `json:"fading_per_day"`
	// A break from a skill adds ln(1 + days/ForgettingDays) to its rust, which keeps exp(−Relearning) after a try.
	ForgettingDays float64 `json:"forgetting_days"`
	Relearning     float64 `json:"relearning"`

	// ItemSD is that of the difficulties of a skill's items. It is the spread of a new item.
	ItemSD float64 `json:"item_sd"`
}

// dial is one member of [Dynamics] that a fit tunes.
type dial struct {
	name string
	of   func(*Dynamics) *float64
	// usual is the start of a fit, and the median of a log-normal prior.
	usual float64
	// A fit stays within these bounds. Those on the decays keep slow form and fast form from changing places.
	least, most float64
	kind        dialKind
}

type dialKind int

const (
	// abilitySize is an SD of a part of the ability.
	abilitySize dialKind = iota
	otherDial
	// timeDial means nothing without times.
	timeDial
)

// mostPairSD leaves a tenth of the noise, whose variance is 8/π in [chanceOf], to be fresh at each try.
const mostPairSD = 1.5

var dials = []dial{
	{"general_sd", func(d *Dynamics) *float64 { return &d.GeneralSD }, 0.9, 0.01, 5, abilitySize},
	{"general_drift", func(d *Dynamics) *float64 { return &d.GeneralDrift }, 0.02, 1e-4, 1, abilitySize},
	{"slow_form_sd", func(d *Dynamics) *float64 { return &d.SlowFormSD }, 0.25, 0.01, 5, abilitySize},
	{"slow_form_decay", func(d *Dynamics) *float64 { return &d.SlowFormDecay }, 0.03, 0.003, 0.1, otherDial},
	{"fast_form_sd", func(d *Dynamics) *float64 { return &d.FastFormSD }, 0.3, 0.01, 3, abilitySize},
	{"fast_form_decay", func(d *Dynamics) *float64 { return &d.FastFormDecay }, 0.2, 0.15, 0.3, otherDial},
	{"skill_sd", func(d *Dynamics) *float64 { return &d.SkillSD }, 0.5, 0.01, 5, abilitySize},
	{"skill_drift", func(d *Dynamics) *float64 { return &d.SkillDrift }, 0.04, 1e-4, 1, abilitySize},
	{"skill_form_sd", func(d *Dynamics) *float64 { return &d.SkillFormSD }, 0.4, 0.01, 5, abilitySize},
	{"skill_form_decay", func(d *Dynamics) *float64 { return &d.SkillFormDecay }, 0.03, 0.001, 0.1, otherDial},
	{"skill_form_fading", func(d *Dynamics) *float64 { return &d.SkillFormFading }, 0.02, 1e-4, 1, otherDial},
	{"pair_sd", func(d *Dynamics) *float64 { return &d.PairSD }, 0.3, 0.01, mostPairSD, otherDial},
	{"fading_per_day", func(d *Dynamics) *float64 { return &d.FadingPerDay }, 0.3, 1e-4, 1000, timeDial},
	{"forgetting_days", func(d *Dynamics) *float64 { return &d.ForgettingDays }, 1, 1e-3, 100, timeDial},
	{"relearning", func(d *Dynamics) *float64 { return &d.Relearning }, 0.7, 0.01, 5, timeDial},
}

func usualDynamics(timed bool) (d Dynamics) {
	for _, dial := range dials {
		if timed || dial.kind != timeDial {
			*dial.of(&d) = dial.usual
		}
	}
	return d
}

func (d Dynamics) check() error {
	// Edits may go far past the bounds of a fit.
	const largest = 1e4
	for _, dial := range dials {
		if value := *dial.of(&d); !(0 <= value && value <= largest) {
			return fmt.Errorf("%s is %v and must be from 0 to %v", dial.name, value, largest)
		}
	}
	if d.PairSD > mostPairSD {
		return fmt.Errorf("pair_sd is %v and must be at most %v", d.PairSD, mostPairSD)
	}
	if d.GeneralSD < 1e-6 {
		return fmt.Errorf("general_sd is %v and must be above 0", d.GeneralSD)
	}
	return nil
}

// rates is [Dynamics] in the form that the filter uses: variances, shares kept, and times in seconds.
type rates struct {
	general, generalStep    float64
	slowForm, slowKept      float64
	fastForm, fastKept      float64
	skill, skillStep        float64
	skillForm, skillKept    float64
	pair                    float64
	fadingPerAnswer         float64
	fadingPerSecond         float64
	rustPerSecond, rustKept float64
}

const secondsPerDay = 24 * 60 * 60

func (d Dynamics) rates() rates {
	r := rates{
		general:         d.GeneralSD * d.GeneralSD,
		generalStep:     d.GeneralDrift * d.GeneralDrift,
		slowForm:        d.SlowFormSD * d.SlowFormSD,
		slowKept:        math.Exp(-d.SlowFormDecay),
		fastForm:        d.FastFormSD * d.FastFormSD,
		fastKept:        math.Exp(-d.FastFormDecay),
		skill:           d.SkillSD * d.SkillSD,
		skillStep:       d.SkillDrift * d.SkillDrift,
		skillForm:       d.SkillFormSD * d.SkillFormSD,
		skillKept:       math.Exp(-d.SkillFormDecay),
		pair:            d.PairSD * d.PairSD,
		fadingPerAnswer: d.SkillFormFading,
		fadingPerSecond: d.FadingPerDay / secondsPerDay,
		rustKept:        math.Exp(-d.Relearning),
	}
	if d.ForgettingDays > 0 {
		r.rustPerSecond = 1 / (d.ForgettingDays * secondsPerDay)
	}
	return r
}
