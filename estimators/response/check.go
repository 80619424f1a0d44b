package response

import "fmt"

// CheckRange fails on the first score that is not below its item's number of
// categories. Holder names what sets that number, and advice adds to the remedies.
func (d *Data) CheckRange(categories func(item int) int, holder, advice string) error {
	for item := range d.Items {
		room := categories(item)
		if top := d.highest(item); top >= room {
			if advice != "" {
				advice = ", or " + advice
			}
			return d.badScore(item, func(other int) bool { return top >= categories(other) },
				fmt.Sprintf("%s has room for %d to %d", holder, d.Lowest, d.Lowest+room-1), advice)
		}
	}
	return nil
}

func (d *Data) highest(item int) int { return len(d.Tallies[item].Scores) - 1 }

// CheckGaps fails if an item skips a score between two that it has, or if no
// item has the lowest score while some have more than two.
func (d *Data) CheckGaps(applies func(item int) bool) error {
	var used [MaxCategories]bool
	for _, tally := range d.Tallies {
		for score, n := range tally.Scores {
			used[score] = used[score] || n > 0
		}
	}
	for item, tally := range d.Tallies {
		started := false
		for score, n := range tally.Scores {
			if n == 0 && applies(item) && len(tally.Scores) > 2 && (started || !used[score]) {
				return d.badScore(item, func(other int) bool { return d.Tallies[other].Scores[score] == 0 },
					fmt.Sprintf("nobody has score %d on that item", d.Lowest+score),
					", or recode the item's scores so that they leave no gap")
			}
			started = started || n > 0
		}
	}
	return nil
}

// badScore returns the error for an item's highest score. Alike says of another
// item with that score whether it has the same fault.
func (d *Data) badScore(item int, alike func(other int) bool, reason, advice string) error {
	score, first, like, anyLowest := d.highest(item), -1, 0, false
	for person, answers := range d.Answers {
		for _, cell := range answers {
			anyLowest = anyLowest || cell.Score() == 0
			if cell.Score() == score && alike(cell.Item()) {
				like++
			}
			if first < 0 && cell == NewCell(item, score) {
				first = person
			}
		}
	}
	code := d.Lowest + score
	remedy := fmt.Sprintf("if %d means not given, add 'missing=%[1]d'%s", code, advice)
	if !anyLowest {
		remedy = fmt.Sprintf("if the codes start at %d, add 'lowest=%[1]d'; %s", d.Lowest+1, remedy)
	}
	return fmt.Errorf("score %d of person %s on item %s (%s): %s; %s", code, d.Persons[first], d.Items[item], RowsLike(like), reason, remedy)
}

// RowsLike words how many rows share a fault.
func RowsLike(n int) string {
	if n == 1 {
		return "1 row like it"
	}
	return fmt.Sprintf("%d rows like it", n)
}
