package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// skipFiller drops leading spaces, comments and semicolons.
func skipFiller(sql string) string {
	for {
		switch sql = strings.TrimLeft(sql, " \t\r\n\f;"); {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			return sql
		}
	}
}

var otherStatements = strings.Fields("alter analyze attach begin commit create delete detach drop end explain " +
	"insert pragma reindex release replace rollback savepoint update vacuum")

func (s *Source) openQuery(text string) error {
	text = skipFiller(text)
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
	word := strings.ToLower(text[:len(text)-len(rest)])
	notReadOnly := fmt.Errorf("%s is not a read-only query; a source is a table, a view or one SELECT", s.Name)
	// Some pragmas act when they are compiled, so only a query gets that far.
	switch {
	case rest != "" && slices.Contains(otherStatements, word):
		return notReadOnly
	case rest == "" || word != "select" && word != "with" && word != "values":
		return fmt.Errorf("%w %s; give a table, a view or a SELECT (which cannot see the calling statement's WITH "+
			"tables)", ErrNotFound, s.Name)
	}
	statement, err := s.conn.Describe(text)
	switch {
	case err != nil:
		return s.failed(err)
	case !statement.ReadOnly:
		return notReadOnly
	case skipFiller(text[statement.Length:]) != "":
		return fmt.Errorf("%s holds more than one statement; a source is one read-only query", s.Name)
	case statement.Parameters > 0:
		return fmt.Errorf("%s has a parameter, which nothing could bind; write its value into the query", s.Name)
	}
	// The ending closes either kind of comment, and is itself one otherwise.
	s.Columns = statement.Columns
	s.query = strings.TrimSuffix(text[:statement.Length], ";") + "\n/**/"
	return nil
}
