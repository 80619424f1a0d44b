package extension_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"testing"

	"github.com/mattn/go-sqlite3"

	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/testdata/sqltest"
)

func TestExamplesAgreeOnEveryKindOfDatabase(t *testing.T) {
	t.Parallel()
	plain := sqltest.Open(t)
	wide := sqltest.Open(t)
	attached := sqltest.Open(t)
	loadExamples(t, plain)
	sqltest.Exec(t, wide, "PRAGMA encoding = 'UTF-16le'")
	loadExamples(t, wide)
	path := saveCopy(t, plain)
	before, _ := os.ReadFile(path)
	readOnly := openFile(t, path, "mode=ro")
	sqltest.Exec(t, readOnly, "PRAGMA trusted_schema = OFF")
	sqltest.Exec(t, attached, "ATTACH ? AS exam", path)

	for _, f := range sqlfuncs.All() {
		if f.Name == "psyql_init" { // the only one that writes
			expectError(t, readOnly, f.Example, f.Name, "readonly database")
			continue
		}
		want := mustRows(t, plain, f.Example)
		for kind, db := range map[string]*sql.DB{
			"UTF-16":                  wide,
			"read-only and untrusted": readOnly,
			"attached":                attached,
		} {
			if got := mustRows(t, db, f.Example); got != want {
				t.Errorf("%s, %s: got\n%.500s\nwant\n%.500s", f.Name, kind, got, want)
			}
		}
	}
	if after, _ := os.ReadFile(path); len(before) == 0 || !bytes.Equal(before, after) {
		t.Error("the examples changed the attached database")
	}
}

func TestModelsInAnAttachedDatabase(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	path := saveCopy(t, db)
	sqltest.Exec(t, db, `ATTACH ? AS "the bank"; SELECT psyql_init('the bank');
		INSERT INTO "the bank".psyql_models(name, json) VALUES ('law', irt_fit('"the bank".lsat'))`, path)
	const query = "SELECT count(theta), (SELECT count(b) FROM psyql_irt_items) FROM irt_eap('lsat', 'law')"
	for kind, db := range map[string]*sql.DB{"attached": db, "opened alone, read-only": openFile(t, path, "mode=ro")} {
		if got := mustRows(t, db, query); got != "1000|5" {
			t.Errorf("%s: got %s", kind, got)
		}
	}
}

// A host that tries again on SQLITE_BUSY must see that code, not a plain error.
func TestLockedSourceIsReportedAsBusy(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	path := saveCopy(t, db)
	reader := openFile(t, path, "_busy_timeout=0")
	writer := openFile(t, path, "")
	mustRows(t, reader, "SELECT count(*) FROM lsat")
	sqltest.Exec(t, writer, "BEGIN EXCLUSIVE")
	var failure sqlite3.Error
	_, err := sqltest.Rows(reader, "SELECT irt_fit('lsat')")
	if !errors.As(err, &failure) || failure.Code != sqlite3.ErrBusy {
		t.Errorf("got the error %v, with code %d", err, failure.Code)
	}
	sqltest.Exec(t, writer, "COMMIT")
	mustRows(t, reader, "SELECT irt_fit('lsat')")
}

func TestDeclarationsFitTheShim(t *testing.T) {
	const mostColumns = 63 // PSYQL_MOST_COLUMNS
	expressions := map[string]bool{}
	for _, f := range sqlfuncs.All() {
		if f.Table != nil && len(f.Table.Columns) > mostColumns {
			t.Errorf("%s has %d columns", f.Name, len(f.Table.Columns))
		}
		if f.Scalar == nil && f.Pure == nil && f.Aggregate == nil {
			continue
		}
		if expressions[f.Name] {
			t.Errorf("two functions named %s would capture each other's calls", f.Name)
		}
		expressions[f.Name] = true
	}
}
