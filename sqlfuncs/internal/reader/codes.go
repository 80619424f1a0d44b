package reader

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// A symbol is what the gatherer keeps of a cell, in the place of its score.
// Those below wholeMarks are that very mark, counted from the lowest code.
const (
	wholeMarks = 100
	// skipped is an item left out, which has the lowest score even if its scale is reversed.
	skipped = wholeMarks
	// overflow stands for every value after an item's dictionary is full.
	overflow = skipped + 1
	// The symbols from firstEntry on index the item's dictionary.
	firstEntry = overflow + 1

	// notGiven is a cell that holds no answer, and so is not kept.
	notGiven = -1
	// irregular is a cell whose symbol depends on its item's dictionary.
	irregular = -2
)

// code returns the form in which values are compared with missing=, wrong= and right=.
func code(v host.Value) string {
	if x, ok := host.Number(v); ok {
		return strconv.FormatFloat(x+0, 'g', -1, 64) // adding 0 turns −0 into 0
	}
	return strings.ToLower(tidy(v.Text))
}

// codes maps the codes that options declare to their symbols.
type codes map[string]int

func newCodes(s *settings) (codes, error) {
	c := codes{}
	declaredBy := map[string]option.Spec{}
	for _, declared := range []struct {
		option option.Handle[[]string]
		symbol int
	}{{missingOption, notGiven}, {wrongOption, skipped}, {rightOption, 1}} {
		for _, text := range declared.option.Get(s.Values) {
			normal := code(host.Text(text))
			if normal == "blank" {
				normal = ""
			}
			if earlier, known := declaredBy[normal]; known && earlier.Key != declared.option.Key {
				if s.recalled(earlier) == s.recalled(declared.option.Spec) {
					return nil, fmt.Errorf("the code %s is in both %s= and %s=; choose one",
						text, earlier.Key, declared.option.Key)
				}
				if s.recalled(declared.option.Spec) {
					continue // the call wins over the model
				}
			}
			declaredBy[normal] = declared.option.Spec
			c[normal] = declared.symbol
			// A word for wrong is an answer, where a blank, a dash or a number is none.
			isAnswer := normal != "" && (rightOption.Given(s.Values) && !isDash(text) || saysWrong(text))
			if declared.symbol == skipped && isAnswer {
				c[normal] = 0
			}
		}
	}
	return c, nil
}

// markPattern matches a mark with a decimal comma, or one out of a full mark:
// 0,50 or 1.00 / 2. A comma before one other digit is likelier two ticks.
var markPattern = lazyPattern(`^(-?\d+(?:\.\d+|,\d\d|,[05])?|-*) ?(?:/ ?(\d+(?:[.,]\d+)?))?$`)

// readMark reads a value as a number, or as NaN if it means not given. OutOf is 0 unless it states a full mark.
func readMark(v host.Value) (mark, outOf float64, ok bool) {
	if x, ok := host.Number(v); ok || v.Kind == response.Real || v.Kind == response.Bytes {
		return x, 0, ok
	}
	text := strings.ToLower(tidy(width.Narrow.String(v.Text))) // as an input method for Chinese types １．５
	switch text {
	case "", "na":
		return math.NaN(), 0, true
	case "true":
		return 1, 0, true
	case "false":
		return 0, 0, true
	}
	parts := markPattern().FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, false
	}
	mark, isNumber := host.Number(host.Text(strings.Replace(parts[1], ",", ".", 1)))
	outOf, stated := host.Number(host.Text(strings.Replace(parts[2], ",", ".", 1)))
	if stated && (!isNumber || outOf == 0) {
		return math.NaN(), 0, true // not marked, or not to be marked
	}
	return mark, outOf, isNumber
}

// Score reads a value as a whole number, or as NaN if it means not given.
func Score(v host.Value) (score float64, ok bool) {
	x, _, ok := readMark(v)
	return x, ok && (math.IsNaN(x) || x == math.Trunc(x))
}
