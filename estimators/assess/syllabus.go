package assess

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/model"
)

// topic is a skill to practise.
type topic struct {
	skill  int
	reason Reason
	// begun says that the person has worked on the skill, or on one that requires it.
	begun bool
	// priority orders the topics of one reason; the lowest comes first.
	priority float64
}

// syllabus knows where a tutor's person stands on each skill.
type syllabus struct {
	tutor     *tutor
	requires  [][]int // directly
	threshold float64
	// typical lists some items of each skill, for a model whose dimensions are abilities.
	typical [][]int

	// By skill.
	levels, variances []float64
	mastered          []bool
	blocked           []bool // by a prerequisite that is not mastered
	begun             []bool
	wanted            []bool // by a skill that is begun and not mastered
	recent            []int  // the number of the person's last few answers that needed it
}

func newSyllabus(t *tutor, requires [][]int) *syllabus {
	n := len(t.catalog.Dimensions)
	return &syllabus{
		tutor:     t,
		requires:  requires,
		threshold: cmp.Or(t.Study.Mastery, DefaultMastery(t.matched.Model.Head().Family)),
		levels:    make([]float64, n),
		variances: make([]float64, n),
		mastered:  make([]bool, n),
		blocked:   make([]bool, n),
		begun:     make([]bool, n),
		wanted:    make([]bool, n),
		recent:    make([]int, n),
	}
}

// Each of the last recentAnswers that needed a skill sets it back as a level higher by recentPenalty
// would. A learner who is given one item at a time then does not stay on their weakest skill for ever.
const (
	recentAnswers = 5
	recentPenalty = 0.1
)

// survey returns the person's topics in three lists: those that are open to
// them, those that wait for a prerequisite, and those that they have mastered.
func (s *syllabus) survey() [][]topic {
	if s.tutor.catalog.Measures == nil {
		return [][]topic{{{reason: AtLevel, begun: true}}}
	}
	s.findLevels()
	s.findBegun()
	s.findBlocked()
	var open, ahead, review []topic
	for skill, level := range s.levels {
		weakestFirst := level + recentPenalty*float64(s.recent[skill])
		switch {
		case s.mastered[skill]:
			review = append(review, topic{skill: skill, reason: Review, begun: true, priority: weakestFirst})
		case s.blocked[skill]:
			ahead = append(ahead, topic{skill: skill, reason: Ahead, priority: -level})
		case s.wanted[skill]:
			open = append(open, topic{skill: skill, reason: Prerequisite, begun: true, priority: weakestFirst})
		case s.begun[skill]:
			open = append(open, topic{skill: skill, reason: Working, begun: true, priority: weakestFirst})
		default:
			// Of the new skills, the one that is nearest to mastery is the one that the person is most ready for.
			open = append(open, topic{skill: skill, reason: Ready, priority: -level})
		}
	}
	lists := [][]topic{open, ahead, review}
	order := []Reason{Prerequisite, Working, Ready}
	for _, topics := range lists {
		slices.SortStableFunc(topics, func(a, b topic) int {
			byReason := slices.Index(order, a.reason) - slices.Index(order, b.reason)
			return cmp.Or(byReason, cmp.Compare(a.priority, b.priority))
		})
	}
	return lists
}

// findLevels sets each skill's probability of mastery, or the chance on its typical item.
func (s *syllabus) findLevels() {
	t := s.tutor
	forecaster, forecasts := t.view.View.(model.Forecaster)
	switch {
	case forecasts:
		forecaster.Typical(t.person, s.levels)
	case t.matched.Model.Head().Family == model.Diagnosis:
		t.view.Moments(t.person, s.levels, s.variances)
	default:
		for skill, items := range s.typicalItems() {
			s.levels[skill] = 0
			for _, item := range items {
				s.levels[skill] += t.chance(item) / float64(len(items))
			}
		}
	}
}

// typicalItems returns an even sample of each dimension's items, whichever of them are eligible.
func (s *syllabus) typicalItems() [][]int {
	const sampleSize = 32
	if s.typical != nil {
		return s.typical
	}
	for _, pool := range poolsOf(s.tutor.catalog, s.tutor.catalog.Usable()) {
		sample := make([]int, min(sampleSize, len(pool)))
		for i := range sample {
			sample[i] = pool[i*len(pool)/len(sample)]
		}
		s.typical = append(s.typical, sample)
	}
	return s.typical
}

func (s *syllabus) findBegun() {
	t := s.tutor
	clear(s.begun)
	clear(s.recent)
	for _, item := range t.history.items {
		last, _ := t.history.last(item)
		for _, skill := range t.catalog.Measures[item] {
			s.begun[skill] = true
			if t.inOrder && last.since < recentAnswers {
				s.recent[skill]++
			}
		}
	}
}

func (s *syllabus) findBlocked() {
	for skill, level := range s.levels {
		s.mastered[skill] = level >= s.threshold
	}
	clear(s.blocked)
	clear(s.wanted)
	for skill, required := range s.requires {
		if s.mastered[skill] {
			continue
		}
		s.blocked[skill] = slices.ContainsFunc(required, func(other int) bool { return !s.mastered[other] })
		if s.begun[skill] {
			s.want(required)
		}
	}
}

// want marks some skills and what they require in turn. It stops at a mastered skill, which vouches for its own.
func (s *syllabus) want(skills []int) {
	for _, skill := range skills {
		if !s.mastered[skill] && !s.wanted[skill] {
			s.wanted[skill] = true
			s.want(s.requires[skill])
		}
	}
}

// othersNeeded counts the skills, besides one, that an item needs and the
// person lacks, and reports whether any of those waits for a prerequisite.
func (s *syllabus) othersNeeded(item, skill int) (lacking int, blocked bool) {
	if s.tutor.catalog.Measures == nil {
		return 0, false
	}
	for _, other := range s.tutor.catalog.Measures[item] {
		if other != skill && !s.mastered[other] {
			lacking++
			blocked = blocked || s.blocked[other]
		}
	}
	return lacking, blocked
}

// prerequisites returns what each skill requires, in the model or in extra. It fails on a cycle.
func prerequisites(m model.Model, extra [][]int) ([][]int, error) {
	names := m.Catalog().Dimensions
	direct := make([][]int, len(names))
	copy(direct, extra)
	if hierarchical, ok := m.(model.Hierarchical); ok {
		for skill, required := range hierarchical.Prerequisites() {
			direct[skill] = slices.Concat(direct[skill], required)
		}
	}
	reachedFrom := slices.Repeat([]int{-1}, len(names))
	for skill := range direct {
		for queue := slices.Clone(direct[skill]); len(queue) > 0; queue = queue[1:] {
			other := queue[0]
			if other == skill {
				return nil, fmt.Errorf("hierarchy= has a cycle: '%s' requires itself; remove one of its links",
					names[skill])
			}
			if reachedFrom[other] != skill {
				reachedFrom[other] = skill
				queue = append(queue, direct[other]...)
			}
		}
	}
	return direct, nil
}
