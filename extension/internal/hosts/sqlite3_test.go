//go:build unix

package hosts

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/testdata/sqltest"
)

func TestLibraryGivesTheSameRowsAsGo(t *testing.T) {
	t.Parallel()
	path := copyOfExamples(t)
	arguments := []string{path, ".load " + library, "PRAGMA trusted_schema = OFF"}
	for i, f := range sqlfuncs.All() {
		arguments = append(arguments, fmt.Sprintf("CREATE TABLE result%d AS %s", i, f.Example))
	}
	run(t, sqlite3(t), arguments...)

	db := sqltest.Open(t)
	sqltest.Exec(t, db, "ATTACH ? AS exam", path)
	for i, f := range sqlfuncs.All() {
		got, _ := sqltest.Rows(db, fmt.Sprint("SELECT * FROM result", i))
		want, err := sqltest.Rows(db, f.Example)
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s gives %d rows, and in Go %d (%v)", f.Name, len(got), len(want), err)
		}
		for row := range want {
			for column, value := range want[row] {
				if !same(got[row][column], value) {
					t.Errorf("%s gives %.200v in row %d, and in Go %.200v", f.Name, got[row][column], row+1, value)
				}
			}
		}
	}
}

// same allows for SQLite's own sums, which later releases compensate.
func same(got, want any) bool {
	x, isReal := got.(float64)
	y, _ := want.(float64)
	return got == want || isReal && math.Abs(x-y) < 1e-12*math.Abs(y)
}

func TestStoredModelsNeedNoExtension(t *testing.T) {
	t.Parallel()
	path := copyOfExamples(t)
	plain := sqlite3(t)
	run(t, shell, path, "SELECT psyql_init()", `INSERT INTO psyql_models(name, json) VALUES ('dina',
		dina_fit('ecpe', 'ecpe_q')),
		('groups', irt_fit('SELECT *, person % 2 AS half FROM lsat', 'group=half')), ('damaged', '{"format": 1, "ite'),
		('halves', irt_fit('lsat',
			'dimensions=SELECT DISTINCT item, ''half '' || (item > ''L2'') AS dimension FROM lsat')),
		('rated', irt_fit('SELECT *, (person + length(item)) % 2 AS marker FROM science',
			'model=pcm', 'rater=marker')),
		('traced', kt_fit('SELECT *, rowid AS step FROM ecpe WHERE person <= 100', 'ecpe_q', 'order=step'))`)
	views := strings.Fields(run(t, plain, path, "SELECT name FROM sqlite_schema WHERE type = 'view'"))
	if len(views) == 0 {
		t.Fatal("there are no views")
	}
	for _, view := range views {
		count := "SELECT count(*) FROM (SELECT DISTINCT * FROM " + view + ")"
		if got, want := run(t, plain, path, count), run(t, shell, "--list", path, count); got != want || got == "0\n" {
			t.Errorf("%s has %s rows, and %s in psyql's shell", view, got, want)
		}
	}
	// Storing a model reads its JSON, which 3.40 refuses to do in a schema that it does not trust.
	run(t, plain, path,
		"INSERT INTO psyql_models(name, json) SELECT 'copy', json FROM psyql_models WHERE name = 'dina'")
	// With a CHECK that called json_valid, 3.40 would call the whole schema malformed.
	expect(t, run(t, plain, path, "PRAGMA trusted_schema = OFF", "DELETE FROM psyql_models WHERE name = 'damaged'",
		"VACUUM", "SELECT count(*) FROM psyql_models", "SELECT count(*) FROM psyql_dina_items WHERE name = 'copy'",
		"PRAGMA integrity_check"), "6", "28", "ok")
}

func TestLoadingAgainAndUnderAnotherName(t *testing.T) {
	t.Parallel()
	renamed := t.TempDir() + "/exams.so"
	run(t, "cp", library, renamed)
	const score = "SELECT irt_prob(0, 1, 0)"
	load := "SELECT load_extension('" + renamed + "') IS NULL"
	expect(t, run(t, sqlite3(t), ":memory:", load, load, score, ".load "+renamed, score, ".open :memory:",
		".load "+renamed, score), "1", "1", "0.5", "0.5", "0.5")
}
