package script

import "strings"

// OneLine rewrites typed SQL as a single line of the same meaning, for the
// history. It returns "" if a quote spans lines, since no line would do.
func OneLine(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var s Splitter
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if s.closer != "" && s.closer != "*/" {
			return ""
		}
		end := 0
		for end < len(line) && (s.closer != "" || !strings.HasPrefix(line[end:], "--")) {
			_, size := s.scan(line[end:])
			end += size
		}
		line = strings.Trim(line[:end], spaces)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// Cursor describes the end of unfinished SQL, for completion.
type Cursor struct {
	Function string // whose parentheses it is in, if any
	Quote    byte   // that is open, or 0
	Word     string // the name being typed, or all that follows the open quote
}

// CursorAt describes the end of text.
func CursorAt(text string) Cursor {
	var s Splitter
	calls := []string{""}
	previous := ""
	wordSize := 0
	for line := range strings.Lines(text) {
		for at := 0; at < len(line); {
			quoted := s.closer != ""
			token, size := s.scan(line[at:])
			if token == "(" {
				calls = append(calls, strings.ToLower(previous))
			} else if token == ")" && len(calls) > 1 {
				calls = calls[:len(calls)-1]
			}
			if token != "" {
				previous = token
			}
			inWord := token != "" && isWordByte(token[0]) || quoted && s.closer != ""
			at += size
			if inWord {
				wordSize += size
			} else {
				wordSize = 0
			}
		}
	}
	cursor := Cursor{Function: calls[len(calls)-1], Word: text[len(text)-wordSize:]}
	if len(s.closer) == 1 {
		cursor.Quote = s.closer[0]
	}
	return cursor
}
