package render

import "strings"

// Wrap cuts text into lines of at most width terminal cells, after a space or
// a comma where it can.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if cells.StringWidth(line) > width {
			for end := lineEnd(line, width); end < len(line); end = lineEnd(line, width) {
				lines, line = append(lines, strings.TrimRight(line[:end], " ")), line[end:]
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// lineEnd returns how many bytes of text go on one line: one character at least.
func lineEnd(text string, width int) int {
	used, lastBreak := 0, 0
	for at, r := range text {
		if used += cells.RuneWidth(r); used > width && at > 0 {
			switch {
			case r == ' ':
				return at + 1
			case lastBreak > 0:
				return lastBreak
			}
			return at
		}
		if r == ' ' || r == ',' {
			lastBreak = at + 1
		}
	}
	return len(text)
}
