package response

import (
	"fmt"
	"slices"
)

// CheckRange fails on the first item that has more scores than its number of
// categories. Holder names what sets that number, and advice, which may be
// empty, says how to choose a model with room for them.
func (d *Data) CheckRange(categories func(item int) int, holder, advice string) error {
	for item, tally := range d.Tallies {
		room := categories(item)
		if len(tally.Scores) <= room {
			continue
		}
		score := d.OddScore(item)
		code := d.Code(item, score)
		remedy := "recode the item in a query"
		switch {
		case tally.IsStray(score):
			remedy = fmt.Sprintf("correct it, or if it means not given, add 'missing=%s'", code)
		case advice != "":
			remedy = advice
		case room == 2:
			remedy = "if only an item's highest mark is right, add 'marks=full'"
		}
		return fmt.Errorf("score %s %s: %s has room for %d scores, and that item has %d; %s",
			code, d.Locate(item, score), holder, room, len(tally.Scores), remedy)
	}
	return nil
}

// OddScore returns the score that is likeliest to be the one too many: the
// first fraction of a mark, or else the highest that somebody has.
func (d *Data) OddScore(item int) (odd int) {
	scores := d.Tallies[item].Scores
	for score, n := range scores {
		if n == 0 {
			continue
		}
		odd = score
		if mark := d.Mark(item, score); mark != float64(int(mark)) && score < len(scores)-1 {
			break
		}
	}
	return odd
}

// Code returns a score as the source wrote it.
func (d *Data) Code(item, score int) ID {
	return d.Reading.Writer().Codes(d.Items[item], len(d.Tallies[item].Scores))[score]
}

// A score is a stray, and likelier a slip than a mark, if it has at most this share of its item's answers.
const strayShare = 0.02

// IsStray reports whether hardly anybody has a score.
func (t Tally) IsStray(score int) bool { return t.Scores[score] <= strayShare*t.Total() }

// Locate words where a score first stands and how often, as in "of person 7 on item 'q1' (2 rows like it)".
func (d *Data) Locate(item, score int) string {
	cell := NewCell(item, score)
	first := slices.IndexFunc(d.Answers, func(answers []Cell) bool { return slices.Contains(answers, cell) })
	if first < 0 {
		return fmt.Sprintf("on item %s", d.Items[item])
	}
	count := 0
	for _, answers := range d.Answers[first:] {
		for _, other := range answers {
			if other == cell {
				count++
			}
		}
	}
	return fmt.Sprintf("of person %s on item %s (%s)", d.Persons[first], d.Items[item], RowsLike(count))
}

// RowsLike words how many rows share a fault.
func RowsLike(n int) string {
	if n == 1 {
		return "1 row like it"
	}
	return fmt.Sprintf("%d rows like it", n)
}
