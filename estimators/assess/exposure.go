package assess

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Exposure caps the share of persons who get any one item, by the restricted method of Revuelta & Ponsoda
// (1998): an item that has reached the cap is withheld until its share has fallen. The persons in
// the data count, with the items that they have answered and those that they are now given.
type Exposure struct {
	// Cap is the largest share.
	Cap float64

	// Earlier tests may be known in one of two ways.

	// Given lists the items that each of some persons has had, by the key of their id.
	// A person who is also in the data counts once.
	Given map[string][]int
	// Shares is each item's share of the earlier tests, or nil.
	Shares []float64
}

// quota counts the persons who have had each item. The nil quota has no cap.
type quota struct {
	*Exposure
	persons int
	limit   int
	counts  []int
}

func (e *Exposure) quota(matched *model.Matched) *quota {
	if e == nil {
		return nil
	}
	q := &quota{Exposure: e, counts: make([]int, len(matched.Model.Catalog().IDs))}
	countedFor := make([]int, len(q.counts)) // the last person, from 1, who was counted for each item
	count := func(items []int) {
		for _, item := range items {
			if countedFor[item] != q.persons {
				countedFor[item] = q.persons
				q.counts[item]++
			}
		}
	}
	answers := newHistory(matched)
	for person, id := range matched.Data.Persons {
		q.persons++
		answers.load(person)
		count(answers.items)
		count(e.Given[id.Key()])
	}
	present := response.NewIndex(matched.Data.Persons)
	for key, items := range e.Given {
		if _, counted := present[key]; !counted {
			q.persons++
			count(items)
		}
	}
	// The first few tests could give no item at all, unless each item may be given once.
	const rounding = 1e-9
	q.limit = max(1, int(math.Floor(e.Cap*float64(q.persons)+rounding)))
	return q
}

// open reports whether one more person may have an item.
func (q *quota) open(item int) bool {
	return q == nil || q.counts[item] < q.limit && (q.Shares == nil || q.Shares[item] < q.Cap || q.Cap == 1)
}

// share returns an item's exposure so far.
func (q *quota) share(item int) float64 {
	share := float64(q.counts[item]) / float64(q.persons)
	if q.Shares != nil {
		return max(share, q.Shares[item])
	}
	return share
}

// charge counts a person's picks as given.
func (q *quota) charge(picks []Choice) {
	for i := 0; q != nil && i < len(picks); i++ {
		q.counts[picks[i].Item]++
	}
}

// queue returns the order in which the persons choose. Under a cap the first get the
// best items, so the order is drawn by lot, and afresh at each step of the test.
func (q *quota) queue(matched *model.Matched) []int {
	persons := make([]int, len(matched.N))
	for person := range persons {
		persons[person] = person
	}
	if q == nil {
		return persons
	}
	lots := make([]uint64, len(persons))
	for person := range lots {
		lots[person] = personalRandom(matched, person, uint64(matched.N[person])).Uint64()
	}
	slices.SortFunc(persons, func(a, b int) int { return cmp.Or(cmp.Compare(lots[a], lots[b]), a-b) })
	return persons
}
