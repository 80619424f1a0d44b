package extension_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/psyql/psyql/testdata/sqltest"
)

func withBank(b *testing.B, items int) *sql.DB {
	db := sqltest.Open(b)
	sqltest.Exec(b, db, `CREATE TABLE items AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n
		WHERE i < ?)
		SELECT i AS item, 0.6 + i % 13 / 10.0 AS a, i % 41 / 10.0 - 2 AS b, 0.2 AS c FROM n;
		SELECT psyql_init(); INSERT INTO psyql_models(name, json) VALUES ('bank', irt_bank('items'))`, items)
	return db
}

// ratio reports a query's time as a multiple of another's, taken in turn.
func ratio(b *testing.B, db *sql.DB, unit, yardstick, query string, arguments ...any) {
	timed := func(query string, arguments ...any) float64 {
		began := time.Now()
		if _, err := sqltest.Rows(db, query, arguments...); err != nil {
			b.Fatal(err)
		}
		return time.Since(began).Seconds()
	}
	var ours, theirs float64
	for b.Loop() {
		ours += timed(query, arguments...)
		b.StopTimer()
		theirs += timed(yardstick)
		b.StartTimer()
	}
	b.ReportMetric(ours/theirs, unit)
}

func BenchmarkReader(b *testing.B) {
	for name, query := range map[string]string{
		"integer ids":  "SELECT person, item, score FROM simulated",
		"text ids":     "SELECT 'student-' || person AS person, item, CAST(score AS TEXT) AS score FROM simulated",
		"random order": "SELECT person, item, score FROM simulated ORDER BY rowid * 7919 % 100003",
	} {
		b.Run(name, func(b *testing.B) {
			db := withBank(b, 50)
			sqltest.Exec(b, db, "CREATE TABLE simulated AS SELECT * FROM psyql_simulate('bank', 'persons=20000'); "+
				"CREATE TABLE r AS "+query)
			ratio(b, db, "scans", "SELECT sum(person), sum(item), sum(score) FROM r",
				"SELECT count(theta) FROM irt_eap('r', 'bank')")
		})
	}
}

// BenchmarkNext is one step of an adaptive test on a stored bank of 1,000 items.
func BenchmarkNext(b *testing.B) {
	db := withBank(b, 1000)
	answers := sqltest.Value[string](b, db,
		"SELECT json_group_object(item, score) FROM psyql_simulate('bank', 'persons=1', 'test_length=20')")
	ratio(b, db, "bank-reads", "SELECT item, a, b, c FROM items", "SELECT item FROM psyql_next(?, ?)", answers, "bank")
}
