package extension_test

import (
	"database/sql"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/testdata/sqltest"
)

// endlessQuery ends only when it is interrupted.
const endlessQuery = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"

// loadExamples loads the tables that the functions' examples read, and returns their names.
func loadExamples(t *testing.T, db *sql.DB) (names []string) {
	t.Helper()
	files, _ := filepath.Glob(sqltest.Testdata("*.csv"))
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".csv"))
	}
	sqltest.Load(t, db, names...)
	return names
}

// openForModelCalls returns a database with lsat, a sample of it, a Q-matrix for it, and psyql_models.
func openForModelCalls(t *testing.T) *sql.DB {
	t.Helper()
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	sqltest.Exec(t, db, `SELECT psyql_init(); CREATE TABLE few AS SELECT *, person % 2 AS half FROM lsat
		WHERE person % 25 = 0;
		CREATE TABLE q AS SELECT DISTINCT item, item < 'L4' AS reading, item > 'L2' AS logic FROM lsat`)
	return db
}

// neededOptions are those without which a function does not get as far as its model.
var neededOptions = map[string][]string{
	"irt_accuracy": {"'cuts=0'"},
	"irt_equate":   {`'from=["L1", "L2"]'`, `'to=["L3", "L4"]'`},
}

// modelCalls returns a call, on the stored model 'm', of each form of every function that takes a model.
func modelCalls() (calls []string) {
	for _, f := range sqlfuncs.All() {
		if !slices.ContainsFunc(f.Arguments, func(a function.Argument) bool { return a.Name == "model" }) {
			continue
		}
		arguments := slices.Repeat([]string{"'m'"}, f.Required())
		if f.Arguments[0].Name == "responses" {
			arguments[0] = "'few'"
		}
		arguments = append(arguments, neededOptions[f.Name]...)
		call := f.Name + "(" + strings.Join(arguments, ", ") + ")"
		if f.Table != nil {
			calls = append(calls, "SELECT * FROM "+call+" LIMIT 3")
		}
		if f.Scalar != nil {
			calls = append(calls, "SELECT "+call)
		}
	}
	return calls
}

// saveCopy writes the database to a file, and returns its path.
func saveCopy(t *testing.T, db *sql.DB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.db")
	sqltest.Exec(t, db, "VACUUM INTO ?", path)
	return path
}

// openFile opens one connection, with the driver's options.
func openFile(t *testing.T, path, options string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite3", "file:"+path+"?"+options)
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// define adds an SQL function, through which a test sees what psyql's statements do.
// With constant arguments, a statement calls it once.
func define(t *testing.T, db *sql.DB, name string, body any) {
	t.Helper()
	conn, err := db.Conn(t.Context())
	if err == nil {
		defer func() { _ = conn.Close() }()
		err = conn.Raw(func(raw any) error { return raw.(*sqlite3.SQLiteConn).RegisterFunc(name, body, true) })
	}
	if err != nil {
		t.Fatal(err)
	}
}

// mustRows returns the rows of a query that must succeed, as text.
func mustRows(t *testing.T, db *sql.DB, query string) string {
	t.Helper()
	rows, err := table(db, query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return rows
}

// expectError checks that a query fails with all those words, and that the connection still works.
func expectError(t *testing.T, db *sql.DB, query string, words ...string) {
	t.Helper()
	_, err := sqltest.Rows(db, query)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%.200s: got the error %v, want one with %q", query, err, word)
		}
	}
	expectUsable(t, db)
}

func expectUsable(t *testing.T, db *sql.DB) {
	t.Helper()
	if n := sqltest.Value[int](t, db, `SELECT n FROM irt_eap('{"x": 1}', 'SELECT ''x'' AS item, 0 AS b')`); n != 1 {
		t.Errorf("afterwards, one answer counts as %d", n)
	}
}

// expectGoroutines waits for their number to fall to what it was.
func expectGoroutines(t *testing.T, before int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			stacks := make([]byte, 1<<16)
			t.Fatalf("%d goroutines, from %d:\n%s", runtime.NumGoroutine(), before,
				stacks[:runtime.Stack(stacks, true)])
		}
	}
}
