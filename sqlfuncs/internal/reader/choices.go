package reader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// ErrTooManyChoices is in the error for an item whose raw answers are too varied to keep apart.
var ErrTooManyChoices = errors.New("different answers")

// choice is one of the raw answers to an item that keeps them apart.
type choice struct {
	answer
	isKey   bool
	version version
}

func (it *markedItem) findChoice(a *answer, v version) int {
	ticks := slices.ContainsFunc(it.choices, func(c choice) bool { return c.isKey && c.isList })
	return slices.IndexFunc(it.choices, func(c choice) bool {
		return (it.closed || c.version.form == v.form) && (a.matches(&c.answer) || ticks && a.ticks == c.ticks)
	})
}

// choose returns the number of a choice, which it adds if it is new.
func (it *markedItem) choose(a *answer, v version) (int, error) {
	if i := it.findChoice(a, v); i >= 0 {
		return i, nil
	}
	if it.closed {
		var known []response.ID
		for _, c := range it.choices {
			known = append(known, c.value)
		}
		return 0, faultf("item %s has the answer %s, and the model knows only %s", it.id, a.value,
			response.Sample(known)).
			advise("correct it, or if it means not given, add it to missing=")
	}
	if len(it.choices) == response.MaxCategories {
		return 0, fmt.Errorf("item %s has %d or more %w and the limit is %d; group the rare ones in a query",
			it.id, len(it.choices)+1, ErrTooManyChoices, response.MaxCategories)
	}
	it.choices = append(it.choices, choice{*a, false, v})
	return len(it.choices) - 1, nil
}

// sortedChoices returns an item's choices in an order that does not depend on
// that of the rows, and the new number of each. The model's order stays.
func (it *markedItem) sortedChoices() (choices []response.Choice, scores []int) {
	order := sortedIndices(len(it.choices), func(i, j int) int {
		a := it.choices[i]
		b := it.choices[j]
		if it.closed {
			return 0
		}
		return cmp.Or(strings.Compare(a.version.form, b.version.form), compareAnswers(a.answer, b.answer))
	})
	scores = make([]int, len(order))
	for score, i := range order {
		c := it.choices[i]
		choices = append(choices, response.Choice{Value: c.value, IsKey: c.isKey, Version: c.version.label})
		scores[i] = score
	}
	return choices, scores
}

// compareAnswers puts numbers first, then text in any case, then the blank.
func compareAnswers(a, b answer) int {
	rank := func(a answer) int { return count(a.class != numbers) + count(a.value == host.Null) }
	lower := func(a answer) string { return strings.ToLower(a.value.Key()) }
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.number, b.number), strings.Compare(lower(a), lower(b)))
}

// describe adds to the data what is known of the items with raw answers. Scores
// holds each item's score for each symbol, or nil where the two are the same.
func (m *marker) describe(data *response.Data, scores [][]int) [][]int {
	if scores == nil {
		scores = make([][]int, len(data.Items))
	}
	if m.request.Choices {
		data.Choices = make([][]response.Choice, len(data.Items))
	}
	for item := range m.items {
		switch it := &m.items[item]; {
		case it.nominal:
			if data.Choices == nil {
				data.Choices = make([][]response.Choice, len(data.Items))
			}
			data.Choices[item], scores[item] = it.sortedChoices()
		case it.raw:
			if len(data.Tallies[item].Scores) > 2 {
				scores[item] = make([]int, skipped+1)
				scores[item][1] = 1
			}
			if it.points != 0 && it.points != 1 {
				setMarks(data, item, []float64{0, it.points})
			}
		}
	}
	if m.keyed() {
		data.Reading.Key = m.key.rows
	}
	return scores
}
