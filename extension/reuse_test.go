package extension_test

import (
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

func TestStatementFitsOncePerSource(t *testing.T) {
	db := sqltest.Open(t)
	reads := 0
	sqltest.Load(t, db, "lsat")
	define(t, db, "reading", func() bool { reads++; return true })
	sqltest.Exec(t, db, `CREATE TEMP VIEW r AS SELECT * FROM lsat WHERE reading();
		CREATE TEMP VIEW reference AS SELECT * FROM irt_fit('r');
		CREATE TABLE items AS SELECT DISTINCT item FROM lsat;
		CREATE TABLE models AS VALUES ('model=1pl'), ('model=1pl'), ('model=2pl')`)
	for query, want := range map[string]int{
		"SELECT f.a FROM items CROSS JOIN irt_fit('r') f":                                             1,
		"SELECT f.a FROM items LEFT JOIN irt_fit('r') f USING (item)":                                 1,
		"SELECT (SELECT a FROM irt_fit('r') f WHERE f.item = items.item) FROM items":                  1,
		"SELECT a FROM irt_fit('r') WHERE item IN (SELECT item FROM items)":                           1,
		"SELECT a FROM irt_fit('r') WHERE item = 'L1' OR item = 'L2' AND a > 0":                       1,
		"SELECT irt_fit('r') ->> 'bic' FROM items":                                                    1,
		"SELECT f.a FROM items LEFT JOIN irt_bank(irt_fit('r')) f USING (item)":                       1,
		"SELECT (SELECT a FROM irt_bank(irt_fit('r')) f WHERE f.item = items.item) FROM items":        1,
		"SELECT irt_link(irt_fit('lsat'), 'reference') FROM items":                                    1,
		"SELECT f.a FROM models m CROSS JOIN irt_fit('r', m.column1) f":                               2,
		"SELECT irt_fit('r', column1) ->> 'bic' FROM models":                                          2,
		"SELECT (SELECT max(a) FROM irt_fit('r', column1)) FROM models":                               2,
		"SELECT j.key FROM items LEFT JOIN json_each(irt_fit('r')) j ON j.key = items.item LIMIT 100": 1,
	} {
		reads = 0
		mustRows(t, db, query)
		if reads != want {
			t.Errorf("%s read its source %d times, want %d", query, reads, want)
		}
	}
}

func TestKeptResultsDoNotOutliveTheirRun(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, "CREATE TABLE bank AS SELECT 'x' AS item, 0 AS b; CREATE TABLE twice AS VALUES ('x'), ('x')")
	for _, query := range []string{
		"SELECT b FROM irt_bank('bank')",
		"SELECT irt_bank('bank') ->> '$.items[0].b'",
		"SELECT max((SELECT b FROM irt_bank('bank') WHERE item = column1)) FROM twice",
	} {
		statement, err := db.Prepare(query)
		if err != nil {
			t.Fatal(err)
		}
		for want := range 3 {
			sqltest.Exec(t, db, "UPDATE bank SET b = ?", want)
			var got float64
			if err := statement.QueryRow().Scan(&got); err != nil || got != float64(want) {
				t.Errorf("%s: got %v (%v) after b became %d", query, got, err, want)
			}
		}
		_ = statement.Close()
	}
}

// One statement has a cursor open and not yet used when another's closes.
func TestStatementsDoNotShareResults(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, "CREATE TABLE bank AS SELECT 'x' AS item, 1 AS b; CREATE TABLE keys AS VALUES (NULL), ('x')")
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	first, err := tx.Query("SELECT b FROM irt_bank('bank')")
	if err != nil || !first.Next() {
		t.Fatal(err, first.Err())
	}
	if _, err := tx.Exec("UPDATE bank SET b = 2"); err != nil {
		t.Fatal(err)
	}
	second, err := tx.Query("SELECT (SELECT b FROM keys k CROSS JOIN irt_bank('bank') " +
		"WHERE k.column1 = keys.column1) FROM keys")
	if err != nil || !second.Next() {
		t.Fatal(err, second.Err())
	}
	var b float64
	_ = first.Close()
	if !second.Next() || second.Scan(&b) != nil || b != 2 {
		t.Errorf("b is %v (%v) in a statement that began after it became 2", b, second.Err())
	}
}
