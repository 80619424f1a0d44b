package reader

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// about starts the error for one symbol of an item.
func (s *scaler) about(item, symbol int, problem string, arguments ...any) *fault {
	value := s.scorer.entry(item, symbol).value
	return faultf("score %s %s"+problem, append([]any{value, s.data.Locate(item, symbol)}, arguments...)...)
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
		if s.isTotal(o) {
			return faultf("item %s of %s is named like a total, and has higher scores than any other",
				s.data.Items[o.item], s.name).advise("leave its rows out with WHERE; marks=any takes it as an item")
		}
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

// isTotal reports whether an item of the long layout came from a column of totals.
func (s *scaler) isTotal(o *observed) bool {
	if s.wide != nil || len(s.fresh) < 3 || marksOption.Get(s.Values) == anyMarks ||
		!totalNames.has(s.data.Items[o.item].Text) {
		return false
	}
	return !slices.ContainsFunc(s.fresh, func(other *observed) bool { return other != o && other.top() >= o.top() })
}

// isSlip reports whether an item's highest mark is rare and far above its others, as 33 for 3 is.
func (s *scaler) isSlip(o *observed) bool {
	last := len(o.marks) - 1
	if last < 2 || marksOption.Get(s.Values) == anyMarks || o.top() <= s.outOf(o.item) ||
		highestOption.Given(s.Values) {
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
		return f.mend("a penalty is a wrong answer",
			extended(wrongOption.Key, wrongOption.Get(s.Values), s.written(marks)...)).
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
	mark := o.marks[i]
	top := own.marks[len(own.marks)-1]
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
