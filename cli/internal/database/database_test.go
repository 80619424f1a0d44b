package database

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func open(t *testing.T, name string, readOnly bool, statements ...string) *DB {
	t.Helper()
	db, err := Open(t.Context(), name, readOnly)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	run(t, db, statements...)
	return db
}

// run returns the first column of every statement's rows.
func run(t *testing.T, db *DB, statements ...string) string {
	t.Helper()
	var all []string
	for _, statement := range statements {
		list, err := db.List(t.Context(), statement)
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		all = append(all, list...)
	}
	return strings.Join(all, " ")
}

func TestReadOnlyWritesNoDatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	writer := open(t, "exam.db", false, "CREATE TABLE t AS SELECT 1 AS a")
	for _, name := range []string{"exam.db", "file:exam.db#part", "file:exam.db?cache=private#part"} {
		db := open(t, name, true, "ATTACH 'exam' || '.db' AS again", "CREATE TEMP TABLE copy AS SELECT * FROM again.t")
		for _, statement := range []string{
			"DELETE FROM main.t", "DELETE FROM again.t", "PRAGMA again.user_version = 7", "VACUUM again",
			"ATTACH 'file:exam.db?mode=rw' AS forced", "ATTACH 'new.db' AS new",
		} {
			if _, err := db.List(t.Context(), statement); err == nil {
				t.Errorf("%s: %s succeeded", name, statement)
			}
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 1 || run(t, writer, "SELECT a FROM t") != "1" {
		t.Errorf("the files are %v", files)
	}
}

func TestEveryDatabaseIsFullySynchronous(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.db", "b.db", "c.db"} {
		open(t, name, false, "PRAGMA journal_mode = WAL", "CREATE TABLE t(a)")
	}
	db := open(t, "file:a.db#part", false, "ATTACH 'b.db' AS b")
	const full, off = "2", "0"
	got := run(t, db, "PRAGMA main.synchronous", "PRAGMA b.synchronous", "PRAGMA b.synchronous = OFF",
		"BEGIN", "attach 'c.db' AS c", "COMMIT", "PRAGMA c.synchronous", "PRAGMA b.synchronous",
		"DETACH b", "ATTACH 'b.db' AS b", "PRAGMA b.synchronous")
	if want := strings.Join([]string{full, full, full, off, full}, " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWaitingWriterKeepsItsPlaceAndItsWork(t *testing.T) {
	t.Chdir(t.TempDir())
	writer := open(t, "exam.db", false, "CREATE TABLE t(a)")
	var runs atomic.Int32
	if err := writer.conn.RegisterFunc("fit", func() int32 { return runs.Add(1) }, false); err != nil {
		t.Fatal(err)
	}
	reader := open(t, "exam.db", false, "BEGIN", "SELECT * FROM t")
	latecomer := open(t, "exam.db", false, "PRAGMA busy_timeout = 0", "BEGIN")
	written := make(chan error)
	go func() { written <- writer.Write(t.Context(), "INSERT INTO t VALUES (fit())") }()

	// Once the writer's PENDING lock turns a new reader away, it must do so until the old reader has gone.
	canRead := func() bool {
		_, err := latecomer.List(t.Context(), "SELECT * FROM t")
		run(t, latecomer, "ROLLBACK", "BEGIN")
		return err == nil
	}
	for canRead() {
		time.Sleep(time.Millisecond)
	}
	for range 200 {
		time.Sleep(2 * time.Millisecond)
		if canRead() {
			t.Error("a new reader got past the waiting writer")
			break
		}
	}
	run(t, reader, "COMMIT")
	if err := <-written; err != nil || runs.Load() != 1 {
		t.Errorf("the statement ran %d times, and ended with %v", runs.Load(), err)
	}
}
