// Package database is the shell's one connection to SQLite. It talks to the
// driver directly, because database/sql would pool connections, convert values
// and add to the cost of every row.
package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// Memory names a database that lives only as long as its connection.
const Memory = ":memory:"

const (
	lockWait = 5 * time.Second
	// SQLite sleeps through interrupts while it waits for a lock, so it is
	// given the wait in slices.
	lockSliceMillis = 150
)

// DB is an open database. One goroutine uses it at a time.
type DB struct {
	conn *sqlite3.SQLiteConn
}

// Open opens a file name, a "file:" URI or Memory.
func Open(ctx context.Context, name string, readOnly bool) (*DB, error) {
	conn, err := awaitLock(ctx, func() (driver.Conn, error) {
		return new(sqlite3.SQLiteDriver).Open(dataSource(name, readOnly))
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", name, err)
	}
	return &DB{conn.(*sqlite3.SQLiteConn)}, nil
}

func dataSource(name string, readOnly bool) string {
	if !strings.HasPrefix(name, "file:") {
		name = "file:" + strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23", "//", "/%2f").Replace(name)
	}
	separator := "?"
	if strings.Contains(name, "?") {
		separator = "&"
	}
	// The driver lowers SQLite's durability unless told otherwise.
	name += fmt.Sprintf("%s_sync=FULL&_mutex=no&_busy_timeout=%d", separator, lockSliceMillis)
	if readOnly {
		name += "&mode=ro"
	}
	return name
}

// awaitLock repeats try for as long as another process holds the database, up
// to lockWait. It goes by the message, since a lock met inside a function
// arrives as that function's error.
func awaitLock[T any](ctx context.Context, try func() (T, error)) (T, error) {
	var deadline time.Time
	for {
		result, err := try()
		if err == nil || !strings.Contains(err.Error(), "database is locked") {
			return result, err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(lockWait)
		} else if time.Now().After(deadline) {
			return result, fmt.Errorf("%w: waited %v for another program to finish its transaction", err, lockWait)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Close closes the database and rolls back an open transaction.
func (db *DB) Close() error {
	return db.conn.Close()
}

// QuoteName makes an SQL identifier of any text.
func QuoteName(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
