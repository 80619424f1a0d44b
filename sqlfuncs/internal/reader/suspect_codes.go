package reader

import "slices"

// usualCodes are the numbers that surveys and scanners write for an answer that is not there.
var usualCodes = []float64{8, 9, 77, 88, 96, 97, 98, 99, 777, 888, 997, 998, 999, 9998, 9999, 99999}

func (s *scaler) isUsualCode(mark float64) bool {
	return slices.Contains(usualCodes, mark+float64(s.data.Lowest))
}

// isCode reports whether an item's mark number i is likelier a code for not
// given than a mark: it is a usual code, and stands past a gap above all the others.
func (s *scaler) isCode(o *observed, i int) bool {
	mark := o.marks[i]
	if marksOption.Get(s.Values) == anyMarks || mark <= s.outOf(o.item) {
		return false
	}
	if slices.ContainsFunc(o.marks[i:], func(above float64) bool { return !s.isUsualCode(above) }) {
		return false
	}
	if i > 0 && s.isCode(o, i-1) {
		return true
	}
	below := o.marks[:i]
	if len(below) == 0 || below[len(below)-1] == 0 {
		// With no mark but 0 beside it, it is the item's points if the items differ in their points.
		return mark >= wholeMarks/2 || !s.hasPoints()
	}
	highest := below[len(below)-1]
	// The gap must be well above the item's own steps: 0, 3, 6, 9 has none.
	const gapInSteps = 1.5
	if mark-highest <= gapInSteps*largestStep(below) {
		return false
	}
	// On a long scale, few persons leave gaps by chance. Then others' marks come near the code.
	reachesHalf := 2*highest >= mark-1
	return !reachesHalf || mark < wholeMarks/2 && !s.someMarkIs(mark-1) && !s.someMarkIs(mark+1)
}

// largestStep returns the widest step between rising marks, and at least 1.
func largestStep(marks []float64) float64 {
	step := 1.0
	for i := 1; i < len(marks); i++ {
		step = max(step, marks[i]-marks[i-1])
	}
	return step
}

// someMarkIs reports whether an item has a mark, as one of its real marks.
func (s *scaler) someMarkIs(mark float64) bool {
	if _, known := s.realMarks[mark]; !known {
		s.realMarks[mark] = slices.ContainsFunc(s.all, func(o *observed) bool {
			i, found := slices.BinarySearch(o.marks, mark)
			return found && (!s.isUsualCode(mark) || i > 0 && o.marks[i-1] >= mark-1 || !s.isUsualCode(o.top()))
		})
	}
	return s.realMarks[mark]
}

// hasPoints reports whether items are right or wrong for other points than 1:
// some item is, or no item has a mark that is neither 0 nor a usual code.
func (s *scaler) hasPoints() bool {
	if s.points == nil {
		ordinary := func(mark float64) bool { return mark != 0 && !s.isUsualCode(mark) }
		some := slices.ContainsFunc(s.all, func(o *observed) bool {
			return len(o.marks) == 2 && o.marks[0] == 0 && o.top() != 1 && ordinary(o.top())
		})
		s.points = new(some || !slices.ContainsFunc(s.all, func(o *observed) bool {
			return slices.ContainsFunc(o.marks, ordinary)
		}))
	}
	return *s.points
}
