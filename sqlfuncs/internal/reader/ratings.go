package reader

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// testMarks is what the marks of the items that the model lacks have in common.
type testMarks struct {
	// used holds the marks that any item has, and least is the lowest of them.
	used  map[float64]bool
	least float64
	// declared says that an option describes a rating scale.
	declared bool
	// ratings says that the items share one scale of whole numbers, from bottom to top.
	ratings     bool
	bottom, top float64
}

// leastRatingTop is the top of the shortest scale that is taken for ratings
// with no option to say so. Items scored 0 to 2 are more often partial credit.
const leastRatingTop = 3

func (s *scaler) surveyMarks() testMarks {
	t := testMarks{used: map[float64]bool{}, least: math.Inf(1)}
	t.declared = lowestOption.Get(s.Values) != 0 || highestOption.Given(s.Values) || len(s.reversed) > 0
	withTop := map[float64]int{} // of the items with more than two marks
	for _, o := range s.fresh {
		for _, mark := range o.marks {
			t.used[mark] = true
		}
		t.least = min(t.least, o.marks[0])
		withTop[o.top()] += count(len(o.marks) > 2 || t.declared)
	}
	// New items that join a bank of ratings share its scale.
	if s.request.Model != nil && t.declared && s.fresh != nil {
		for _, categories := range s.request.Model.Catalog().Categories {
			withTop[float64(categories-1)]++
		}
	}
	// The top is the highest mark of most items; of a declared scale, of any that several reach.
	for top, items := range withTop {
		if 2*items > len(s.fresh) || t.declared && (items > 1 || t.used[top-1]) {
			t.top = max(t.top, top)
		}
	}
	if !t.declared && !lowestOption.Given(s.Values) {
		t.bottom = max(0, t.least)
	}
	switch {
	case highestOption.Given(s.Values):
		t.top = float64(highestOption.Get(s.Values) - s.data.Lowest)
		t.ratings = true
	case t.top < wholeMarks && t.top == math.Trunc(t.top) && t.bottom == math.Trunc(t.bottom):
		t.ratings = t.declared || t.top >= leastRatingTop && t.usesAll(t.bottom, t.top)
	}
	return t
}

func (t testMarks) usesAll(from, to float64) bool {
	return !slices.ContainsFunc(upTo(from, to), func(mark float64) bool { return !t.used[mark] })
}

func areWhole(marks []float64) bool {
	return !slices.ContainsFunc(marks, func(mark float64) bool {
		return mark != math.Trunc(mark) || mark < 0 || mark >= wholeMarks
	})
}

// mostBelowEmpty is the most persons who can have an item's highest rating while
// the next is empty by chance. With more, the item has a shorter scale.
const mostBelowEmpty = 30

// freshScale returns the scale of an item that the model lacks.
func (s *scaler) freshScale(o *observed, test testMarks) (scale, error) {
	own := scale{reversed: s.reversed[o.item]}
	marks := o.marks
	if marks == nil || o.skipped && !own.reversed && marks[0] > 0 {
		marks = append([]float64{0}, marks...)
	}
	top := marks[len(marks)-1]
	rightOrWrong := len(marks) == 1 && marks[0] >= 0 || len(marks) == 2 && marks[0] == 0
	isRating := test.ratings && areWhole(marks) && top <= test.top &&
		(test.declared || !rightOrWrong || len(marks) == 1 && top > 1)
	switch {
	case marksOption.Get(s.Values) == fullMarks:
		own.fullOnly = true
		own.marks = []float64{0, s.fullMark(o.item, top)}
		if highestOption.Given(s.Values) {
			own.marks[1] = test.top
		}
	case isRating:
		if highestOption.Given(s.Values) || o.marks == nil || o.counts[len(o.counts)-1] <= mostBelowEmpty {
			top = test.top
		}
		own.marks = upTo(min(test.bottom, marks[0]), max(1, top))
	case rightOrWrong && top == 0:
		own.marks = []float64{0, s.fullMark(o.item, top)}
	case rightOrWrong:
		own.marks = []float64{0, top}
	case test.fillsGaps(marks):
		own.marks = upTo(0, top)
	case marks[0] > 0 && (len(marks) == 2 || own.reversed):
		// Two marks above 0 are not right and wrong.
		own.marks = append([]float64{0}, marks...)
	case len(marks) == 1:
		own.marks = []float64{top, 0}
	default:
		own.marks = marks
	}
	if len(own.marks) > response.MaxCategories && s.request.Purpose != ToDescribe {
		return own, fmt.Errorf("item %s has %d different scores, and a model's limit is %d score categories; "+
			"round them in a query", s.data.Items[o.item], len(own.marks), response.MaxCategories)
	}
	return own, nil
}

// fullMark returns the most that an item can earn, as far as the source tells.
func (s *scaler) fullMark(item int, top float64) float64 {
	if full := max(top, s.outOf(item)); full > 0 {
		return full
	}
	return 1
}

// fillsGaps reports whether the whole numbers that an item lacks below its top
// are scores that nobody happened to get: other items have them, they are the
// fewer, and the item's own marks do not go in even steps, as 0, 2, 4 do.
func (t testMarks) fillsGaps(marks []float64) bool {
	top := marks[len(marks)-1]
	return areWhole(marks) && t.usesAll(0, top) && 2*float64(len(marks)) > top &&
		!slices.Equal(marks, evenSteps(top, len(marks)))
}
