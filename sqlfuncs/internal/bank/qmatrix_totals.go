package bank

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

var (
	// tallyHeads head a column or a row of totals, or the items' marks. They are no skill's name.
	tallyHeads = source.Header{
		"total", "totals", "row_total", "grand_total", "total_skills", "total_attributes", "n_skills", "n_attributes",
		"num_skills", "num_attributes", "skill_count", "attribute_count", "row_sum", "row_sums", "points", "marks",
		"max_score", "合计", "总计", "总数", "总分", "分值", "满分",
	}
	// doubtfulHeads may do so too, or name a skill.
	doubtfulHeads = source.Header{"sum", "count", "n", "求和", "计数", "数量", "个数"}
)

// dropTotalRow takes out a last row that counts the items of each attribute.
func (t *qTable) dropTotalRow() {
	last := len(t.rows) - 1
	if last < 1 || len(t.Columns) < 2 || slices.Concat(tallyHeads, doubtfulHeads).Find(t.rows[last][0].Text) == nil {
		return
	}
	for column := 1; column < len(t.Columns); column++ {
		stated, isNumber := host.Number(t.rows[last][column])
		if isNumber && stated != sumOfCells(t.column(column)[:last]) || !isNumber && !host.Blank(t.rows[last][column]) {
			return
		}
	}
	t.rows = t.rows[:last]
}

// sumOfCells adds up numbers, and counts a tick as 1.
func sumOfCells(cells []host.Value) (sum float64) {
	for _, v := range cells {
		if x, isNumber := host.Number(v); isNumber {
			sum += x
		} else if yes, _ := isTicked(v); yes {
			sum++
		}
	}
	return sum
}

// dropTotalColumns takes out the columns of a wide Q-matrix that count, and so are no attributes.
func (t *qTable) dropTotalColumns() error {
	var attributes, counting []int
	for _, column := range t.rest {
		name := t.Columns[column]
		switch {
		case !t.isPositive(column):
			attributes = append(attributes, column)
		case !t.isSwitch(column) || tallyHeads.Find(name) != nil || doubtfulHeads.Find(name) != nil:
			counting = append(counting, column)
		default:
			attributes = append(attributes, column) // one that every item needs, such as a general factor
		}
	}
	if attributes == nil {
		return nil
	}
	for _, column := range counting {
		name := t.Columns[column]
		isSum := len(attributes) > 1 && t.isSumOf(column, attributes)
		switch {
		case !t.isSwitch(column):
			if isSum || countsRows(t.column(column)) || slices.Concat(tallyHeads, doubtfulHeads).Find(name) != nil {
				t.take(column)
			}
		case tallyHeads.Find(name) != nil && !t.allowsGeneral:
			t.take(column)
		case isSum:
			return fmt.Errorf("its column %s is 1 for every item, and so is the sum of the other columns; "+
				"if it is that sum, leave it out; if every item measures it, give it another name", name)
		}
	}
	return nil
}

// isPositive reports whether a column has a number above 0 in every row.
func (t *qTable) isPositive(column int) bool {
	return len(t.rows) > 0 && !slices.ContainsFunc(t.rows, func(row []host.Value) bool {
		x, isNumber := host.Number(row[column])
		return !isNumber || x <= 0
	})
}

func (t *qTable) isSumOf(column int, others []int) bool {
	cells := make([]host.Value, len(others))
	return !slices.ContainsFunc(t.rows, func(row []host.Value) bool {
		for i, other := range others {
			cells[i] = row[other]
		}
		stated, _ := host.Number(row[column])
		return stated != sumOfCells(cells)
	})
}
