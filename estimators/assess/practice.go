package assess

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Study says how items are chosen for practice. The zero value has the defaults.
type Study struct {
	// Target is the chance of success to aim at. Nil means DefaultTarget.
	Target *float64
	// Mastery is the level from which a skill counts as mastered. Zero means [DefaultMastery].
	Mastery float64
	// UnseenOnly keeps every item that the person has answered from being offered again.
	UnseenOnly bool

	// requires adds to the model's own prerequisites: for each of its Dimensions, those that it requires.
	requires [][]int
}

// Require says that one skill of a model is not to be practised before another is mastered.
func (s *Study) Require(catalog *model.Catalog, skill, prerequisite string) error {
	for _, name := range []string{skill, prerequisite} {
		if !slices.Contains(catalog.Dimensions, name) || catalog.Measures == nil {
			return fmt.Errorf("the model has no attribute %s; spell it as the Q-matrix does", response.TextID(name))
		}
	}
	if s.requires == nil {
		s.requires = make([][]int, len(catalog.Dimensions))
	}
	from := slices.Index(catalog.Dimensions, skill)
	s.requires[from] = append(s.requires[from], slices.Index(catalog.Dimensions, prerequisite))
	return nil
}

// DefaultTarget is the chance of success at which practice aims.
const DefaultTarget = 0.7

// DefaultMastery returns the level from which a skill counts as mastered. For a diagnosis
// model that is a probability of mastery, and for any other the chance on a typical item.
func DefaultMastery(family model.Family) float64 {
	if family == model.Diagnosis {
		return 0.95
	}
	return 0.85
}

// An item's merit for practice is minus the distance of its chance from the
// target. These adjust it, and so are on the scale of chances too.
const (
	// A second try at a missed item is worth a slightly worse match,
	missedBonus = 0.05
	// but not while its answer is among the person's last few.
	tooSoonPenalty = 0.3
	tooSoonWithin  = 3
	// An item that was answered right comes after every other.
	solvedPenalty = 1
	// Each further skill that the item needs and the person lacks makes it less plain what went wrong.
	otherSkillPenalty = 0.15
	// An item with few answers or a doubtful flag may be far from its predicted chance.
	doubtPenalty = 0.25
)

const (
	// thinBelow is the number of answers under which an item is offered only if no other can be.
	thinBelow = 10
	// mostConsidered is how many of a skill's items are considered for a person. A sample of that size has
	// some near any target. It bounds the work, and keeps a large bank's learners from all getting one item.
	mostConsidered = 400
)

// unfitForPractice marks an item on which a better learner does no better.
const unfitForPractice = response.NegativeSlope | response.Flat | response.CheckKey

// tutor is the [chooser] for the goal Practice.
type tutor struct {
	*Selection
	matched *model.Matched
	catalog *model.Catalog
	view    *featureView
	quota   *quota
	history *history
	skills  *syllabus
	target  float64
	// inOrder says that the answers run from first to last.
	inOrder bool

	persons []int
	pools   [][]int // the items of each skill
	// The person in hand.
	person int
	picks  []Choice
	picked map[int]bool
}

func (s *Selection) tutors(job *work.Job, matched *model.Matched, candidates []int, q *quota) (choosers, error) {
	tables, err := newFeatureTables(job, matched, candidates, expectedScore)
	if err != nil {
		return choosers{}, err
	}
	requires, err := prerequisites(matched.Model, s.Study.requires)
	catalog := matched.Model.Catalog()
	shared := poolsOf(catalog, candidates)
	_, inOrder := matched.Model.(model.Tracer)
	return work.NewPerWorker(job, func() *chooser {
		t := &tutor{
			Selection: s,
			matched:   matched,
			catalog:   catalog,
			view:      tables.newView(),
			quota:     q,
			history:   newHistory(matched),
			target:    *cmp.Or(s.Study.Target, new(DefaultTarget)),
			inOrder:   inOrder,
			pools:     shared,
			picked:    map[int]bool{},
		}
		t.skills = newSyllabus(t, requires)
		return new(chooser(t))
	}), err
}

// poolsOf sorts items by skill. A model with no skills has a single pool.
func poolsOf(catalog *model.Catalog, items []int) [][]int {
	if catalog.Measures == nil {
		return [][]int{items}
	}
	pools := make([][]int, len(catalog.Dimensions))
	for _, item := range items {
		for _, skill := range catalog.Measures[item] {
			pools[skill] = append(pools[skill], item)
		}
	}
	return pools
}

func (t *tutor) prepare(_ int, persons, items []int) {
	t.persons = persons
	if t.Own != nil {
		t.pools = poolsOf(t.catalog, items)
	}
}

// choose goes on to the next kind of pick only if the person would otherwise get nothing.
func (t *tutor) choose(i int) []Choice {
	t.person = t.persons[i]
	t.history.load(t.person)
	t.picks = nil
	clear(t.picked)
	for _, topics := range t.skills.survey() {
		for _, lenient := range []bool{false, true} {
			t.deal(topics, lenient)
			if len(t.picks) > 0 {
				return t.picks
			}
		}
	}
	return nil
}

// leastTopics is the number of skills over which picks are spread, even if that means opening a new one.
const leastTopics = 2

// deal takes an item of each topic in turn. The topics that the person has begun take part
// from the start, and others join, in order, while fewer than leastTopics have an item left.
func (t *tutor) deal(topics []topic, lenient bool) {
	var queues [][]Choice
	for len(t.picks) < t.Top {
		for len(topics) > 0 && len(queues) < t.Top && (topics[0].begun || len(queues) < leastTopics) {
			if queue := t.rank(topics[0], lenient); len(queue) > 0 {
				queues = append(queues, queue)
			}
			topics = topics[1:]
		}
		if len(queues) == 0 {
			return
		}
		for i := range queues {
			queues[i] = t.takeOne(queues[i])
		}
		queues = slices.DeleteFunc(queues, func(queue []Choice) bool { return len(queue) == 0 })
	}
}

// takeOne picks the first choice that another topic has not brought already, and returns those after it.
func (t *tutor) takeOne(queue []Choice) []Choice {
	first := slices.IndexFunc(queue, func(c Choice) bool { return !t.picked[c.Item] })
	if first < 0 || len(t.picks) == t.Top {
		return nil
	}
	t.picks = append(t.picks, queue[first])
	t.picked[queue[first].Item] = true
	return queue[first+1:]
}

// rank returns a topic's best items. If lenient, they may be thin, or already solved by a learner who can forget.
func (t *tutor) rank(about topic, lenient bool) []Choice {
	var list shortlist
	list.reset(t.Top)
	pool := t.pools[about.skill]
	start := 0
	most := max(mostConsidered, 2*t.Top)
	if len(pool) > most {
		start = personalRandom(t.matched, t.person, uint64(t.matched.N[t.person])).IntN(len(pool))
	}
	// A stride that shares no factor with the pool's length visits every item, and spreads a sample over the
	// pool even where that is sorted by difficulty. This prime is above the limit on items.
	const stride = 2654435761
	step := stride % max(1, len(pool))
	considered := 0
	for i, at := 0, start; i < len(pool); i, at = i+1, (at+step)%len(pool) {
		item := pool[at]
		// The person's own items are considered whatever the sample.
		if considered >= most && !t.history.seen(item) {
			continue
		}
		if choice, offered := t.consider(item, about, lenient); offered {
			list.add(choice)
			considered++
		}
	}
	return list.ranked()
}

func (t *tutor) consider(item int, about topic, lenient bool) (_ Choice, offered bool) {
	status := t.catalog.Status[item]
	thin := isCounted(status) && status.Answers < thinBelow
	if status.Flags.Has(unfitForPractice) || thin && !lenient || !t.quota.open(item) {
		return Choice{}, false
	}
	choice := Choice{Item: item, Reason: about.reason, Skill: about.skill}
	if t.catalog.Measures == nil {
		choice.Skill = -1
	}
	if last, seen := t.history.last(item); seen {
		solved := float64(last.score) >= DefaultTarget*t.topScore(item)
		mayRepeat := lenient && t.inOrder
		switch {
		case t.Study.UnseenOnly || solved && !mayRepeat:
			return Choice{}, false
		case solved:
			choice.merit -= solvedPenalty
		default:
			choice.Reason = Missed
			choice.merit += missedBonus
		}
		if t.inOrder && last.since < tooSoonWithin {
			choice.merit -= tooSoonPenalty
		}
	}
	lacking, blocked := t.skills.othersNeeded(item, about.skill)
	if blocked && about.reason != Ahead || t.falls(item) {
		return Choice{}, false
	}
	choice.merit -= otherSkillPenalty * float64(lacking)
	few := isCounted(status) && status.Answers < response.FewResponsesBelow
	if few || status.Flags.Has(Doubtful(t.matched.Model.Head().Family)) {
		choice.merit -= doubtPenalty
	}
	choice.Value = t.chance(item)
	choice.merit -= math.Abs(choice.Value - t.target)
	return choice, true
}

func (t *tutor) topScore(item int) float64 { return float64(t.catalog.Categories[item] - 1) }

// chance returns the expected share of an item's top score.
func (t *tutor) chance(item int) float64 { return t.view.expected(t.person, item) / t.topScore(item) }

// falls reports whether an item's expected score is lower at the top of its
// variable than at the bottom. A bank that was typed in has no flag to say so.
func (t *tutor) falls(item int) bool {
	if _, closedForm := t.view.View.(model.Forecaster); closedForm {
		return false
	}
	expected := t.view.table(item).Row(0)
	return expected[len(expected)-1] < expected[0]
}
