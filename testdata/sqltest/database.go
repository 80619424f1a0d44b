// Package sqltest opens databases of the example data for the project's tests and benchmarks.
package sqltest

import (
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-sqlite3"

	"github.com/psyql/psyql/extension"
)

// Testdata returns the path of something in the project's testdata folder.
func Testdata(parts ...string) string {
	return filepath.Join(append([]string{root, "testdata"}, parts...)...)
}

// root is the module's folder. It is found at the start, because a test may change its working folder.
var root = moduleRoot()

func moduleRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// The driver has SQLite's mathematical functions only under a build tag, and tests work out expected values with these.
func init() {
	sql.Register("sqlite3-math", &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) (err error) {
		for name, f := range map[string]func(float64) float64{"ln": math.Log, "exp": math.Exp, "sqrt": math.Sqrt} {
			err = errors.Join(err, conn.RegisterFunc(name, func(x any) float64 {
				switch number := x.(type) {
				case int64:
					return f(float64(number))
				case float64:
					return f(number)
				}
				return math.NaN() // which SQLite takes as NULL
			}, true))
		}
		return err
	}})
}

// Open returns an empty database in memory, on one connection that has psyql's functions.
func Open(t testing.TB) *sql.DB {
	t.Helper()
	if err := extension.Register(); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite3-math", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Load makes a table of each named file testdata/NAME.csv, or for ref_NAME of testdata/reference/NAME.csv.
func Load(t testing.TB, db *sql.DB, names ...string) {
	t.Helper()
	for _, name := range names {
		path := Testdata(name + ".csv")
		if reference, ok := strings.CutPrefix(name, "ref_"); ok {
			path = Testdata("reference", reference+".csv")
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		var columns, rows []string
		for _, column := range records[0] {
			kind := "NUMERIC"
			if column == "pattern" {
				kind = "TEXT"
			}
			columns = append(columns, fmt.Sprintf("%q %s", column, kind))
		}
		for _, record := range records[1:] {
			rows = append(rows, strings.ReplaceAll("('"+strings.Join(record, "','")+"')", "''", "NULL"))
		}
		Exec(t, db, "CREATE TABLE "+name+"("+strings.Join(columns, ",")+")")
		Exec(t, db, "INSERT INTO "+name+" VALUES "+strings.Join(rows, ","))
	}
}

// Exec runs statements that must succeed, and fetches the first row of each.
func Exec(t testing.TB, db *sql.DB, statements string, arguments ...any) {
	t.Helper()
	if _, err := db.Exec(statements, arguments...); err != nil {
		t.Fatalf("%.300s: %v", statements, err)
	}
}

// Rows returns all the rows of a query.
func Rows(db *sql.DB, query string, arguments ...any) (all [][]any, err error) {
	rows, err := db.Query(query, arguments...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row := make([]any, len(columns))
		pointers := make([]any, len(columns))
		for i := range row {
			pointers[i] = &row[i]
		}
		all = append(all, row)
		err = rows.Scan(pointers...)
	}
	return all, errors.Join(err, rows.Err())
}

// Value returns the one value of a query that must succeed.
func Value[T any](t testing.TB, db *sql.DB, query string, arguments ...any) (value T) {
	t.Helper()
	if err := db.QueryRow(query, arguments...).Scan(&value); err != nil {
		t.Fatalf("%.300s: %v", query, err)
	}
	return value
}
