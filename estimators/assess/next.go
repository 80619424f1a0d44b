package assess

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Rule says what makes an item a good next one.
type Rule string

// The rules. The zero value is Info for an IRT model and PWKL for a diagnosis model.
const (
	// Info is the Fisher information at the person's EAP.
	Info Rule = "info"
	// PWKL is the posterior-weighted Kullback–Leibler divergence from the most probable profile (Cheng 2009).
	PWKL Rule = "pwkl"
	// GDI is the posterior variance of the chance of success (Kaplan, de la Torre & Barrada 2015).
	GDI Rule = "gdi"
	// Practice is the expected share of the item's top score, which should be near a target.
	Practice Rule = "target"
)

// Selection says how items are chosen.
type Selection struct {
	Rule   Rule
	Target float64
	Top    int
	// Eligible lists indices into the model, in its order, which also breaks ties.
	Eligible []int
}

// Choice is an item for a person, with its rank from 1 and its value under the rule.
type Choice struct {
	Person, Rank, Item int
	Value              float64

	merit float64
}

// personsATask share one evaluation of each item's information.
const personsATask = 32

// valuer calls offer with the value of each eligible item to some persons.
type valuer func(worker, from, to int, offer func(person, item int, value float64))

// Next chooses the best unseen items for every person.
func Next(job *work.Job, matched *model.Matched, s Selection) ([]Choice, error) {
	value, err := s.valuer(job, matched)
	if err != nil {
		return nil, err
	}
	persons, top := len(matched.N), min(s.Top, len(s.Eligible))
	if err := job.Hold(100*float64(persons)*float64(top), "the chosen items"); err != nil {
		return nil, err
	}
	chosen := make([][]Choice, persons)
	// A bit for each person of the task who has answered the item.
	seenBy := work.NewPerWorker(job, func() *[]uint32 { return new(make([]uint32, len(matched.Model.Catalog().IDs))) })
	err = job.Ranges(persons, personsATask, func(worker, from, to int) {
		seen, lists := *seenBy.Get(worker), make([]shortlist, to-from)
		clear(seen)
		for person := from; person < to; person++ {
			for _, cell := range matched.Data.Answers[person] {
				if item := matched.Bank[cell.Item()]; item >= 0 {
					seen[item] |= 1 << (person - from)
				}
			}
			lists[person-from] = shortlist{top: top, bar: math.Inf(-1)}
		}
		value(worker, from, to, func(person, item int, value float64) {
			merit := value
			if s.Rule == Practice {
				merit = -math.Abs(value - s.Target)
			}
			if list := &lists[person-from]; merit > list.bar && seen[item]>>(person-from)&1 == 0 {
				list.add(Choice{Person: person, Item: item, Value: value, merit: merit})
			}
		})
		for i := range lists {
			chosen[from+i] = slices.Clone(lists[i].ranked())
		}
	})
	return slices.Concat(chosen...), err
}

// shortlist keeps the top choices of those it is given.
type shortlist struct {
	top     int
	bar     float64 // the merit to beat
	choices []Choice
}

func (l *shortlist) add(c Choice) {
	if l.choices = append(l.choices, c); len(l.choices) >= 2*l.top {
		l.bar = l.ranked()[l.top-1].merit
	}
}

func (l *shortlist) ranked() []Choice {
	slices.SortFunc(l.choices, func(a, b Choice) int { return cmp.Or(cmp.Compare(b.merit, a.merit), a.Item-b.Item) })
	l.choices = l.choices[:min(l.top, len(l.choices))]
	for i := range l.choices {
		l.choices[i].Rank = i + 1
	}
	return l.choices
}
