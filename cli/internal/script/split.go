// Package script cuts a shell script into SQL statements and dot commands.
package script

import "strings"

// Command is one SQL statement or one dot command.
type Command struct {
	Text string
	Line int // where it starts, from 1
	Dot  bool
}

// Splitter takes a script line by line. Its zero value is ready to use.
type Splitter struct {
	line    int
	start   int             // the line of the pending statement's first token
	pending strings.Builder // that statement's text on earlier lines
	closer  string          // what ends the open quote or comment
	phase   phase
}

// Pending reports whether a statement or a comment is unfinished.
func (s *Splitter) Pending() bool {
	return s.phase != between || s.closer != ""
}

// Line takes the next line, with its line break, and returns the commands
// that end on it.
func (s *Splitter) Line(line string) []Command {
	s.line++
	if trimmed := strings.Trim(line, spaces); !s.Pending() && trimmed != "" {
		switch trimmed[0] {
		case '.':
			return []Command{{Text: trimmed, Line: s.line, Dot: true}}
		case '#':
			return nil
		}
	}
	var commands []Command
	from := 0
	for at := 0; at < len(line); {
		token, size := s.scan(line[at:])
		if token != "" {
			before := s.phase
			s.phase = before.next(token)
			if before == between {
				s.start = s.line
				from = at
			} else if s.phase == between {
				s.pending.WriteString(line[from : at+size])
				commands = append(commands, s.take())
			}
		}
		at += size
	}
	if s.phase != between {
		s.pending.WriteString(line[from:])
	}
	return commands
}

// Finish returns the last statement if it lacks its semicolon.
func (s *Splitter) Finish() []Command {
	unfinished := s.phase != between
	s.phase = between
	s.closer = ""
	if !unfinished {
		return nil
	}
	return []Command{s.take()}
}

func (s *Splitter) take() Command {
	defer s.pending.Reset()
	return Command{Text: s.pending.String(), Line: s.start}
}

const spaces = " \t\r\n\f"

// scan measures the first lexical unit of text. The token is empty for space,
// comments and the inside of quotes.
func (s *Splitter) scan(text string) (token string, size int) {
	switch c := text[0]; {
	case s.closer != "":
		inside, _, closed := strings.Cut(text, s.closer)
		size = len(inside)
		if closed {
			size += len(s.closer)
			s.closer = ""
		}
		return "", size
	case strings.IndexByte(spaces, c) >= 0:
		return "", 1
	case strings.HasPrefix(text, "--"):
		return "", len(text)
	case strings.HasPrefix(text, "/*"):
		s.closer = "*/"
		return "", 2
	case c == '\'' || c == '"' || c == '`':
		s.closer = text[:1]
	case c == '[':
		s.closer = "]"
	}
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	size = max(size, 1)
	return text[:size], size
}

// IsName reports whether text has the form of an unquoted SQL name.
func IsName(text string) bool {
	token, _ := new(Splitter).scan(text + " ")
	return text != "" && token == text && isWordByte(text[0]) && text[0] > '9'
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
