package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"
)

const (
	lockWait  = 5 * time.Second
	lockPause = 5 * time.Millisecond
)

// lockWaiter waits for another program's lock, inside SQLite's busy handler. There a writer keeps its PENDING lock,
// which holds new readers off, and keeps the work that it has done. SQLite's own handler would sleep through Ctrl-C.
type lockWaiter struct {
	ctx      context.Context // of the running statement
	deadline time.Time
	asked    bool // whether the running statement has waited
}

// pause sleeps a little, and reports whether to try the lock again.
func (w *lockWaiter) pause(isFirst bool) bool {
	if isFirst {
		w.deadline = time.Now().Add(lockWait)
	}
	w.asked = true
	select {
	case <-w.ctx.Done():
		return false
	case <-time.After(lockPause):
		return time.Now().Before(w.deadline)
	}
}

// start runs the first step of a statement. SQLite does not wait where a reader wants to become a writer, as in
// psyql_init(), since that could deadlock. Outside a transaction the failure frees the reader's lock, so the
// statement is safe to repeat. It goes by the message, since a lock met inside a function is that function's error.
func (db *DB) start(ctx context.Context, step func() (driver.Rows, error)) (driver.Rows, error) {
	db.waiter.ctx = ctx
	for isFirst := true; ; isFirst = false {
		db.waiter.asked = false
		rows, err := step()
		if err == nil || !strings.Contains(err.Error(), "database is locked") {
			return rows, err
		}
		if !db.waiter.asked && db.InTransaction() {
			return nil, fmt.Errorf("%w: another program is writing; ROLLBACK, and start with BEGIN IMMEDIATE", err)
		}
		if !db.waiter.asked && db.waiter.pause(isFirst) {
			continue
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: waited %v for another program to finish its transaction", err, lockWait)
	}
}
