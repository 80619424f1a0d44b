package reader

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// answer is one spelling of a raw answer or of a key.
type answer struct {
	value host.Value
	// form is equal for answers that differ only in case or spaces, and ticks for
	// those that list the same options in any order.
	form, ticks int32
	// labels is the ticks of the letters that label its options, as in "B. Paris", or else its own ticks.
	labels int32
	// isList says that, as a key, it asks for several ticks.
	isList bool
	number float64 // NaN unless it is one, with no leading zero
	class  answerClass
	// symbol is what it gets where it is not the key: notGiven, skipped or 0.
	symbol int
	// coded says that an option declares its meaning.
	coded bool
}

// answerClass is a set of the ways in which answers are written.
type answerClass uint8

const (
	numbers answerClass = 1 << iota
	letters
	phrases
)

// forms numbers the normal forms of answers.
type forms map[string]int32

func (f forms) number(form string) int32 {
	if _, known := f[form]; !known {
		f[form] = int32(len(f))
	}
	return f[form]
}

func (f forms) read(v host.Value, c codes) answer {
	text := tidy(v.Key())
	if v.Kind == response.Text {
		v.Text = text
	}
	// A Chinese or Japanese keyboard may type Ａ for A.
	text = width.Fold.String(text)
	options, isList := ticked(text)
	a := answer{
		value: v, form: f.number(strings.ToLower(text)), ticks: f.number(strings.Join(options, "\x00")),
		isList: isList, number: math.NaN(), class: classOf(options[0]),
	}
	a.labels = a.ticks
	if labels := labelsOf(text); labels != nil && slices.ContainsFunc(options, isPhrase) {
		a.labels = f.number(strings.Join(labels, "\x00"))
	}
	if x, isNumber := host.Number(v); isNumber && !hasLeadingZero(text) {
		a.number = x
	}
	a.symbol, a.coded = c[code(v)]
	// Only NA in capitals means not given: Na can be an answer.
	if !a.coded && (text == "" || text == "NA") {
		a.symbol = notGiven
	}
	return a
}

// optionLabel matches the letter before an option's text: B. Paris, B) Paris, (B) Paris, B: Paris, B、巴黎 or B.巴黎.
// A letter after the full stop, as in a.m., makes it an abbreviation.
var optionLabel = lazyPattern(`(?:^|[,;|┋] ?)\(?([a-h])(?:[.):] |[)、]|\.[^a-z])`)

// labelsOf returns the sorted letters of an answer that starts with a labelled option, and otherwise nil.
func labelsOf(text string) (labels []string) {
	text = strings.ToLower(text)
	for i, match := range optionLabel().FindAllStringSubmatchIndex(text, -1) {
		if i == 0 && match[0] > 0 {
			return nil
		}
		labels = append(labels, text[match[2]:match[3]])
	}
	slices.Sort(labels)
	return labels
}

func isPhrase(option string) bool { return utf8.RuneCountInString(option) > 1 }

func (a *answer) isLabelled() bool { return a.labels != a.ticks }

func classOf(option string) answerClass {
	if _, isNumber := host.Number(host.Text(option)); isNumber {
		return numbers
	}
	if utf8.RuneCountInString(option) == 1 {
		return letters
	}
	return phrases
}

// ticked splits an answer into its options, in lower case and sorted. It
// reports whether a key that is written so asks for ticks, whose order does not
// matter. Keys such as DBCA, 3,1 and (1, 2) do not: they rank, or are numbers.
func ticked(text string) (options []string, isList bool) {
	options = strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(",;|、┋", r) })
	for i, option := range options {
		options[i] = strings.TrimSpace(option)
	}
	separated := len(options) > 1
	if joined := strings.ReplaceAll(strings.ToLower(text), " ", ""); !separated && isOptionLetters(joined) {
		options = strings.Split(joined, "")
	}
	if len(options) < 2 {
		return []string{strings.ToLower(text)}, false
	}
	inOrder := slices.IsSorted(options)
	slices.Sort(options)
	switch {
	case strings.ContainsAny(text, "()[]"):
		return options, false
	case !separated:
		return options, inOrder && !strings.ContainsFunc(text, unicode.IsLower)
	}
	return options, inOrder || classOf(options[0]) != numbers
}

// isOptionLetters reports whether a text could be the letters of several options.
func isOptionLetters(text string) bool { return strings.Trim(text, "abcdefgh") == "" }

// matches reports whether an answer is a key. Two numbers are compared as such
// if the spelling of either is lost: an import stores 2.50 as 2.5.
func (a *answer) matches(key *answer) bool {
	if a.isLabelled() && key.class == letters && a.labels == key.ticks && (key.isList || key.form == key.ticks) {
		return true
	}
	return a.form == key.form || key.isList && a.ticks == key.ticks ||
		a.number == key.number && (a.value.Kind != response.Text || key.value.Kind != response.Text)
}
