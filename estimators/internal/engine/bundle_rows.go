package engine

import (
	"slices"

	"github.com/psyql/psyql/estimators/work"
)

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
		// The spare room keeps two workers' patterns out of one cache line.
		const spare = 16
		return &bundleScratch{patterns: make([]uint32, len(plan.bundles)+spare), used: make([]bool, plan.slots)}
	})
	err := job.Each(len(l.chunks), func(worker, i int) { l.listSlots(&l.chunks[i], plan, places, scratch.Get(worker)) })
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
			members := l.members(plan.bundles[b].items, slot-plan.bundles[b].slot)
			if b == 0 && l.oneGroup() {
				members = append(members, 0)
			}
			l.bundled = append(l.bundled, members)
		}
	}
	return job.Each(len(l.chunks), func(_, i int) {
		for k, slot := range l.chunks[i].rows {
			l.chunks[i].rows[k] = rowOf[slot]
		}
	})
}

// oneGroup says that the first bundle's rows include the population's, which saves each person a row.
func (l *Layout) oneGroup() bool { return l.Data.GroupCount() == 1 }

// listSlots lists, for each person of a chunk, the rows of their unbundled answers and the slots of their patterns.
func (l *Layout) listSlots(b *chunk, plan *bundlePlan, places []place, s *bundleScratch) {
	base := uint32(l.Rows())
	rows := s.rows[:0]
	touched := s.touched
	patterns := s.patterns
	b.ends = make([]uint32, b.to-b.from)
	for person := b.from; person < b.to; person++ {
		touched = touched[:0]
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
		if patterns[0] == 0 || !l.oneGroup() {
			rows = append(rows, uint32(l.Data.GroupOf(person)))
		}
		for _, bundle := range touched {
			slot := plan.bundles[bundle].slot + patterns[bundle]
			rows = append(rows, base+slot)
			s.used[slot] = true
			patterns[bundle] = 0
		}
		b.ends[person-b.from] = uint32(len(rows))
	}
	b.rows = slices.Clone(rows)
	s.rows = rows
	s.touched = touched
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
