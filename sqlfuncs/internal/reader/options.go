package reader

import (
	"errors"
	"fmt"

	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The values of the options that have a choice.
const (
	long, wide = "long", "wide"

	refuseRepeats, keepFirst, keepLast, keepAll = "error", "first", "last", "all"

	checkedMarks, fullMarks, anyMarks = "auto", "full", "any"

	refuseSummaries, skipSummaries, keepSummaries = "error", "skip", "keep"

	dayFirst, monthFirst = "dmy", "mdy"

	remembered, plain = "model", "plain"
)

// Where the responses stand.
var (
	layoutOption = option.NewChoice("layout",
		"One row per response, or one row per person with a column per item.", long, wide)
	personOption = option.NewText("person", "COLUMN", "The column of person ids, if its name is not a usual one.")
	itemOption   = option.NewText("item", "COLUMN",
		"Long layout: the column of item ids, if its name is not a usual one.")
	scoreOption = option.NewText("score", "COLUMN",
		"Long layout: the column of scores, if its name is not a usual one.")
	columnsOption   = option.NewList("columns", "GLOB,…", "Wide layout: the only columns that are items.")
	ignoreOption    = option.NewList("ignore", "GLOB,…", "Wide layout: columns that are not items.")
	summariesOption = option.NewChoice("summaries", "What to do with a row of averages or totals.",
		refuseSummaries, skipSummaries, keepSummaries)
)

// What the values mean.
var (
	missingOption = option.NewList("missing", "CODE,…", "Codes that mean not given, besides NULL, '' and NA.")
	wrongOption   = option.NewList("wrong", "CODE,…",
		"Codes for a wrong or skipped item, which gets the lowest score; blank stands for NULL and ''.")
	rightOption  = option.NewList("right", "CODE,…", "Codes for a right answer.")
	lowestOption = option.NewWhole("lowest", "0",
		"The code of the lowest score, such as 1 for a scale of 1 to 5.", -1000, 1000)
	highestOption = option.NewWhole("highest", "", "The top code of a rating scale.", -999, 2000)
	reverseOption = option.NewList("reverse", "GLOB,…", "Reverse-worded items, whose scale is turned round.")
	marksOption   = option.NewChoice("marks",
		"With full, only an item's highest mark is right; with any, no number is suspected of being a code.",
		checkedMarks, fullMarks, anyMarks)
	keyOption = option.NewText("key", "TABLE", "Score raw answers against a table of (item, key), or a row of keys.")
)

// Several scores of one person on one item.
var (
	repeatsOption = option.NewChoice("repeats", "What to do when a person answered an item more than once.",
		refuseRepeats, keepFirst, keepLast, keepAll)
	orderOption = option.NewText("order", "COLUMN", "The numbers or dates that order attempts, or rowid.")
	datesOption = option.NewChoice("dates",
		"Whether 01/02/2024 has the day or the month first, where no other date tells.",
		dayFirst, monthFirst).Optional()
	raterOption = option.NewText("rater", "COLUMN",
		"Who gave the score; one person and item may then have a score from each rater.")
)

var (
	countOption  = option.NewText("count", "COLUMN", "How many persons each one stands for.")
	weightOption = option.NewText("weight", "COLUMN",
		"Sampling weights, which are rescaled to sum to the number of persons.")
	readingOption = option.NewChoice("reading",
		"Whether to read the answers as the model's were read, or to forget that.", remembered, plain)
)

// Options are those of every function that reads responses.
func Options() []option.Spec {
	return []option.Spec{
		layoutOption.Spec, personOption.Spec, itemOption.Spec, scoreOption.Spec, columnsOption.Spec,
		ignoreOption.Spec, summariesOption.Spec,
		missingOption.Spec, wrongOption.Spec, rightOption.Spec, lowestOption.Spec, highestOption.Spec,
		reverseOption.Spec, marksOption.Spec, keyOption.Spec,
		repeatsOption.Spec, orderOption.Spec, datesOption.Spec, raterOption.Spec,
		countOption.Spec, weightOption.Spec, readingOption.Spec,
	}
}

// picksAttempt reports whether the options keep one attempt of several.
func picksAttempt(options option.Values) bool {
	repeats := repeatsOption.Get(options)
	return repeats == keepFirst || repeats == keepLast
}

// checkOptions refuses an option of the call that means nothing beside the others.
// The declarations cannot say this, since the others may come from the model.
func (s *settings) checkOptions(sequence bool) error {
	isWide := layoutOption.Get(s.Values) == wide
	for _, condition := range []struct {
		holds   bool
		wording string
		options []option.Spec
	}{
		{isWide, "layout=wide", []option.Spec{columnsOption.Spec, ignoreOption.Spec}},
		{!isWide, "layout=long", []option.Spec{itemOption.Spec, scoreOption.Spec}},
		{sequence || picksAttempt(s.Values), "repeats=first|last", []option.Spec{orderOption.Spec}},
		{orderOption.Given(s.Values), "order=", []option.Spec{datesOption.Spec}},
	} {
		for _, spec := range condition.options {
			if !condition.holds && spec.Typed(s.call) != "" {
				return fmt.Errorf("the option %s= applies only with %s; add that, or leave it out",
					spec.Key, condition.wording)
			}
		}
	}
	switch {
	case countOption.Given(s.Values) && weightOption.Given(s.Values):
		return errors.New("give count= or weight=, not both")
	case highestOption.Given(s.Values) && highestOption.Get(s.Values) <= lowestOption.Get(s.Values):
		return fmt.Errorf("highest=%d is not above the lowest score, %d",
			highestOption.Get(s.Values), lowestOption.Get(s.Values))
	case keyOption.Given(s.Values):
		return s.Refuse("to raw answers, which key= scores as 0 or 1", keysOf(scoreCodes)...)
	}
	return nil
}

// scoreCodes are the options that describe scores, and so exclude a key.
var scoreCodes = []option.Spec{lowestOption.Spec, highestOption.Spec, rightOption.Spec, reverseOption.Spec}

func keysOf(specs []option.Spec) (keys []string) {
	for _, spec := range specs {
		keys = append(keys, spec.Key)
	}
	return keys
}

// HasKey reports whether a call gives key=.
func HasKey(options option.Values) bool { return keyOption.Given(options) }
