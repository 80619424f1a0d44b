package assess

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// The largest estimated information is the one most likely to be too high, and the more so
// the fewer answers it rests on. An item's value is therefore ranked at a discount.
const (
	// An item that was calibrated from n answers has the weight n/(n + halfTrustAt), as a share of that at fullTrustAt.
	halfTrustAt = 20
	fullTrustAt = 100
	// doubtedTrust is the weight of an item with a flag that is [Doubtful].
	doubtedTrust = 0.5
)

// trust returns the weight of an item's value.
func trust(status model.Status, doubtful response.Flags) float64 {
	weight := 1.0
	if n := float64(status.Answers); 0 <= n && n < fullTrustAt {
		n = max(n, 1) // so that items with no answers still rank among themselves
		weight = n / (n + halfTrustAt) * (fullTrustAt + halfTrustAt) / fullTrustAt
	}
	if status.Flags.Has(doubtful) {
		weight *= doubtedTrust
	}
	return weight
}

// measurer is the [chooser] for the goal Measure.
type measurer struct {
	*Selection
	value   valuer
	trust   []float64 // by item
	quota   *quota
	history *history

	persons, items []int
	values         []float64   // a row for each person
	shortlists     []shortlist // by area of the blueprint
}

func (s *Selection) measurers(job *work.Job, matched *model.Matched, candidates []int, q *quota) (choosers, error) {
	value, err := s.Rule.valuer(job, matched, candidates)
	status := matched.Model.Catalog().Status
	doubtful := Doubtful(matched.Model.Head().Family)
	weights := make([]float64, len(status))
	for _, item := range candidates {
		weights[item] = trust(status[item], doubtful)
	}
	return work.NewPerWorker(job, func() *chooser {
		return new(chooser(&measurer{
			Selection:  s,
			value:      value,
			trust:      weights,
			quota:      q,
			history:    newHistory(matched),
			shortlists: make([]shortlist, s.Blueprint.areas()),
		}))
	}), err
}

func (m *measurer) prepare(worker int, persons, items []int) {
	m.persons = persons
	m.items = items
	size := len(persons) * len(items)
	m.values = slices.Grow(m.values[:0], size)[:size]
	m.value(worker, persons, items, m.values)
}

func (m *measurer) choose(i int) []Choice {
	m.history.load(m.persons[i])
	for area := range m.shortlists {
		m.shortlists[area].reset(m.Top)
	}
	var spare shortlist // of the items at the cap
	spare.reset(m.Top)
	for column, value := range m.values[i*len(m.items):][:len(m.items)] {
		item := m.items[column]
		list := &m.shortlists[m.Blueprint.areaOf(item)]
		merit := value * m.trust[item]
		switch {
		case merit <= list.bar || m.history.seen(item):
		case m.quota.open(item):
			list.add(Choice{Item: item, Value: value, Reason: Informative, Skill: -1, merit: merit})
		default:
			spare.add(Choice{Item: item, Value: value, Reason: OverExposed, Skill: -1, merit: -m.quota.share(item)})
		}
	}
	picks := m.Blueprint.balance(m.history.items, m.shortlists, m.Top)
	if len(picks) == 0 {
		return spare.ranked()
	}
	return picks
}

// shortlist keeps the best few of the choices that it is given.
type shortlist struct {
	top     int
	bar     float64 // the merit to beat
	choices []Choice
}

func (l *shortlist) reset(top int) {
	*l = shortlist{top: top, bar: math.Inf(-1), choices: l.choices[:0]}
}

func (l *shortlist) add(c Choice) {
	if c.merit <= l.bar {
		return
	}
	l.choices = append(l.choices, c)
	if len(l.choices) >= 2*l.top {
		l.bar = l.ranked()[l.top-1].merit
	}
}

// ranked returns the best choices in order. They are valid until the list changes.
func (l *shortlist) ranked() []Choice {
	slices.SortFunc(l.choices, byMerit)
	l.choices = l.choices[:min(l.top, len(l.choices))]
	return l.choices
}
