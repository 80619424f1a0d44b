package extension_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/psyql/psyql/extension"
	"github.com/psyql/psyql/sqlfuncs"
	"github.com/psyql/psyql/testdata/sqltest"
)

// expectCancelled runs a query to its end. The driver gives the context's
// error only if the statement failed with SQLite's own code for an interrupt.
func expectCancelled(ctx context.Context, t *testing.T, db *sql.DB, query string) {
	t.Helper()
	before := runtime.NumGoroutine()
	if _, err := db.ExecContext(ctx, "CREATE TEMP TABLE result AS "+query); !errors.Is(err, context.Canceled) {
		t.Fatalf("%s: got the error %v", query, err)
	}
	expectUsable(t, db)
	expectGoroutines(t, before)
}

// Each example is stopped in its first reading of a table, then in its second, and so on.
func TestInterruptInEveryReading(t *testing.T) {
	db := sqltest.Open(t)
	var (
		readings, stallAt int
		cancel            func()
	)
	define(t, db, "stall", func() bool {
		readings++
		if readings == stallAt {
			cancel()
		}
		return readings == stallAt
	})
	for _, name := range loadExamples(t, db) {
		sqltest.Exec(t, db,
			fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT * FROM main.%[1]s "+
				"WHERE CASE WHEN stall() THEN (%s) ELSE 1 END", name, endlessQuery))
	}
	stopped := 0
	for _, f := range sqlfuncs.All() {
		readings = 0
		stallAt = 0
		mustRows(t, db, f.Example)
		for i := range readings {
			var ctx context.Context
			ctx, cancel = context.WithCancel(t.Context())
			readings = 0
			stallAt = i + 1
			expectCancelled(ctx, t, db, f.Example)
			cancel()
			stopped++
		}
	}
	if stopped < len(sqlfuncs.All()) {
		t.Errorf("only %d readings were stopped", stopped)
	}
}

// None of these would end within the test's time.
func TestInterruptWhileComputing(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat", "ecpe", "fraction", "fraction_q")
	for _, query := range []string{
		"SELECT * FROM irt_fit('ecpe', 'method=mcmc', 'warmup=10000000')",
		"SELECT irt_fit('ecpe', 'method=mcmc', 'warmup=10000000', 'threads=1')",
		"SELECT * FROM irt_eap('lsat', irt_fit('ecpe', 'method=mcmc', 'warmup=10000000'))",
		"SELECT * FROM irt_bank('SELECT * FROM irt_fit(''ecpe'', ''method=mcmc'', ''warmup=10000000'')')",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		extension.OnProgress(func(p extension.Progress) {
			if p.Stage != "reading" {
				cancel()
			}
		})
		expectCancelled(ctx, t, db, query)
		extension.OnProgress(nil)
		cancel()
	}
}

// With no GROUP BY, a million answers make one posterior on a very fine grid.
func TestInterruptInAHugeGroup(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	define(t, db, "cancel", func() bool { cancel(); return true })
	expectCancelled(ctx, t, db, "SELECT irt_eap(score, 20, 0) FROM (SELECT x.score FROM lsat x, lsat y "+
		"WHERE y.rowid <= 200 UNION ALL SELECT cancel())")
}

func TestProgressNamesTheFunctionAndItsStage(t *testing.T) {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reports []extension.Progress
	extension.OnProgress(func(p extension.Progress) {
		reports = append(reports, p)
		if p.Done > 0 && p.Total > 0 {
			cancel()
		}
	})
	defer extension.OnProgress(nil)
	expectCancelled(ctx, t, db, "SELECT irt_fit('lsat', 'method=mcmc', 'warmup=10000000')")
	for i, p := range reports {
		if p.Function != "irt_fit" || p.Stage == "" || i > 0 && p.Elapsed <= reports[i-1].Elapsed {
			t.Errorf("report %d is %+v", i, p)
		}
	}
}
