package reader

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
)

// The values that are not scores, and the options that say what they are.

// ErrNotScores is in the error for answers that are words, and so need a key.
var ErrNotScores = errors.New("the answers are not scores")

// about starts the error for one symbol of an item.
func (s *scaler) about(item, symbol int, problem string, arguments ...any) *fault {
	value := s.scorer.entry(item, symbol).value
	return faultf("score %s %s"+problem, append([]any{value, s.data.Locate(item, symbol)}, arguments...)...)
}

// checkWords fails if a cell holds neither a mark nor a declared code.
func (s *scaler) checkWords() error {
	var first *fault
	spellings := map[string]string{} // by code
	wordCells := 0.0
	for item, d := range s.scorer.dictionaries {
		counts := s.data.Tallies[item].Scores
		for i, e := range d.entries {
			symbol := firstEntry + i
			if symbol >= len(counts) || counts[symbol] == 0 || !math.IsNaN(e.mark) {
				continue
			}
			if first == nil {
				first = s.about(item, symbol, " is not a number")
			}
			wordCells += counts[symbol]
			if _, seen := spellings[code(e.value)]; !seen {
				spellings[code(e.value)] = tidy(e.value.Text)
			}
		}
		leftOut := s.request.Purpose == ToScore && s.request.Model.Catalog().Find(s.data.Items[item]) < 0
		if first == nil && len(counts) > overflow && counts[overflow] > 0 && !leftOut {
			return fmt.Errorf("item %s has more than %d different scores; round them in a query, "+
				"or check that the column holds scores", s.data.Items[item], len(d.entries))
		}
	}
	if first == nil {
		return nil
	}
	return s.explainWords(first, slices.Sorted(maps.Values(spellings)), wordCells/float64(s.data.Cells))
}

// A few odd words among many scores are notes such as "ill". More of them are answers.
const mostNotes, mostNoteShare = 3, 0.2

// explainWords adds to an error the options that give all the words a meaning. Share is theirs of the cells.
func (s *scaler) explainWords(f *fault, spellings []string, share float64) error {
	var right, wrong, skips, missing, unknown []string
	for _, word := range spellings {
		switch {
		case word == "" || strings.Contains(word, ","):
			unknown = append(unknown, word)
			share = 1 // no option can name it
		case isDash(word):
			skips = append(skips, word)
		case absenceWords.has(word):
			missing = append(missing, word)
		case rightWords.has(word):
			right = append(right, word)
		case wrongWords.has(word):
			wrong = append(wrong, word)
		default:
			unknown = append(unknown, word)
		}
	}
	// Beside words for right, any other word may be one for wrong or for partly right.
	graded := right != nil || rightOption.Given(s.Values)
	if unknown != nil && (len(unknown) > mostNotes || share > mostNoteShare || graded) {
		f.cause = ErrNotScores
		return f.advise("raw answers need key=TABLE; name other words with right=, wrong= or missing=, " +
			"or give them numbers in a query")
	}
	if !graded && share <= mostNoteShare {
		// A stray x among numbers is no word for wrong.
		unknown = append(unknown, wrong...)
		wrong = nil
	}
	missing = append(missing, unknown...)
	if right != nil {
		f.mend(right[0]+" means right", extended(rightOption.Key, rightOption.Get(s.Values), right...))
	}
	if wrong != nil {
		f.mend(wrong[0] + " means wrong")
	}
	if lowestOption.Get(s.Values) != 0 || s.lacksZero() && !graded && wrong == nil && s.hasMarkAbove(1) {
		// A rating that is left out is not the lowest rating.
		missing = append(missing, skips...)
		skips = nil
	}
	if skips != nil {
		f.mend(skips[0] + " is a skipped item that earns nothing")
		f.advise("missing= in place of wrong= leaves a skipped item out")
	}
	if wrong != nil || skips != nil {
		f.mend("", extended(wrongOption.Key, wrongOption.Get(s.Values), append(wrong, skips...)...))
	}
	if missing != nil {
		f.mend(missing[0]+" means not given", extended(missingOption.Key, missingOption.Get(s.Values), missing...))
	}
	return f
}

// lacksZero reports whether nobody has the lowest code on any item.
func (s *scaler) lacksZero() bool {
	return !slices.ContainsFunc(s.data.Tallies, func(t response.Tally) bool { return t.Scores != nil && t.Scores[0] > 0 })
}

func (s *scaler) hasMarkAbove(mark int) bool {
	return slices.ContainsFunc(s.data.Tallies, func(t response.Tally) bool {
		above := t.Scores[min(mark+1, len(t.Scores)):min(wholeMarks, len(t.Scores))]
		return slices.ContainsFunc(above, func(n float64) bool { return n > 0 })
	})
}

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

// checkMarks fails on numbers that are likelier codes or slips than marks.
func (s *scaler) checkMarks(test testMarks) error {
	if err := s.checkNegative(); err != nil {
		return err
	}
	if err := s.checkCodes(); err != nil {
		return err
	}
	for _, o := range s.fresh {
		if s.isSlip(o) {
			return s.about(o.item, o.symbols[len(o.symbols)-1], " is far above the item's other scores").
				advise("correct it, or name it in missing=; marks=any takes it as a mark")
		}
	}
	// Ratings from 1 would give every item an empty lowest category, and would be reversed about the wrong middle.
	startsAtOne := test.least == 1 && test.used[2] && areWhole(slices.Collect(maps.Keys(test.used)))
	matters := s.request.Purpose != ToDescribe && marksOption.Get(s.Values) == checkedMarks || len(s.reversed) > 0
	if startsAtOne && matters && !lowestOption.Given(s.Values) && len(s.fresh) == len(s.all) {
		o := s.fresh[slices.IndexFunc(s.fresh, func(o *observed) bool { return o.top() > 1 })]
		return s.about(o.item, o.symbols[len(o.symbols)-1], ": nobody has score 0 on any item").
			mend("the codes start at 1", setting{lowestOption.Key, "1"}).
			advise("if 0 is a score that nobody got, give lowest=0")
	}
	return nil
}

// isSlip reports whether an item's highest mark is rare and far above its others, as 33 for 3 is.
func (s *scaler) isSlip(o *observed) bool {
	last := len(o.marks) - 1
	if last < 2 || marksOption.Get(s.Values) == anyMarks || o.top() <= s.outOf(o.item) || highestOption.Given(s.Values) {
		return false
	}
	// In a class, where one answer is not rare, it takes a wider gap.
	const timesIfStray, timesIfAlone = 2, 5
	next := max(1, o.marks[last-1])
	if s.someMarkIs(o.top() - 1) {
		return false
	}
	return o.top() > timesIfStray*next && s.data.Tallies[o.item].IsStray(o.symbols[last]) ||
		o.top() > timesIfAlone*next && o.counts[last] == 1
}

// suspects collects the marks that pass a test, and starts the error for the first.
func (s *scaler) suspects(test func(o *observed, i int) bool, problem string) (f *fault, marks []float64) {
	for _, o := range s.all {
		for i, mark := range o.marks {
			if !test(o, i) {
				continue
			}
			if f == nil {
				f = s.about(o.item, o.symbols[i], "%s", problem)
			}
			if !slices.Contains(marks, mark) && len(marks) < response.MaxCategories {
				marks = append(marks, mark)
			}
		}
	}
	slices.Sort(marks)
	return f, marks
}

// written returns marks as the source writes them.
func (s *scaler) written(marks []float64) (codes []string) {
	for _, mark := range marks {
		codes = append(codes, response.NumberID(rounded(mark+float64(s.data.Lowest))).String())
	}
	return codes
}

func (s *scaler) mendMissing(f *fault, marks []float64) *fault {
	codes := s.written(marks)
	assumption := codes[0] + " means not given"
	if len(codes) > 1 {
		assumption = listed(codes) + " mean not given"
	}
	return f.mend(assumption, extended(missingOption.Key, missingOption.Get(s.Values), codes...))
}

func (s *scaler) checkNegative() error {
	if marksOption.Get(s.Values) == anyMarks && len(s.reversed) == 0 {
		return nil
	}
	inModel := func(o *observed, i int) bool {
		return slices.Contains(s.codings[s.data.Items[o.item].Key()], o.marks[i])
	}
	f, marks := s.suspects(func(o *observed, i int) bool { return o.marks[i] < 0 && !inModel(o, i) },
		fmt.Sprintf(" is below the lowest score, %d", s.data.Lowest))
	if f == nil {
		return nil
	}
	least := marks[0]
	switch {
	case s.recalled(lowestOption.Spec) && least == -float64(s.data.Lowest):
		return f.mend("these scores count from 0, unlike the model's", setting{lowestOption.Key, "0"})
	case slices.ContainsFunc(marks, func(mark float64) bool { return mark != math.Trunc(mark) }):
		return f.mend("a penalty is a wrong answer", extended(wrongOption.Key, wrongOption.Get(s.Values), s.written(marks)...)).
			advise("marks=any keeps it as a mark")
	case least <= -2 && float64(len(marks)) == -least && s.someMarkIs(-least) && s.data.Lowest == 0:
		// A scale such as −2 to 2.
		return f.mend("that is where the scale starts", setting{lowestOption.Key, s.written(marks)[0]})
	}
	return s.mendMissing(f, marks).advise("if it is the lowest score, say so with lowest=")
}

func (s *scaler) checkCodes() error {
	suspect := func(o *observed, i int) bool { return o.known < 0 && s.isCode(o, i) }
	problem := " stands past a gap above the item's other scores"
	otherwise := "marks=any takes it as a mark"
	if highestOption.Given(s.Values) {
		highest := highestOption.Get(s.Values)
		suspect = func(o *observed, i int) bool { return o.marks[i] > float64(highest-s.data.Lowest) }
		problem = fmt.Sprintf(" is above the highest score, %d", highest)
		otherwise = "otherwise correct it, or highest="
	}
	f, marks := s.suspects(suspect, problem)
	if f == nil {
		return nil
	}
	if slices.ContainsFunc(marks, func(mark float64) bool { return !s.isUsualCode(mark) }) {
		return f.advise("correct it or highest=, or name it in missing=")
	}
	// To declare a code for the whole test would delete it where it is a real mark.
	genuine, _ := s.suspects(func(o *observed, i int) bool {
		return slices.Contains(marks, o.marks[i]) && !suspect(o, i)
	}, "")
	if genuine != nil {
		return f.advise("other items have it as a mark, so make it NULL on this one in a query; " + otherwise)
	}
	return s.mendMissing(f, marks).advise(otherwise)
}

// noRoom returns the error for a mark that one of the model's items has no category for.
func (s *scaler) noRoom(o *observed, i int, own scale, coded bool) error {
	codes := s.written(own.marks)
	room := codes[0] + " to " + codes[len(codes)-1]
	if !countsFromZero(own.marks) {
		room = listed(codes)
	}
	f := s.about(o.item, o.symbols[i], ": the model has room for %s", room)
	mark, top := o.marks[i], own.marks[len(own.marks)-1]
	isReal := func(other *observed) bool { return slices.Contains(s.codings[s.data.Items[other.item].Key()], mark) }
	switch {
	case s.isUsualCode(mark) && mark > top+1 && !slices.ContainsFunc(s.all, isReal):
		return s.mendMissing(f, []float64{mark})
	case mark == top+1 && s.lacksZero() && !lowestOption.Given(s.Values) && !coded:
		return f.mend("the codes start at 1", setting{lowestOption.Key, "1"})
	case coded && !countsFromZero(own.marks) && areWhole(o.marks) && o.top() < float64(len(codes)) &&
		!slices.ContainsFunc(s.all, func(other *observed) bool { return other.marks != nil && other.top() == top }):
		return f.mend("these are scores from 0, and not marks", setting{readingOption.Key, plain})
	case len(codes) == 2 && mark < top && mark > 0:
		return f.mend("only full marks are right", setting{marksOption.Key, fullMarks})
	}
	return f.advise("correct it, or fit the item again with that score")
}
