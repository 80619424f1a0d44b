package reader

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// label returns what a row is called: its person's id, or if that is blank, the text in its first column.
func (w *wideGatherer) label(cells *host.Cells, row int) string {
	if w.person == absent {
		return ""
	}
	if id := cells.At(row + w.person); !host.Blank(id) {
		return id.Text
	}
	return cells.At(row + w.sheet.first).Text
}

// labelledSummary reports whether a row's label says that it sums up the others.
func (w *wideGatherer) labelledSummary(cells *host.Cells, row int) bool {
	label := w.label(cells, row)
	return label != "" && summaryLabels.has(label) && summariesOption.Get(w.Values) != keepSummaries
}

// Labels that mark a summary only beside values that no person has, since persons have such names.
var weakSummaryLabels = words("mean sum avg sd stdev median min max minimum maximum count n p 最高分 最低分 中位数")

// summarises reports whether one of the last rows is figures about the rows
// before it. It must have values that none of them has, and either be no
// person's or hold the mean, the sum, the number wrong or a
// percentage in each column.
func (w *wideGatherer) summarises(cells *host.Cells, row int) bool {
	if w.labelledSummary(cells, row) {
		return true
	}
	if summariesOption.Get(w.Values) == keepSummaries || len(w.persons.ids) < leastSummarised {
		return false
	}
	var novel, numbers, means, sums, misses, percents int
	for item, column := range w.sheet.items {
		v := cells.At(row + column.place)
		m := w.scorer.meaning(v)
		if m.symbol == notGiven || m.symbol == skipped {
			continue
		}
		mark := m.mark
		if m.symbol != irregular {
			mark = float64(m.symbol)
		}
		n, sum, seen := w.columnSoFar(item, mark)
		if w.marker != nil {
			seen = mark == math.Trunc(mark) || math.IsNaN(mark)
		}
		numbers++
		if strings.HasSuffix(v.Text, "%") {
			// In a sheet of percentages, one more is nothing new.
			seen = seen && !math.IsNaN(mark) || w.marker == nil && w.hasPercentages(item)
			percents++
		}
		novel += count(!seen)
		lowest := float64(w.scorer.lowest)
		// A platform may divide by the answers or by the persons.
		means += count(roundsTo(sum/n+lowest, mark+lowest) || roundsTo(sum/float64(len(w.persons.ids)), mark))
		sums += count(roundsTo(sum+n*lowest, mark+lowest))
		misses += count(n-sum == mark)
	}
	if novel == 0 {
		return w.summarised && w.weaklyLabelled(cells, row)
	}
	nobody := w.person != absent && host.Blank(cells.At(row+w.person))
	suspect := nobody || w.summarised || w.weaklyLabelled(cells, row)
	return suspect && 2*novel >= numbers || novel >= 2 && max(means, sums, misses, percents) == numbers
}

// hasPercentages reports whether the rows so far have a percentage for an item.
func (w *wideGatherer) hasPercentages(item int) bool {
	for symbol, times := range w.counts[item] {
		if times > 0 && strings.HasSuffix(w.scorer.entry(item, symbol).value.Text, "%") {
			return true
		}
	}
	return false
}

// leastSummarised is the fewest persons whose mean can be told from a person's marks.
const leastSummarised = 3

func (w *wideGatherer) weaklyLabelled(cells *host.Cells, row int) bool {
	return weakSummaryLabels.has(w.label(cells, row))
}

// columnSoFar returns the number and the sum of an item's marks, and whether a mark is among them.
func (w *wideGatherer) columnSoFar(item int, mark float64) (n, sum float64, seen bool) {
	if w.marker != nil {
		return 0, math.NaN(), false
	}
	for symbol, times := range w.counts[item] {
		if own := w.scorer.entry(item, symbol).mark; times > 0 && !math.IsNaN(own) {
			n += float64(times)
			sum += float64(times) * own
			seen = seen || own == mark
		}
	}
	return n, sum, seen
}

// roundsTo reports whether a figure could have been written so, to one decimal or more.
func roundsTo(figure, written float64) bool {
	tolerance := 0.0051
	if rounded(10*written) == math.Round(10*written) {
		tolerance = 0.051
	}
	return math.Abs(figure-written) <= tolerance
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// summaryFault passes over a row of summaries, or returns the error for it.
// Left is the number of rows from it to the end, or 0 if that is not known.
func (w *wideGatherer) summaryFault(cells *host.Cells, row, left int) error {
	w.rows++
	w.summarised = true
	if summariesOption.Get(w.Values) == skipSummaries {
		return nil
	}
	which := fmt.Sprintf("row %d", w.rows)
	if left == 1 {
		which = "the last row"
	} else if left > 1 {
		which += ", one of the last rows"
	}
	label := ""
	if w.person != absent && !host.Blank(cells.At(row+w.person)) {
		label = fmt.Sprintf(" (%s)", cells.At(row+w.person))
	}
	return faultf("%s of %s%s holds averages or totals, and not a person's answers", which, w.name, label).
		mend("rows that sum up the others are to be dropped", setting{summariesOption.Key, skipSummaries}).
		advise("summaries=keep reads such a row as a person")
}

// checkSummaryPersons refuses a person of the long layout whose id says that it sums up the others.
func (g *gatherer) checkSummaryPersons() error {
	// Only the ends are looked at, since that is where a summary is appended or sorted to.
	ids := g.persons.ids
	ends := slices.Concat(ids[:min(len(ids), tailRows)], ids[max(0, len(ids)-tailRows):])
	i := slices.IndexFunc(ends, func(id response.ID) bool { return summaryLabels.has(id.Text) })
	if i < 0 || summariesOption.Get(g.Values) == keepSummaries {
		return nil
	}
	return faultf("person %s of %s stands for averages or totals", ends[i], g.name).
		advise("leave those rows out with WHERE; summaries=keep reads them as a person's")
}
