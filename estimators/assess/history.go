package assess

import (
	"hash/fnv"
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/model"
)

// history indexes one person's answers at a time, by the model's item. It is for one goroutine.
type history struct {
	matched *model.Matched
	person  int
	// positions holds 1 + the position of the person's last answer to each item, or 0.
	positions []int32
	// items lists the distinct items that the person has answered.
	items []int
}

// attempt is a person's last answer to an item.
type attempt struct {
	score int
	// since is the number of the person's answers that came after it.
	since int
}

func newHistory(matched *model.Matched) *history {
	return &history{matched: matched, person: -1, positions: make([]int32, len(matched.Model.Catalog().IDs))}
}

func (h *history) load(person int) {
	if person == h.person {
		return
	}
	for _, item := range h.items {
		h.positions[item] = 0
	}
	h.person = person
	h.items = h.items[:0]
	for position, cell := range h.matched.Data.Answers[person] {
		item := h.matched.Bank[cell.Item()]
		if item < 0 {
			continue
		}
		if !h.seen(item) {
			h.items = append(h.items, item)
		}
		h.positions[item] = int32(position + 1)
	}
}

func (h *history) seen(item int) bool { return h.positions[item] > 0 }

func (h *history) last(item int) (last attempt, seen bool) {
	position := int(h.positions[item])
	if position == 0 {
		return attempt{}, false
	}
	answers := h.matched.Data.Answers[h.person]
	return attempt{score: answers[position-1].Score(), since: len(answers) - position}, true
}

// personalRandom returns random numbers that follow from a seed and a person's
// id alone, and so do not depend on who else is in the data.
func personalRandom(matched *model.Matched, person int, seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(hashKey(matched.Data.Persons[person].Key()), scatter(seed)))
}

func hashKey(key string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key)) // a hash never fails to write
	return scatter(hash.Sum64())
}

// scatter spreads neighbouring numbers over all 64 bits. It is the output function of SplitMix64.
func scatter(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
