package script

import "strings"

// phase follows a statement just far enough to tell which semicolon ends it:
// the first, except in CREATE TRIGGER, which runs on to "; END ;".
type phase int

const (
	between phase = iota
	plain
	afterExplain
	afterCreate
	inTrigger
	triggerSemicolon
	triggerEnd
)

func (p phase) next(token string) phase {
	is := func(keyword string) bool { return strings.EqualFold(token, keyword) }
	if token == ";" {
		if p == inTrigger || p == triggerSemicolon {
			return triggerSemicolon
		}
		return between
	}
	switch p {
	case between, afterExplain:
		if is("explain") || p == afterExplain && (is("query") || is("plan")) {
			return afterExplain
		}
		if is("create") {
			return afterCreate
		}
	case afterCreate:
		if is("temp") || is("temporary") {
			return afterCreate
		}
		if is("trigger") {
			return inTrigger
		}
	case inTrigger, triggerSemicolon, triggerEnd:
		if p == triggerSemicolon && is("end") {
			return triggerEnd
		}
		return inTrigger
	}
	return plain
}
