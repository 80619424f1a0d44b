package script

import (
	"fmt"
	"strings"
)

// Words cuts a dot command at its spaces. A quote at the start of a word or
// after "=" runs to its partner, and is doubled to stand for itself. Other
// quotes and backslashes are ordinary, as in O'Brien.csv and C:\data.
func Words(command string) ([]string, error) {
	var words []string
	for rest := strings.TrimLeft(command, spaces); rest != ""; rest = strings.TrimLeft(rest, spaces) {
		var word strings.Builder
		for mayQuote := true; rest != "" && strings.IndexByte(spaces, rest[0]) < 0; {
			c := rest[0]
			if !mayQuote || c != '\'' && c != '"' {
				word.WriteByte(c)
				rest = rest[1:]
				mayQuote = c == '='
				continue
			}
			inside, after, closed := strings.Cut(rest[1:], rest[:1])
			if !closed {
				return nil, fmt.Errorf("the quote in %s is never closed", rest)
			}
			word.WriteString(inside)
			rest = after
			if rest != "" && rest[0] == c {
				word.WriteByte(c)
			}
		}
		words = append(words, word.String())
	}
	return words, nil
}
