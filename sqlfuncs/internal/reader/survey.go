package reader

import (
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// profile is what the first rows hold in one column that may be an item.
type profile struct {
	itemColumn
	values []host.Value
	// marks has one for each row: NaN for a word, and 0 for what is not given.
	marks []float64
	// given counts the cells that hold an answer; words, those that are neither
	// a mark nor a usual code; distinct, the different answers.
	given, words, distinct int
	least, most            float64
}

// survey looks at the first rows. It finds further headers, drops a column of
// row numbers, and fails if other columns are plainly not items.
func (w *wideGatherer) survey() error {
	rows := make([][]host.Value, min(headRows, w.held.Len()/len(w.columns)))
	for i := range rows {
		rows[i] = make([]host.Value, len(w.columns))
		for place := range rows[i] {
			rows[i][place] = w.held.At(i*len(w.columns) + place)
		}
	}
	w.headings = w.countHeadings(rows)
	rows = slices.DeleteFunc(rows[w.headings:], func(row []host.Value) bool {
		nobodys := w.person != absent && host.Blank(row[w.person]) && weakSummaryLabels.has(row[w.sheet.first].Text)
		return nobodys || source.Empty(row) || slices.ContainsFunc(row, func(v host.Value) bool {
			return summaryLabels.has(v.Text)
		})
	})
	profiles := make([]*profile, len(w.sheet.items))
	for i, item := range w.sheet.items {
		profiles[i] = w.profile(item, rows)
	}
	for len(profiles) > 1 && w.namesRows(profiles[0]) {
		if w.person == absent {
			w.person = profiles[0].place
		}
		profiles = profiles[1:]
		w.sheet.items = w.sheet.items[1:]
	}
	return w.checkColumns(profiles)
}

func (w *wideGatherer) profile(item itemColumn, rows [][]host.Value) *profile {
	p := &profile{itemColumn: item, least: math.Inf(1), most: math.Inf(-1)}
	seen := map[host.Value]bool{}
	for _, row := range rows {
		v := row[item.place]
		m := w.scorer.meaning(v)
		mark := 0.0
		if m.symbol != notGiven && m.symbol != skipped && !isUsualCode(v) {
			mark = m.mark
			if m.symbol != irregular {
				mark = float64(m.symbol)
			}
			p.given++
			seen[v] = true
			if math.IsNaN(mark) {
				p.words++
			} else {
				p.least = min(p.least, mark)
				p.most = max(p.most, mark)
			}
		}
		p.values = append(p.values, v)
		p.marks = append(p.marks, mark)
	}
	p.distinct = len(seen)
	return p
}

// isUsualCode reports whether a value is a word that often stands among scores.
func isUsualCode(v host.Value) bool {
	if _, isNumber := host.Number(v); isNumber || v.Kind != response.Text {
		return false
	}
	return isDash(v.Text) || absenceWords.has(v.Text) || saysRight(v.Text) || saysWrong(v.Text)
}

// Fewer rows than these could count up, or all differ, by chance.
const leastUnnamedRows, leastCountedRows = 5, 10

// namesRows reports whether a first column holds the row names that R and pandas write.
func (w *wideGatherer) namesRows(p *profile) bool {
	if p.vouched || w.isKnownItem(p.name) {
		return false
	}
	allDiffer := p.distinct == len(p.values)
	bare := source.Bare(p.name)
	switch {
	case bare == "" || strings.HasPrefix(bare, "unnamed") || bare == "rownames":
		return true
	case source.Unnamed(p.name) || bare == "x" || bare == "index" || bare == "row":
		return allDiffer && len(p.values) >= leastUnnamedRows
	}
	countsUp := allDiffer && p.words == 0 && slices.IsSorted(p.marks) && p.most-p.least == float64(len(p.marks)-1)
	return countsUp && len(p.values) >= leastCountedRows
}

// isKnownItem reports whether the model or the key has an item of that name.
func (w *wideGatherer) isKnownItem(name string) bool {
	id := host.Text(name)
	return w.request.Model != nil && w.request.Model.Catalog().Find(id) >= 0 || w.marker.hasKey(id)
}

// mostHeadings is the most further header rows that an export is taken to have.
const mostHeadings = 4

// countHeadings returns how many of the first rows describe the items and are no persons.
func (w *wideGatherer) countHeadings(rows [][]host.Value) (headings int) {
	// Qualtrics ends its headers with a row of JSON.
	isImportID := func(v host.Value) bool { return strings.HasPrefix(v.Text, `{"ImportId"`) }
	for i, row := range rows[:min(len(rows), mostHeadings)] {
		if slices.ContainsFunc(row, isImportID) || i == headings && w.isHeading(row, rows[i+1:]) {
			headings = i + 1
		}
	}
	return headings
}

func (w *wideGatherer) isHeading(row []host.Value, later [][]host.Value) bool {
	if w.person != absent {
		id := row[w.person].Text
		if host.Blank(row[w.person]) {
			id = row[w.sheet.first].Text
		}
		if headingLabels.has(id) || id != "" && source.Bare(id) == source.Bare(w.title(w.person)) {
			return true
		}
	} else if headingLabels.has(row[w.sheet.items[0].place].Text) {
		return true
	}
	// Otherwise it is a row of labels: words that differ from item to item, and are unlike the answers below.
	labels := map[string]bool{}
	unlike := 0
	for _, item := range w.sheet.items {
		v := row[item.place]
		if _, _, isMark := readMark(v); isMark || isUsualCode(v) {
			if !host.Blank(v) {
				return false
			}
			continue
		}
		labels[v.Text] = true
		unlike += count(w.isUnlike(v.Text, item.place, later))
	}
	return len(labels) >= 2 && 2*len(labels) > len(w.sheet.items) && 2*unlike > len(w.sheet.items)
}

// isUnlike reports whether a word heads a column of marks, or of much shorter answers.
func (w *wideGatherer) isUnlike(word string, place int, later [][]host.Value) bool {
	const timesLonger, leastLength = 3, 12
	var marks, shorter int
	for _, row := range later {
		_, _, isMark := readMark(row[place])
		marks += count(isMark || isUsualCode(row[place]))
		shorter += count(timesLonger*len(row[place].Text) <= len(word) && len(word) >= leastLength)
	}
	// Further headers may follow this one.
	enough := max(leastSummarised, len(later)-mostHeadings)
	return w.marker == nil && marks >= enough || shorter >= enough
}
