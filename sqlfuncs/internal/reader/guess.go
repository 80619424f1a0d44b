package reader

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// sampledColumn is one column of a sample, with its values numbered.
type sampledColumn struct {
	column   int
	numbers  []int32
	distinct int
	// marks says that nearly every value is a mark.
	marks bool
}

func (h *heldRows) column(column int) *sampledColumn {
	c := &sampledColumn{column: column}
	values := newInterner(host.Blank)
	others := 0
	for i := column; i < h.cells.Len(); i += h.width {
		c.numbers = append(c.numbers, values.at(&h.cells, i))
		_, _, isMark := readMark(h.cells.At(i))
		others += count(!isMark && !isUsualCode(h.cells.At(i)))
	}
	c.distinct = len(values.ids)
	c.marks = float64(others) <= mostNoteShare*float64(len(c.numbers))
	return c
}

// crosses reports whether two columns are like persons and items: the values of
// each come again and again, and yet few pairs of them do.
func (c *sampledColumn) crosses(other *sampledColumn) bool {
	const leastNewPairs = 0.8 // of the rows; the rest may be second attempts
	rows := len(c.numbers)
	if c == other || 2*max(c.distinct, other.distinct) > rows || min(c.distinct, other.distinct) < 2 {
		return false
	}
	pairs := map[[2]int32]bool{}
	for row, number := range c.numbers {
		pairs[[2]int32{number, other.numbers[row]}] = true
	}
	return float64(len(pairs)) >= leastNewPairs*float64(rows)
}

// A table with a row for each answer has few columns, and enough rows to show it.
const mostLongColumns, leastLongRows = 12, 20

// guessRoles returns the columns of person, item and score if a sample has a row
// for each answer, and otherwise nil. It keeps those that the plan has found.
func (p *plan) guessRoles(sample *heldRows) map[*role]int {
	if sample.width > mostLongColumns || sample.cells.Len() < leastLongRows*sample.width {
		return nil
	}
	var all []*sampledColumn
	for column := range sample.width {
		all = append(all, sample.column(column))
	}
	candidates := func(r *role) []*sampledColumn {
		if p.place(r) != absent {
			return []*sampledColumn{all[p.columns[p.place(r)]]}
		}
		return slices.DeleteFunc(slices.Clone(all), func(c *sampledColumn) bool {
			return slices.Contains(p.columns, c.column)
		})
	}
	var guesses []map[*role]int
	for _, person := range candidates(personRole) {
		for _, item := range candidates(itemRole) {
			// With neither named, the persons are taken to be the more numerous.
			unnamed := p.place(personRole) == absent && p.place(itemRole) == absent
			if unnamed && person.distinct <= item.distinct || !person.crosses(item) {
				continue
			}
			for _, score := range candidates(scoreRole) {
				isScore := score.marks && 1 < score.distinct && score.distinct <= response.MaxCategories
				if score != person && score != item && (isScore || p.place(scoreRole) != absent) {
					guesses = append(guesses,
						map[*role]int{personRole: person.column, itemRole: item.column, scoreRole: score.column})
				}
			}
		}
	}
	// Several columns of scores beside two that cross, such as class and seat, make a wide table.
	if len(guesses) != 1 {
		return nil
	}
	return guesses[0]
}

// reviseLayout makes an error advise the names of the columns, if the sample shows that its layout is long.
func (p *plan) reviseLayout(f *fault, sample *heldRows) {
	guess := p.guessRoles(sample)
	if guess == nil {
		return
	}
	*f = fault{problem: f.problem}
	for _, r := range []*role{personRole, itemRole, scoreRole} {
		if name := p.header[guess[r]]; p.place(r) == absent {
			f = f.mend(name+" is the "+r.key, setting{r.key, name})
		}
	}
}
