// Package database is the shell's one connection to SQLite. It talks to the
// driver directly, because database/sql would pool connections, convert values
// and add to the cost of every row.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// Memory names a database that lives only as long as its connection.
const Memory = ":memory:"

// DB is an open database. One goroutine uses it at a time.
type DB struct {
	conn    *sqlite3.SQLiteConn
	release func()
	waiter  lockWaiter

	durable         map[string]bool // the schemas whose synchronous has been set
	mayHaveAttached bool
}

// Open opens a file name, a "file:" URI or Memory. If it is read-only, so is every database that it attaches.
func Open(ctx context.Context, name string, readOnly bool) (*DB, error) {
	db := &DB{}
	var err error
	db.conn, db.release, err = connect(name, readOnly, &db.waiter)
	if err == nil {
		// This also reads the file, and so finds one that is no database.
		err = db.makeDurable(ctx)
		if err != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", name, err)
	}
	return db, nil
}

// makeDurable gives each new schema synchronous=FULL, as sqlite3 has it. The driver builds SQLite with NORMAL for
// WAL databases, which can lose the last commits in a power cut. A setting that the user makes later is kept.
func (db *DB) makeDurable(ctx context.Context) error {
	db.mayHaveAttached = false
	schemas, err := db.Texts(ctx, "PRAGMA database_list")
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, schema := range schemas {
		name := schema[1]
		present[name] = true
		if !db.durable[name] && name != "temp" {
			err = errors.Join(err, db.Write(ctx, "PRAGMA "+QuoteName(name)+".synchronous = FULL"))
		}
	}
	db.durable = present
	return err
}

// Close closes the database and rolls back an open transaction.
func (db *DB) Close() error {
	defer db.release()
	return db.conn.Close()
}

// QuoteName makes an SQL identifier of any text.
func QuoteName(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
