package extension_test

import (
	"database/sql"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// TestScripts runs testdata/sql/*.test, whose form testdata/README.md gives.
func TestScripts(t *testing.T) {
	files, _ := filepath.Glob(sqltest.Testdata("sql", "*.test"))
	if len(files) == 0 {
		t.Fatal("no scripts")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".test"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			db := sqltest.Open(t)
			cases := strings.Split("\n"+string(text), "\n=== ")
			for line := range strings.Lines(cases[0]) {
				if tables, ok := strings.CutPrefix(line, "load "); ok {
					sqltest.Load(t, db, strings.Fields(tables)...)
				}
			}
			for _, one := range cases[1:] {
				name, body, _ := strings.Cut(one, "\n")
				t.Run(name, func(t *testing.T) { runCase(t, db, body) })
			}
		})
	}
}

func runCase(t *testing.T, db *sql.DB, body string) {
	query, expectation, _ := strings.Cut(body, "\n--- ")
	if last := strings.LastIndex(query, ";\n"); last >= 0 {
		sqltest.Exec(t, db, query[:last])
		query = query[last+2:]
	}
	heading, expected, _ := strings.Cut(expectation, "\n")
	kind, tolerance, _ := strings.Cut(heading, " ")
	expected = strings.TrimSpace(expected)
	got, err := table(db, query)
	switch {
	case kind == "error":
		if err == nil || err.Error() != expected {
			t.Fatalf("got the error\n%v\nwant\n%s", err, expected)
		}
		return
	case err != nil:
		t.Fatal(err)
	case kind == "same":
		expected, err = table(db, expected)
		if err != nil || expected == "" {
			t.Fatalf("the query to compare with gives no rows: %v", err)
		}
	case kind != "rows":
		t.Fatalf("unknown expectation %q", heading)
	}
	gotRows := strings.Split(got, "\n")
	wantRows := strings.Split(expected, "\n")
	if len(gotRows) != len(wantRows) {
		t.Fatalf("got %d rows, want %d:\n%.2000s", len(gotRows), len(wantRows), got)
	}
	for i, want := range wantRows {
		if !alike(gotRows[i], want, tolerance) {
			t.Fatalf("row %d is\n%s\nwant\n%s", i+1, gotRows[i], want)
		}
	}
}

// table writes a query's rows with | between the values.
func table(db *sql.DB, query string) (string, error) {
	rows, err := sqltest.Rows(db, query)
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, v := range row {
			cells[j] = fmt.Sprint(v)
			if v == nil {
				cells[j] = "NULL"
			}
		}
		lines[i] = strings.Join(cells, "|")
	}
	return strings.Join(lines, "\n"), err
}

// alike compares two rows. A tolerance is absolute, or relative if it ends in %.
func alike(got, want, tolerance string) bool {
	gotCells := strings.Split(got, "|")
	wantCells := strings.Split(want, "|")
	for i, cell := range wantCells {
		if len(gotCells) != len(wantCells) {
			return false
		}
		x, badX := strconv.ParseFloat(gotCells[i], 64)
		y, badY := strconv.ParseFloat(cell, 64)
		allowed, badTolerance := strconv.ParseFloat(strings.TrimSuffix(tolerance, "%"), 64)
		if strings.HasSuffix(tolerance, "%") {
			allowed *= math.Abs(y) / 100
		}
		if near := badX == nil && badY == nil && badTolerance == nil && math.Abs(x-y) <= allowed; !near &&
			gotCells[i] != cell {
			return false
		}
	}
	return true
}
