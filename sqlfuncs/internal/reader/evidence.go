package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// evidence is what an item's raw answers say about whether its key is for them.
type evidence struct {
	answers, right int
	// zeros and ones count the answers that could be scores.
	zeros, ones int
	// verdicts counts true and false, which could be too.
	verdicts int
	classes  answerClass
	example  host.Value
}

func (e *evidence) note(a *answer, isKey bool) {
	if a.coded {
		return
	}
	if e.answers == 0 {
		e.example = a.value
	}
	e.answers++
	e.right += count(isKey)
	e.zeros += count(a.number == 0)
	e.ones += count(a.number == 1)
	e.verdicts += count(strings.EqualFold(a.value.Text, "true") || strings.EqualFold(a.value.Text, "false"))
	e.classes |= a.class
	if a.isLabelled() {
		e.classes |= letters
	}
	if a.value.Text == response.WrongAnswer {
		e.classes = numbers | letters | phrases // a simulation's, which suits any key
	}
}

// keys returns an item's keys in all versions.
func (it *markedItem) keys() []answer {
	keys := slices.Clone(it.everyones)
	for _, own := range it.byVersion {
		keys = append(keys, own...)
	}
	slices.SortFunc(keys, compareAnswers)
	return keys
}

// The numbers of answers from which chance no longer explains
const (
	leastAllOnes    = 20 // that every one is option 1,
	leastOtherClass = 10 // that none on an item is even written like its key,
	leastNoneRight  = 50 // or that none at all is right.
)

// checkKey fails if the key is plainly not for these answers, which would then all count as wrong.
func (m *marker) checkKey() error {
	if !m.keyed() {
		return nil
	}
	var (
		all          evidence
		first, alien *markedItem
		allAlien     = true
		beyondBinary bool
	)
	for i := range m.items {
		it := &m.items[i]
		keys := it.keys()
		if it.evidence.answers == 0 || len(keys) == 0 {
			continue
		}
		if first == nil {
			first = it
		}
		all.answers += it.evidence.answers
		all.right += it.evidence.right
		all.zeros += it.evidence.zeros
		all.ones += it.evidence.ones
		all.verdicts += it.evidence.verdicts
		all.classes |= it.evidence.classes
		beyondBinary = beyondBinary || slices.ContainsFunc(keys, func(k answer) bool {
			return k.number != 0 && k.number != 1
		})
		isAlien := !slices.ContainsFunc(keys, func(k answer) bool { return k.class&it.evidence.classes != 0 })
		allAlien = allAlien && isAlien
		if isAlien && alien == nil && it.evidence.answers >= leastOtherClass {
			alien = it
		}
	}
	if first == nil {
		return nil
	}
	zeroIsOption := slices.ContainsFunc(m.key.rows, func(row response.KeyRow) bool { return row.Key.Key() == "0" })
	if all.zeros+all.ones == all.answers && beyondBinary &&
		(allAlien || all.zeros > 0 && !zeroIsOption || all.answers >= leastAllOnes) {
		return m.looksScored(first, "0 or 1")
	}
	if all.verdicts == all.answers && allAlien {
		return m.looksScored(first, "true or false")
	}
	if all.right == 0 && (allAlien && all.answers > 1 || all.answers >= leastNoneRight) {
		alien = first
	}
	if alien == nil {
		return nil
	}
	f := faultf("no answer to item %s matches its key: the key is %s, and the answers are such as %s",
		alien.id, alien.keys()[0].value, alien.evidence.example)
	recode := func(expression string) setting {
		return setting{
			keyOption.Key, strings.Replace(m.key.recoding, "%s", fmt.Sprintf(expression, m.key.keyColumn), 1),
		}
	}
	switch class := alien.keys()[0].class; {
	case m.key.recoding == "" || !allAlien:
	case class == letters && all.classes == numbers && all.zeros == 0:
		f = f.mend("1 stands for A, 2 for B and so on", recode("unicode(upper(%s)) - 64"))
	case class == numbers && all.classes == letters && !zeroIsOption:
		f = f.mend("A stands for 1, B for 2 and so on", recode("char(%s + 64)"))
	}
	return f.advise("write the key as the answers are written")
}

func (m *marker) looksScored(it *markedItem, scores string) error {
	f := faultf("every answer is %s, as scores are, but they are read against a key, in which item %s has %s",
		scores, it.id, it.keys()[0].value)
	if m.recalled {
		return f.mend("they are already scored", setting{readingOption.Key, plain})
	}
	return f.advise("if they are already scored, leave key= out")
}
