package importer

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

const blanks = " \t"

// splitAtSpaces cuts a line at each run of spaces and tabs. A cell in double quotes may hold them. A quote inside it
// is doubled or, as R's write.table has it, follows a backslash.
func splitAtSpaces(cells []string, line string) ([]string, error) {
	for line = strings.TrimLeft(line, blanks); line != ""; line = strings.TrimLeft(line, blanks) {
		if line[0] != '"' {
			end := 0
			for end < len(line) && line[end] != ' ' && line[end] != '\t' {
				end++
			}
			cells = append(cells, line[:end])
			line = line[end:]
			continue
		}
		cell, rest, closed := cutQuoted(line)
		if !closed || rest != "" && !strings.Contains(blanks, rest[:1]) {
			return nil, errors.New(strayQuote)
		}
		cells = append(cells, cell)
		line = rest
	}
	return cells, nil
}

func cutQuoted(text string) (cell, rest string, closed bool) {
	var inside strings.Builder
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], `""`) || strings.HasPrefix(text[i:], `\"`) {
			i++
		} else if text[i] == '"' {
			return inside.String(), text[i+1:], true
		}
		inside.WriteByte(text[i])
	}
	return "", "", false
}

// spacedRows splits the lines, and returns nil unless all have the same number of cells. The first may be one short.
func spacedRows(lines []string) [][]string {
	var rows [][]string
	for _, line := range lines {
		cells, err := splitAtSpaces(nil, line)
		if err != nil {
			return nil
		}
		rows = append(rows, cells)
	}
	for i, cells := range rows {
		lacking := len(rows[len(rows)-1]) - len(cells)
		if lacking != 0 && (i > 0 || lacking != 1) {
			return nil
		}
	}
	return rows
}

// looksSpaced tells a table from one column of text that holds spaces, such as "Ann Lee" or "Item 7". Lines above
// the table are allowed for, up to a tenth of the sample.
func looksSpaced(lines []string) bool {
	for top := 0; top <= len(lines)/10 && top < len(lines)-1; top++ {
		if rows := spacedRows(lines[top:]); rows != nil {
			return holdsAnswers(rows)
		}
	}
	return false
}

// holdsAnswers reports whether most cells are numbers or single letters. Failing that, the last column must be
// response strings, or numbers that follow at least two other columns.
func holdsAnswers(rows [][]string) bool {
	body := rows[1:]
	width := len(body[0])
	if width < 2 {
		return false
	}
	answers := 0
	for _, cells := range body {
		for _, cell := range cells {
			if isAnswer(cell) {
				answers++
			}
		}
	}
	everyLast := func(test func(string) bool) bool {
		return !slices.ContainsFunc(body, func(cells []string) bool { return !test(cells[width-1]) })
	}
	isResponseString := func(cell string) bool {
		return len(cell) > fewestAnswers && len(cell) == len(body[0][width-1]) && cell == strings.ToUpper(cell)
	}
	named := len(rows[0]) == width
	return 2*answers > width*len(body) || named && (everyLast(isResponseString) || width > 2 && everyLast(isAnswer))
}

func isAnswer(cell string) bool {
	return utf8.RuneCountInString(cell) == 1 && cell[0] < utf8.RuneSelf || isPlaceholder(cell) ||
		sqliteWouldConvert(cell)
}
