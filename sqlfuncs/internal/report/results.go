package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// results is what a model says of each person, in the terms that all families share.
// The pages on a class and on persons are made from it.
type results struct {
	persons []*person // in the order of their names
	scales  []scale
	// topics names the things in which a person can be strong or weak.
	topics []string
	kind   topicKind
	// cautions bear on everyone's results.
	cautions []string
}

// topicKind says what the topics are, and is part of the ids of the phrases about them.
type topicKind string

const (
	skillTopics     topicKind = "skills"     // a standing is the chance of mastery
	dimensionTopics topicKind = "dimensions" // the chance of being above the norm's mean
	itemTopics      topicKind = "items"      // the share of the item's points
)

// scale is a measure of a person's level: an ability, or where chance is set, the chance of a right answer.
type scale struct {
	name     string
	axis     chart.Axis
	decimals int
	// mean and sd are those of the norm.
	mean, sd float64
	chance   bool
}

func (s scale) write(value float64) string {
	if s.chance {
		return words.Chance(value)
	}
	return words.Number(value, s.decimals)
}

func (s scale) picture(e estimate) table.Range {
	return table.Range{Low: s.axis.Place(e.low), At: s.axis.Place(e.value), High: s.axis.Place(e.high)}
}

// estimate is a level with its 90% interval.
type estimate struct{ value, low, high float64 }

func normalEstimate(mean, sd float64) estimate {
	return estimate{value: mean, low: mean - oneSided*sd, high: mean + oneSided*sd}
}

// chanceAbove returns the probability that a normal estimate's true value is above a cut.
func (e estimate) chanceAbove(cut float64) float64 {
	return distuv.UnitNormal.CDF(oneSided * (e.value - cut) / max(e.high-e.value, math.SmallestNonzeroFloat64))
}

type person struct {
	index int // in the data
	name  string
	place int // in the order of the names
	// answers counts those that the model can use.
	answers int
	levels  []estimate // by scale
	// standings has the topics on which the person answered something, in the topics' order.
	standings []standing
	// history is the first level over time, for a model that has time.
	history []moment
}

// moment is a level after some number of answers.
type moment struct {
	answers int
	estimate
}

// standing is how a person does on a topic, from 0 to 1.
type standing struct {
	topic, answers int
	p              float64
}

// status is a standing in a word.
type status int

const (
	lacking status = iota
	unsure
	mastered
)

// sure is the probability from which a page makes a call. The call is then right at least four times in five.
const sure = 0.8

func (s standing) status() status {
	switch {
	case s.p >= sure:
		return mastered
	case s.p <= 1-sure:
		return lacking
	}
	return unsure
}

// having returns a person's standings of one status, the weakest first.
func (p *person) having(wanted status) []standing {
	found := those(p.standings, func(s standing) bool { return s.status() == wanted })
	slices.SortStableFunc(found, func(a, b standing) int { return compareFigures(a.p, b.p) })
	return found
}

// expectedMastery returns the expected number of topics mastered, as a share of those tested.
func (p *person) expectedMastery() (share float64) {
	for _, s := range p.standings {
		share += s.p
	}
	return share / float64(len(p.standings))
}

// masteryRange runs from the share of topics that are surely mastered to the share that may be.
func (p *person) masteryRange() table.Range {
	tested := float64(len(p.standings))
	return table.Range{
		Low:  float64(len(p.having(mastered))) / tested,
		At:   p.expectedMastery(),
		High: 1 - float64(len(p.having(lacking)))/tested,
	}
}

// mostPersons keeps a page within what a browser can open.
const mostPersons = 10_000

// newResults measures every person. Under a model with no signal, nothing is known of anyone.
func (w *writer) newResults(subject Subject) (*results, error) {
	if n := len(w.data.Persons); n > mostPersons {
		return nil,
			fmt.Errorf("for=%s takes up to %s persons and the source has %s; give a query for one class or school",
				subject, words.Count(mostPersons), words.Count(n))
	}
	// A person has a standing of 24 bytes on each dimension or answer, and the page about as much again.
	size := 50 * float64(len(w.data.Persons)*len(w.dimensionNames)+w.data.Cells)
	if err := w.job.Hold(size, "the persons' results"); err != nil {
		return nil, err
	}
	r := &results{kind: itemTopics, topics: w.itemNames, persons: make([]*person, len(w.data.Persons))}
	names := w.names(w.data.Persons)
	for index, place := range words.Order(names) {
		r.persons[place] = &person{index: index, name: names[index], place: place, answers: int(w.matched.N[index])}
	}
	if !w.noSignal() {
		if err := w.family.measure(r); err != nil {
			return nil, err
		}
	}
	for _, p := range r.persons {
		if p.answers == 0 {
			p.levels = nil
		} else if r.kind == itemTopics {
			p.standings = w.itemStandings(p.index)
		}
	}
	return r, nil
}

// usable returns a person's answers to the items of the model.
func (w *writer) usable(person int) []response.Cell {
	return those(w.data.Answers[person], func(cell response.Cell) bool { return w.matched.Bank[cell.Item()] >= 0 })
}

// worth returns the points of an answer to an item of the model, and the most that it could have earned.
func (w *writer) worth(cell response.Cell) (earned, possible float64) {
	top := w.catalog.Categories[w.matched.Bank[cell.Item()]] - 1
	return w.mark(cell.Item(), cell.Score()), w.mark(cell.Item(), top)
}

// shareOfPoints returns a person's raw result, or NaN if they have none.
func (w *writer) shareOfPoints(person int) float64 {
	var allEarned, allPossible float64
	for _, cell := range w.data.Answers[person] {
		if w.matched.Bank[cell.Item()] >= 0 && w.ordered(w.matched.Bank[cell.Item()]) {
			earned, possible := w.worth(cell)
			allEarned += earned
			allPossible += possible
		}
	}
	return allEarned / allPossible
}

// answersByDimension counts a person's answers to the items that measure each dimension.
func (w *writer) answersByDimension(person int) []int {
	counts := make([]int, len(w.dimensionNames))
	if w.catalog.Measures == nil {
		return counts
	}
	for _, cell := range w.usable(person) {
		for _, dimension := range w.catalog.Measures[w.matched.Bank[cell.Item()]] {
			counts[dimension]++
		}
	}
	return counts
}

// itemStandings returns a person's share of the points on each item, over all attempts and raters.
func (w *writer) itemStandings(person int) (standings []standing) {
	bank := func(cell response.Cell) int { return w.matched.Bank[cell.Item()] }
	cells := those(w.usable(person), func(cell response.Cell) bool { return w.ordered(bank(cell)) })
	slices.SortFunc(cells, func(a, b response.Cell) int { return bank(a) - bank(b) })
	for _, cell := range cells {
		if standings == nil || standings[len(standings)-1].topic != bank(cell) {
			standings = append(standings, standing{topic: bank(cell)})
		}
		s := &standings[len(standings)-1]
		earned, possible := w.worth(cell)
		s.answers++
		s.p += (earned/possible - s.p) / float64(s.answers)
	}
	return standings
}

func (r *results) topicNames(standings []standing) []string {
	return each(standings, func(s standing) string { return r.topics[s.topic] })
}
