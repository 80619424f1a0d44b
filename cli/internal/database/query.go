package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// Query runs one statement and hands its rows to read. Their values are nil,
// int64, float64, string or []byte, as stored. Cancelling ctx interrupts it.
func (db *DB) Query(ctx context.Context, read func(driver.Rows) error, statement string, args ...any) error {
	if strings.ContainsRune(statement, 0) {
		// SQLite would stop reading there, and run half a statement.
		return errors.New("the statement holds a NUL byte: save the script as UTF-8 text")
	}
	bound := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		bound[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := db.start(ctx, func() (driver.Rows, error) {
		return db.conn.QueryContext(ctx, statement, bound)
	})
	if err != nil {
		return err
	}
	// The driver rewrites the values of columns declared DATE, DATETIME,
	// TIMESTAMP or BOOLEAN, going by this very slice.
	clear(rows.(*sqlite3.SQLiteRows).DeclTypes())
	if err := errors.Join(read(rows), rows.Close()); err != nil {
		return err
	}
	db.mayHaveAttached = db.mayHaveAttached || mentionsAttaching(statement)
	// SQLite lets synchronous change only between transactions.
	if db.mayHaveAttached && !db.InTransaction() {
		return db.makeDurable(ctx)
	}
	return nil
}

// mentionsAttaching is true of every ATTACH and DETACH, and harmlessly of some other statements.
func mentionsAttaching(statement string) bool {
	return strings.Contains(strings.ToLower(statement), "tach")
}

// Each calls visit for every row. The slice is reused.
func Each(rows driver.Rows, visit func(row []driver.Value) error) error {
	row := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// Texts returns a small result whole, with every value as text and NULL as "".
func (db *DB) Texts(ctx context.Context, statement string, args ...any) ([][]string, error) {
	var table [][]string
	err := db.Query(ctx, func(rows driver.Rows) error {
		return Each(rows, func(row []driver.Value) error {
			texts := make([]string, len(row))
			for i, value := range row {
				if value != nil {
					texts[i] = fmt.Sprint(value)
				}
			}
			table = append(table, texts)
			return nil
		})
	}, statement, args...)
	return table, err
}

// List returns the first column of a small result.
func (db *DB) List(ctx context.Context, statement string, args ...any) ([]string, error) {
	table, err := db.Texts(ctx, statement, args...)
	list := make([]string, len(table))
	for i, row := range table {
		list[i] = row[0]
	}
	return list, err
}
