package database

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/mattn/go-sqlite3"
)

// Atomically keeps all that change writes, or none of it. It nests in an open
// transaction. For SQLite to wait for another writer, change must write before it reads.
func (db *DB) Atomically(ctx context.Context, change func() error) error {
	undo := []string{"ROLLBACK"}
	if db.InTransaction() {
		undo = []string{"ROLLBACK TO atomically", "RELEASE atomically"}
	}
	if err := db.Write(ctx, "SAVEPOINT atomically"); err != nil {
		return err
	}
	err := change()
	if err == nil {
		err = db.Write(ctx, "RELEASE atomically")
	}
	// Some failures have rolled everything back already.
	if err != nil && db.InTransaction() {
		for _, statement := range undo {
			err = errors.Join(err, db.Write(context.Background(), statement))
		}
	}
	return err
}

// InTransaction reports whether a transaction is open.
func (db *DB) InTransaction() bool {
	return !db.conn.AutoCommit()
}

// Statement is a short write, compiled once to be run many times.
type Statement struct {
	db       *DB
	compiled driver.Stmt
}

// Prepare compiles one statement.
func (db *DB) Prepare(ctx context.Context, statement string) (*Statement, error) {
	db.waiter.ctx = ctx // reading the schema takes a lock
	compiled, err := db.conn.Prepare(statement)
	return &Statement{db: db, compiled: compiled}, err
}

// Run heeds ctx only before it starts: an interrupted write would make SQLite
// roll back the user's whole transaction.
func (s *Statement) Run(ctx context.Context, args []driver.NamedValue) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Unlike ExecContext, QueryContext binds all the values in one call to C.
	rows, err := s.db.start(ctx, func() (driver.Rows, error) {
		return s.compiled.(driver.StmtQueryContext).QueryContext(context.Background(), args)
	})
	if err != nil {
		return err
	}
	return rows.Close()
}

// Close frees the statement.
func (s *Statement) Close() error {
	return s.compiled.Close()
}

// Write prepares a statement and runs it once.
func (db *DB) Write(ctx context.Context, statement string, args ...driver.NamedValue) error {
	prepared, err := db.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	return errors.Join(prepared.Run(ctx, args), prepared.Close())
}

// IsConstraint reports whether err is a table's refusal of a value.
func IsConstraint(err error) bool {
	refusal, ok := errors.AsType[sqlite3.Error](err)
	return ok && (refusal.Code == sqlite3.ErrConstraint || refusal.Code == sqlite3.ErrMismatch)
}
