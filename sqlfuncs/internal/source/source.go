// Package source turns an argument into rows: a table, a view or one read-only query.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
)

// Source is a set of rows with named columns.
type Source struct {
	// Name is how messages speak of it.
	Name    string
	Columns Header

	conn  host.Conn
	table string // quoted, or empty for a query
	query string
}

// RowID stands for a table's rowid in a list of columns.
const RowID = -1

// ErrNotFound is wrapped by the error for a name that no table or view has.
var ErrNotFound = errors.New("there is no table or view named")

// Open finds the table or view of that name, or else takes the text as a query.
func Open(conn host.Conn, text string) (*Source, error) {
	s := &Source{Name: host.Text(text).String(), conn: conn}
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s holds a NUL character; give a table's name or a query", s.Name)
	}
	for _, name := range names(text) {
		quoted := make([]string, len(name))
		for i, part := range name {
			quoted[i] = Quote(part)
		}
		s.table = strings.Join(quoted, ".")
		statement, err := conn.Describe("SELECT * FROM " + s.table)
		if err == nil {
			s.Columns = statement.Columns
			return s, nil
		}
		// A view over a table that is gone gives the same words with another name.
		if !strings.EqualFold(err.Error(), "no such table: "+strings.Join(name, ".")) {
			return nil, s.failed(err)
		}
	}
	s.table = ""
	return s, s.openQuery(text)
}

func (s *Source) failed(err error) error {
	if errors.Is(err, host.ErrInterrupted) || strings.Contains(err.Error(), "cannot read ") {
		return err
	}
	return fmt.Errorf("cannot read %s: %s", s.Name,
		strings.Replace(err.Error(), "no such table:", "there is no table named", 1))
}

// Scan passes the chosen columns of every row to receive, in batches.
func (s *Source) Scan(columns []int, receive func(*host.Cells) error) error {
	from := s.table + " NOT INDEXED"
	names := make([]string, len(s.Columns))
	for i, name := range s.Columns {
		names[i] = Quote(name)
		if s.table == "" {
			names[i] = "c" + strconv.Itoa(i) // a query's own names may repeat
		}
	}
	var sql strings.Builder
	if s.table == "" {
		from = "psyql_source"
		sql.WriteString("WITH psyql_source(" + strings.Join(names, ",") + ") AS (" + s.query + ") ")
	}
	sql.WriteString("SELECT 0")
	const mostArguments = 100 // SQLite 3.40 allows a function 127
	for some := range slices.Chunk(columns, mostArguments) {
		sql.WriteString(", " + host.Collector + "(?1")
		for _, column := range some {
			if column == RowID {
				sql.WriteString(",rowid")
			} else {
				sql.WriteString("," + names[column])
			}
		}
		sql.WriteString(")")
	}
	var refused error
	err := s.conn.Collect(sql.String()+" FROM "+from, len(columns), nil, func(cells *host.Cells) error {
		refused = receive(cells)
		return refused
	})
	if err != nil && refused == nil {
		return s.failed(err)
	}
	return refused
}

// Table returns the quoted name of a source that is no query.
func (s *Source) Table() string { return s.table }

// IsQuery reports whether the source is a query, and not the name of a table or view.
func (s *Source) IsQuery() bool { return s.table == "" }

// HasRowID reports whether [RowID] can be scanned.
func (s *Source) HasRowID() bool {
	if s.IsQuery() {
		return false
	}
	_, err := s.conn.Describe("SELECT rowid FROM " + s.table)
	return err == nil
}
