package extension_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// openLargeBanks stores an IRT and a DINA bank of so many items, with a log that names each item once.
func openLargeBanks(t testing.TB, items int, idType, id string) *sql.DB {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, fmt.Sprintf(`CREATE TABLE log(item %s);
		INSERT INTO log WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT %s FROM n;
		SELECT psyql_init();
		INSERT INTO psyql_models(name, json) VALUES
		  ('irt', irt_bank('SELECT item, rowid %% 5 AS b FROM log')),
		  ('dina', cdm_bank('SELECT item, json_array(''s'' || (rowid %% 7)) AS attributes, 0.2 AS guess, 0.1 AS slip
		                     FROM log'))`, idType, items, id))
	return db
}

var viewJoins = []string{
	"log LEFT JOIN %[1]sirt_items AS i ON i.name = 'irt' AND i.item = log.item",
	"log JOIN %[1]sirt_items AS i USING (item) WHERE name = 'irt'",
	"log LEFT JOIN %[1]sdina_items AS i ON i.name = 'dina' AND i.item = log.item",
	"log JOIN %[1]sgdina_items USING (item) WHERE name = 'dina' AND pattern = '1'",
	"%[1]sdina_items JOIN %[1]sitem_attributes USING (name, item) WHERE name = 'dina'",
}

var idKinds = [][2]string{{"INTEGER", "i"}, {"TEXT", "'q' || i"}, {"TEXT", "printf('%05d', i)"}, {"", "i"}}

// A join that looks each row up has an index in its inner loop. One that scans is quadratic.
func TestJoinsToViewsUseAnIndex(t *testing.T) {
	for _, kind := range idKinds {
		db := openLargeBanks(t, 300, kind[0], kind[1])
		for _, join := range viewJoins {
			query := "SELECT count(*) FROM " + fmt.Sprintf(join, "psyql_")
			if n := sqltest.Value[int](t, db, query); n != 300 {
				t.Errorf("%v: %s gives %d", kind, query, n)
			}
			plan, err := sqltest.Rows(db, "EXPLAIN QUERY PLAN "+query)
			if text := fmt.Sprint(plan); err != nil || !strings.Contains(text, "item=?") && !strings.Contains(text,
				"number=?") {
				t.Errorf("%v: %s has the plan %s, %v", kind, query, text, err)
			}
		}
	}
}

func TestViewsKeepTheSpellingOfIds(t *testing.T) {
	const (
		store = `REPLACE INTO psyql_models(name, json)
			VALUES ('m', irt_bank('SELECT value AS item, 0 AS b FROM json_each(''["007", "1.1", "1.10"]'')'))`
		items = "SELECT group_concat(quote(item)) FROM psyql_irt_items WHERE name = 'm'"
		want  = "'007','1.1','1.10'"
	)
	db := openLargeBanks(t, 3, "INTEGER", "i")
	sqltest.Exec(t, db, store)
	if got := sqltest.Value[string](t, db, items); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// Another connection has no temporary trigger, and must not show a changed id.
	db = openLargeBanks(t, 3, "INTEGER", "i")
	sqltest.Exec(t, db, "DROP TRIGGER temp.psyql_ids_of_main; "+store)
	if _, err := sqltest.Rows(db, items); err == nil || !strings.Contains(err.Error(),
		"run SELECT psyql_init() again") {
		t.Errorf("got the error %v", err)
	}
	sqltest.Exec(t, db, "SELECT psyql_init()")
	if got := sqltest.Value[string](t, db, items); got != want {
		t.Errorf("after psyql_init, got %s, want %s", got, want)
	}
}

// Whatever else is stored, a model's ids find their rows in a column of any type.
func TestViewsJoinToColumnsOfAnyType(t *testing.T) {
	bank := func(name, ids string) string {
		return fmt.Sprintf(`INSERT INTO psyql_models(name, json)
			VALUES ('%s', irt_bank('SELECT value AS item, 0 AS b FROM json_each(''%s'')'));`, name, ids)
	}
	numbers := bank("m", "[1, 2, 3]")
	spelt := bank("other", `["0100"]`)
	for _, stored := range []string{numbers, numbers + spelt, spelt + numbers, bank("other", `["q"]`) + numbers} {
		for _, kind := range []string{"TEXT", "INTEGER", ""} {
			db := sqltest.Open(t)
			sqltest.Exec(t, db, "SELECT psyql_init();"+stored+
				"CREATE TABLE log(item "+kind+"); INSERT INTO log VALUES (1), (2), (3), (4)")
			for _, join := range []string{"JOIN", "LEFT JOIN"} {
				query := "SELECT count(b) FROM log " + join + " psyql_irt_items i ON name = 'm' AND i.item = log.item"
				if n := sqltest.Value[int](t, db, query); n != 3 {
					t.Errorf("%s to %q finds %d rows after %s", join, kind, n, stored)
				}
			}
		}
	}

	// Another connection has no temporary trigger, and must not lose rows in silence.
	const numerals = "CREATE TABLE log(item TEXT); INSERT INTO log VALUES (1); SELECT psyql_init();"
	for _, before := range []string{spelt, numerals} {
		db := sqltest.Open(t)
		sqltest.Exec(t, db, "SELECT psyql_init();"+before+"DROP TRIGGER temp.psyql_ids_of_main;"+numbers)
		_, err := sqltest.Rows(db, "SELECT item FROM psyql_irt_items WHERE name = 'm'")
		if err == nil || !strings.Contains(err.Error(), "run SELECT psyql_init() again") {
			t.Errorf("after %s, got the error %v", before, err)
		}
	}
}

func TestADetachedDatabaseLeavesNothingBehind(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Exec(t, db, `ATTACH ':memory:' AS other; CREATE TABLE other.log(item INTEGER);
		SELECT psyql_init('other'); DETACH other; CREATE TABLE a(x); ALTER TABLE a RENAME TO b`)
	if n := sqltest.Value[int](t, db, "SELECT count(*) FROM sqlite_temp_schema"); n != 0 {
		t.Errorf("%d temporary objects are left", n)
	}
}

func TestNumberedGroupsJoinToText(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	sqltest.Exec(t, db, `SELECT psyql_init(); CREATE TABLE classes(id TEXT); INSERT INTO classes VALUES (0), (1);
		INSERT INTO psyql_models(name, json)
		VALUES ('m', irt_fit('SELECT *, person % 2 AS class FROM lsat', 'group=class', 'model=rasch'))`)
	if n := sqltest.Value[int](t, db, `SELECT count(*) FROM classes JOIN psyql_groups ON "group" = id`); n != 2 {
		t.Errorf("the join finds %d groups", n)
	}
}

// openFirstRelease returns the schema that release 0.1.0 made, with its models.
func openFirstRelease(t *testing.T) *sql.DB {
	db := sqltest.Open(t)
	schema, err := os.ReadFile(sqltest.Testdata("format1", "schema.sql"))
	if err != nil {
		t.Fatal(err)
	}
	sqltest.Exec(t, db, string(schema))
	files, _ := filepath.Glob(sqltest.Testdata("format1", "*.json"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sqltest.Exec(t, db, "INSERT INTO psyql_models(name, json) VALUES (?, ?)", filepath.Base(file), string(text))
	}
	return db
}

// The first release's views are the reference, for models of its format and of today's.
func TestNewViewsShowWhatTheFirstReleasesDid(t *testing.T) {
	db := openFirstRelease(t)
	sqltest.Load(t, db, "lsat", "fraction", "fraction_q")
	sqltest.Exec(t, db, `INSERT INTO psyql_models(name, json)
		VALUES ('irt', irt_fit('lsat')), ('dina', dina_fit('fraction', 'fraction_q')),
		('damaged', '{"format": 1, "it')`)
	views := strings.Fields(sqltest.Value[string](t, db,
		"SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'view'"))
	for _, view := range views {
		sqltest.Exec(t, db, fmt.Sprintf("CREATE TABLE old_%s AS SELECT * FROM %[1]s", view))
	}
	sqltest.Exec(t, db, "SELECT psyql_init()")
	for _, view := range views {
		// The view works d out, which may differ in the last digit.
		columns := sqltest.Value[string](t, db,
			`SELECT group_concat(iif(name = 'd', 'round(d, 9)', '"' || name || '"')) FROM pragma_table_info(?)`,
			"old_"+view)
		old, err := sqltest.Rows(db, "SELECT "+columns+" FROM old_"+view+" ORDER BY name, rowid")
		now, nowErr := sqltest.Rows(db, "SELECT "+columns+" FROM "+view+" ORDER BY name")
		if err != nil || nowErr != nil || len(old) == 0 || fmt.Sprint(old) != fmt.Sprint(now) {
			t.Errorf("%s had %d rows and has %d, or they differ; %v, %v", view, len(old), len(now), err, nowErr)
		}
	}
}

func TestAFailedInitChangesNothing(t *testing.T) {
	db := openFirstRelease(t)
	const schema = "SELECT group_concat(sql) FROM sqlite_schema"
	before := sqltest.Value[string](t, db, schema)
	pages := sqltest.Value[int](t, db, "PRAGMA page_count")
	sqltest.Exec(t, db, fmt.Sprint("PRAGMA max_page_count = ", pages+10))
	if _, err := sqltest.Rows(db, "SELECT psyql_init()"); err == nil {
		t.Fatal("a full database took the new tables")
	}
	if sqltest.Value[string](t, db, schema) != before {
		t.Error("the schema has changed")
	}
	sqltest.Exec(t, db, "PRAGMA max_page_count = 1000000; BEGIN; SELECT psyql_init(); COMMIT")
}

// BenchmarkViews times each join to the views, among 100 other models, beside the same join to ordinary tables.
func BenchmarkViews(b *testing.B) {
	for _, kind := range idKinds[:2] {
		db := openLargeBanks(b, 10_000, kind[0], kind[1])
		for _, table := range []string{"irt_items", "dina_items", "gdina_items", "item_attributes"} {
			sqltest.Exec(b, db, fmt.Sprintf("CREATE TABLE plain_%s AS SELECT * FROM psyql_%[1]s", table))
		}
		sqltest.Exec(b, db, `INSERT INTO psyql_models(name, json)
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100)
			SELECT i, irt_bank('SELECT item, 0 AS b FROM log LIMIT 1000') FROM n`)
		for j, join := range viewJoins {
			for _, prefix := range []string{"plain_", "psyql_"} {
				b.Run(fmt.Sprintf("%s/join%d/%s", kind[0], j, prefix), func(b *testing.B) {
					for b.Loop() {
						sqltest.Value[int](b, db, "SELECT count(*) FROM "+fmt.Sprintf(join, prefix))
					}
				})
			}
		}
	}
}
