package storage

import (
	"errors"
	"fmt"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// database is one schema of a connection.
type database struct {
	conn host.Conn
	name string
	// prefix is the quoted name and a dot.
	prefix string
	// callerWrites says that the calling statement writes. ANALYZE or a new temporary trigger would abort it.
	// Without those, joins are slower and [Column.guard] may ask for another call, but no row is wrong.
	callerWrites bool
}

// rows reads some expressions from a table or a join, in which ?2 is the schema's name.
func (db database) rows(from string, expressions ...string) (rows [][]host.Value, _ error) {
	query := fmt.Sprintf("SELECT %s(?1, %s), ?2 FROM %s", host.Collector, strings.Join(expressions, ", "), from)
	err := db.conn.Collect(query, len(expressions), []string{db.name}, func(cells *host.Cells) error {
		for first := 0; first < cells.Len(); first += len(expressions) {
			row := make([]host.Value, len(expressions))
			for i := range row {
				row[i] = host.Own(cells.At(first + i))
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// object is a table, index, trigger or view. Its body is the SQL after its name.
type object struct{ kind, name, body string }

func (db database) create(o object) string {
	return fmt.Sprintf("CREATE %s %s%s%s;\n", o.kind, db.prefix, o.name, o.body)
}

func (db database) drop(o object) string {
	return fmt.Sprintf("DROP %s IF EXISTS %s%s;\n", o.kind, db.prefix, source.Quote(o.name))
}

// objects returns those whose names start as psyql's do.
func (db database) objects() (map[string]object, error) {
	rows, err := db.rows(db.prefix+"sqlite_schema WHERE name GLOB 'psyql_*'", "upper(type)", "name", "sql")
	objects := map[string]object{}
	for _, row := range rows {
		name := row[1].Text
		_, body, _ := strings.Cut(row[2].Text, name)
		objects[name] = object{kind: row[0].Text, name: name, body: body}
	}
	return objects, err
}

// isWriting reports whether a running statement writes, which is when SQLite refuses a savepoint.
func isWriting(conn host.Conn) bool {
	err := conn.Exec("SAVEPOINT psyql_init; RELEASE psyql_init")
	return err != nil && strings.Contains(err.Error(), "statements in progress")
}

// atomically runs change in one transaction, or as part of the one that is open.
func (db database) atomically(change func() error) error {
	if db.callerWrites {
		// The calling statement holds a transaction, which its failure undoes.
		return change()
	}
	err := db.conn.Exec("SAVEPOINT psyql_init")
	if err != nil {
		return err
	}
	err = change()
	if err == nil {
		err = db.conn.Exec("RELEASE psyql_init")
	}
	if err == nil {
		return nil
	}
	// An interrupt or a full disk has rolled the transaction back already, and the savepoint with it.
	undone := db.conn.Exec("ROLLBACK TO psyql_init; RELEASE psyql_init")
	if undone != nil && strings.Contains(undone.Error(), "locked") {
		// A lock that refused the commit refuses to end the empty transaction too.
		return errors.Join(err, db.conn.Exec("ROLLBACK"))
	}
	return err
}
