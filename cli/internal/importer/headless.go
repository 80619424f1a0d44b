package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// refuseHeadless stops a file whose first person would be taken for the names of the columns.
func (j *job) refuseHeadless() error {
	if j.options.Header != HeaderChecked || !j.headerLooksLikeData() {
		return nil
	}
	first := j.layout.first
	remedy := "Give --noheader if it is data, or --header if it is not"
	if widths := suggestWidths(j.sample); widths != "" && j.layout.width <= 2 {
		remedy = fmt.Sprintf("Give --widths %s to cut it into one column for each answer, "+
			"or --noheader to keep it whole", widths)
	}
	return fmt.Errorf("%s looks like data, not column names: %s. %s",
		j.place(first.line), excerpt(first.cells...), remedy)
}

// headerLooksLikeData goes by the columns of numbers where there are any: a word above one of them is a name, and
// numbers above all of them are data. Otherwise half the first row must resemble what stands below it.
func (j *job) headerLooksLikeData() bool {
	var numbers []int64 // that head columns of numbers
	allWhole := true
	hasName := false
	resembling := 0
	for i, cell := range j.layout.first.cells[:j.layout.width] {
		var alone survey
		isText := cell != "" && alone.add(1, cell)
		c := &j.columns[i]
		switch {
		case !c.holdsNumbers('.') && !c.holdsNumbers(','):
			hasName = hasName || isText
			if j.resemblesColumn(i) {
				resembling++
			}
		case isText && alone.code.line == 0:
			return false
		case alone.filled > alone.placeholders:
			n, _ := parsePlainInteger(cell)
			numbers = append(numbers, n)
			allWhole = allWhole && alone.integers > 0
		}
	}
	if len(numbers) == 0 {
		return 2*resembling >= j.layout.width
	}
	// Items may be numbered upwards beside a named column: name, 1, 2, 3.
	rising := slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == len(numbers)
	numberedItems := hasName && allWhole && len(numbers) >= 3 && rising && !j.resemblesColumn(0)
	return !numberedItems
}

// resemblesColumn reports whether the first row's cell recurs in its column, as an answer does, or has the pattern of
// every cell below it, as an id or a response string does.
func (j *job) resemblesColumn(i int) bool {
	header := j.layout.first.cells
	head := header[i]
	var filled, equal, alike int
	for _, r := range j.layout.body {
		if i >= len(r.cells) || r.cells[i] == "" || len(header) > 1 && slices.Equal(r.cells, header) {
			continue
		}
		filled++
		if r.cells[i] == head {
			equal++
		}
		if pattern(r.cells[i]) == pattern(head) {
			alike++
		}
	}
	// A second header row may repeat a name once.
	if equal >= 2 || equal == 1 && alike == filled && filled > 1 {
		return true
	}
	isCode := strings.ContainsFunc(head, unicode.IsDigit) || len(head) > fewestAnswers && head == strings.ToUpper(head)
	return isCode && filled > 1 && alike == filled
}

// pattern writes each run of digits as 9 and each capital as A, so that S9 and S10 are alike, and so are ABDC and CCAB.
func pattern(cell string) string {
	var shape []rune
	for _, r := range cell {
		switch {
		case 'A' <= r && r <= 'Z':
			shape = append(shape, 'A')
		case !unicode.IsDigit(r):
			shape = append(shape, r)
		case len(shape) == 0 || shape[len(shape)-1] != '9':
			shape = append(shape, '9')
		}
	}
	return string(shape)
}
