package reader

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// checkRepeats fails if a person has two scores on an item, unless two raters gave them.
func (g *gatherer) checkRepeats(data *response.Data) error {
	var (
		first   string
		repeats int
		// scored holds, for one person, the items and raters that have been met.
		scored []uint64
	)
	for person, answers := range data.Answers {
		scored = scored[:0]
		for i, cell := range answers {
			pair := uint64(cell.Item()) << 32
			if data.RatedBy != nil {
				pair |= uint64(data.RatedBy[person][i])
			}
			scored = append(scored, pair)
		}
		slices.Sort(scored)
		for i := 1; i < len(scored); i++ {
			if scored[i] != scored[i-1] {
				continue
			}
			if repeats == 0 {
				first = fmt.Sprintf("person %s answered item %s", data.Persons[person], data.Items[scored[i]>>32])
			}
			repeats++
		}
	}
	if repeats == 0 {
		return nil
	}
	f := faultf("%s more than once (%s)", first, response.RowsLike(repeats))
	if raters := g.header.Usual(raterNames); raters != nil && g.rater == absent {
		name := g.header[raters[0]]
		return f.mend(name+" says who gave each score", setting{raterOption.Key, name}).
			advise("if they are attempts, give repeats=first, last or all")
	}
	order := g.likelyOrder("")
	if order == "" {
		return f.advise("keep one attempt with repeats=first or repeats=last and order=COLUMN, " +
			"or count every one with repeats=all")
	}
	return f.mend("the last attempt counts", setting{repeatsOption.Key, keepLast}, setting{orderOption.Key, order}).
		advise("repeats=first keeps the first attempt, and repeats=all counts every one")
}
