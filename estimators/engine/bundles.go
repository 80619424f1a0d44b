package engine

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// A bundle is a few items that mostly the same persons took. One table row
// stands for each pattern of scores on them, which shortens every person's list.
type bundle struct {
	items []int
	slot  uint32 // the first of its slots: one for each possible pattern
}

type bundlePlan struct {
	bundles   []bundle
	slots     uint32
	entries   float64 // about how many rows all persons' lists will hold
	unfolding float64 // about how many additions turn bundles' counts into items'
}

const (
	personsPerPattern = 30      // a pattern's row pays when this many persons share it
	mostPatterns      = 256     // per bundle, where nobody skips an item
	mostSlots         = 1 << 14 // per bundle, counting patterns with skips
	cacheBytes        = 900_000 // a table this small stays in a core's own cache
	mostBundledPoints = 1 << 15 // beyond this, the bundles' rows would only fill memory
	leastShare        = 0.3     // of all persons, for items that have no takers in common
)

func planBundles(data *response.Data, categories []int, points int) *bundlePlan {
	persons := float64(len(data.Answers))
	plan := &bundlePlan{entries: float64(data.Cells) + persons}
	if persons < 4*personsPerPattern || data.Repeats || points > mostBundledPoints {
		return plan
	}
	// The tallies may count persons several times; takers are rows.
	perCount := float64(data.Cells) / float64(max(1, data.Responses()))
	takers := func(item int) float64 { return min(persons, perCount*float64(data.Tallies[item].N)) }

	var loose []int
	fitsCache := max(16, 6*cacheBytes/float64(4*points*len(categories)))
	for _, set := range itemsByTakers(data) {
		if n := takers(set[0]); len(set) > 1 {
			plan.cut(set, categories, n, min(mostPatterns, fitsCache, n/personsPerPattern), takers)
		} else if n >= leastShare*persons {
			loose = append(loose, set[0])
		}
	}
	plan.cut(loose, categories, persons, min(2*mostPatterns, fitsCache, persons/personsPerPattern), takers)
	return plan
}

// cut divides items, which n persons met, into bundles of at most limit common patterns.
func (p *bundlePlan) cut(items, categories []int, n, limit float64, takers func(item int) float64) {
	for len(items) > 0 {
		size, patterns, slots, answers := 0, 1.0, 1, 0.0
		for _, item := range items {
			kinds := float64(categories[item]) + math.Min(1, 8*(1-takers(item)/n))
			if size > 0 && (patterns*kinds > limit || slots*(categories[item]+1) > mostSlots) {
				break
			}
			size, patterns, slots, answers = size+1, patterns*kinds, slots*(categories[item]+1), answers+takers(item)
		}
		if size > 1 && answers > n {
			p.bundles = append(p.bundles, bundle{items[:size], p.slots})
			p.slots += uint32(slots)
			p.entries -= answers - n
			p.unfolding += patterns * float64(size) / 2
		}
		items = items[size:]
	}
}

// itemsByTakers groups the items that exactly the same persons answered, going
// by a sum of hashes. A collision costs speed, not accuracy.
func itemsByTakers(data *response.Data) (sets [][]int) {
	signatures := make([]uint64, len(data.Items))
	// Spread over the data, these many persons tell booklets apart.
	const sample = 4000
	for person := 0; person < len(data.Answers); person += 1 + len(data.Answers)/sample {
		hash := uint64(person+1) * 0x9e3779b97f4a7c15
		for _, cell := range data.Answers[person] {
			signatures[cell.Item()] += (hash ^ hash>>29) * 0xbf58476d1ce4e5b9
		}
	}
	index := map[uint64]int{}
	for item, signature := range signatures {
		if _, seen := index[signature]; !seen {
			index[signature], sets = len(sets), append(sets, nil)
		}
		sets[index[signature]] = append(sets[index[signature]], item)
	}
	return sets
}

// place says how an item's score enters a list of rows.
type place struct {
	bundle int32  // or −1
	digit  uint32 // the item's place value in the bundle's pattern number
}

type bundleScratch struct {
	patterns, rows []uint32
	touched        []int32
	used           []bool
}

// listBundledRows first lists slots, and then numbers the slots that occur.
func (l *Layout) listBundledRows(job *work.Job, plan *bundlePlan) error {
	places := slices.Repeat([]place{{bundle: -1}}, len(l.Data.Items))
	for b, bundle := range plan.bundles {
		digit := uint32(1)
		for _, item := range bundle.items {
			places[item] = place{int32(b), digit}
			digit *= l.first[item+1] - l.first[item] + 1
		}
	}
	base := uint32(l.Rows())
	scratch := work.NewPerWorker(job, func() *bundleScratch {
		return &bundleScratch{patterns: make([]uint32, len(plan.bundles)+16), used: make([]bool, plan.slots)}
	})
	err := job.Each(len(l.blocks), func(worker, i int) { l.listSlots(&l.blocks[i], plan, places, scratch.Get(worker)) })
	if err != nil {
		return err
	}
	rowOf := make([]uint32, base+plan.slots)
	for row := range base {
		rowOf[row] = row
	}
	for worker := range job.Threads {
		for slot, used := range scratch.Get(worker).used {
			if used {
				rowOf[base+uint32(slot)] = 1
			}
		}
	}
	b := 0
	for slot := range plan.slots {
		if b+1 < len(plan.bundles) && plan.bundles[b+1].slot == slot {
			b++
		}
		if rowOf[base+slot] != 0 {
			rowOf[base+slot] = base + uint32(len(l.bundled))
			l.bundled = append(l.bundled, l.members(plan.bundles[b].items, slot-plan.bundles[b].slot))
		}
	}
	return job.Each(len(l.blocks), func(_, i int) {
		for k, slot := range l.blocks[i].rows {
			l.blocks[i].rows[k] = rowOf[slot]
		}
	})
}

func (l *Layout) listSlots(b *block, plan *bundlePlan, places []place, s *bundleScratch) {
	base, rows, touched, patterns := uint32(l.Rows()), s.rows[:0], s.touched, s.patterns
	b.ends = make([]uint32, b.to-b.from)
	for person := b.from; person < b.to; person++ {
		rows, touched = append(rows, uint32(l.Data.GroupOf(person))), touched[:0]
		for _, cell := range l.Data.Answers[person] {
			at := places[cell.Item()]
			if at.bundle < 0 {
				rows = append(rows, l.first[cell.Item()]+uint32(cell.Score()))
				continue
			}
			before := patterns[at.bundle]
			if before == 0 {
				touched = append(touched, at.bundle)
			}
			patterns[at.bundle] = before + at.digit*uint32(cell.Score()+1)
		}
		for _, bundle := range touched {
			slot := plan.bundles[bundle].slot + patterns[bundle]
			rows, s.used[slot], patterns[bundle] = append(rows, base+slot), true, 0
		}
		b.ends[person-b.from] = uint32(len(rows))
	}
	b.rows, s.rows, s.touched = slices.Clone(rows), rows, touched
}

// members decodes a pattern number, whose digits are 0 for no answer and score + 1.
func (l *Layout) members(items []int, pattern uint32) []uint32 {
	rows := make([]uint32, 0, len(items))
	for _, item := range items {
		radix := l.first[item+1] - l.first[item] + 1
		if digit := pattern % radix; digit > 0 {
			rows = append(rows, l.first[item]+digit-1)
		}
		pattern /= radix
	}
	return rows
}
