package render

import (
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Wrap cuts text into lines of at most width terminal cells, after a space or
// a comma where it can.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if cells.StringWidth(line) <= width {
			lines = append(lines, line)
			continue
		}
		for line != "" {
			end := lineEnd(line, width)
			lines = append(lines, strings.TrimRight(line[:end], " "))
			line = line[end:]
		}
	}
	return lines
}

// lineEnd returns how many bytes of text go on one line: one character at least.
func lineEnd(text string, width int) int {
	used := 0
	lastBreak := 0
	for characters := graphemes.FromString(text); characters.Next(); {
		at := characters.Start()
		character := characters.Value()
		used += cells.StringWidth(character)
		if used > width && at > 0 {
			switch {
			case character == " ":
				return at + 1
			case lastBreak > 0:
				return lastBreak
			}
			return at
		}
		if character == " " || character == "," {
			lastBreak = at + 1
		}
	}
	return len(text)
}

// Grid lays names out down aligned columns that fit in width, or one to a line
// if width is 0.
func Grid(names []string, width int) []string {
	const gap = 2
	c := column{width: textWidth(strings.Join(names, "\n")) + gap}
	across := max(1, width/c.width)
	lines := make([]string, (len(names)+across-1)/across)
	for i, name := range names {
		if i+len(lines) < len(names) {
			name = c.pad(name)
		}
		lines[i%len(lines)] += name
	}
	return lines
}

// Definitions lays out pairs of a term and its meaning, wrapped to width. A
// long term gets a line of its own.
func Definitions(pairs [][2]string, width int) []string {
	const indent, longestTerm = "  ", 28
	var terms column
	for _, pair := range pairs {
		if w := textWidth(pair[0]); w <= longestTerm {
			terms.width = max(terms.width, w)
		}
	}
	var lines []string
	for _, pair := range pairs {
		term := pair[0]
		if textWidth(term) > terms.width {
			lines = append(lines, indent+term)
			term = ""
		}
		for _, line := range Wrap(pair[1], max(narrowestText, width-terms.width-2*len(indent))) {
			lines = append(lines, indent+terms.pad(term)+indent+line)
			term = ""
		}
	}
	return lines
}
