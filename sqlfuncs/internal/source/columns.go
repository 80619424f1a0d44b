package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// The names by which columns are found. Case, spaces and punctuation are ignored.
var (
	PersonNames = withID("person", "student", "examinee", "candidate", "user")
	ItemNames   = withID("item", "question", "problem", "task")
	ScoreNames  = []string{"score", "item_score", "correct", "is_correct", "resp", "response", "answer"}
)

func withID(names ...string) (all []string) {
	for _, name := range names {
		all = append(all, name, name+"_id")
	}
	return all
}

func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == '\ufeff' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Header is a list of column names.
type Header []string

// Find returns the columns that have one of the names.
func (h Header) Find(names ...string) (found []int) {
	wanted := make([]string, len(names))
	for i, name := range names {
		wanted[i] = bare(name)
	}
	for i, column := range h {
		if slices.Contains(wanted, bare(column)) {
			found = append(found, i)
		}
	}
	return found
}

// Named returns the columns of exactly that name or, failing that, of nearly that name.
func (h Header) Named(name string) (found []int) {
	for i, column := range h {
		if strings.EqualFold(column, name) {
			found = append(found, i)
		}
	}
	if found == nil {
		return h.Find(strings.Trim(name, "\"`[]"))
	}
	return found
}

// Pick returns the names of some columns.
func (h Header) Pick(columns []int) (names Header) {
	for _, column := range columns {
		names = append(names, h[column])
	}
	return names
}

// String lists the names for a message.
func (h Header) String() string {
	const shown = 30
	if len(h) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(h[:shown], ", "), len(h)-shown)
	}
	return strings.Join(h, ", ")
}

// One returns the only column that has one of the names.
func (s *Source) One(names ...string) (int, error) {
	switch found := s.Columns.Find(names...); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return 0, fmt.Errorf("%s has no column %s; its columns are %s; rename one with AS", s.Name, names[0], s.Columns)
	default:
		return 0, fmt.Errorf("%s has more than one column that could be its %s: %s; select only one", s.Name, names[0], s.Columns.Pick(found))
	}
}

// Each shows some columns of every row to visit. The row is valid during the call.
// It is for tables about items, which are held whole, and so it limits their length.
func (s *Source) Each(columns []int, visit func(row []host.Value) error) error {
	const mostRows = 4 * response.MaxItems
	row, rows := make([]host.Value, len(columns)), 0
	return s.Scan(columns, func(cells *host.Cells) error {
		if rows += cells.Len() / len(row); rows > mostRows {
			return fmt.Errorf("%s has %d or more rows and the limit for a table about items is %d; check that it is the right table", s.Name, rows, mostRows)
		}
		for from := 0; from < cells.Len(); from += len(row) {
			for i := range row {
				row[i] = host.Own(cells.At(from + i))
			}
			if err := visit(row); err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
		}
		return nil
	})
}
