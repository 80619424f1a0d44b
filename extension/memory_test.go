package extension_test

import (
	"database/sql"
	"runtime"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// expectFlatHeap fails if Go's heap grows by even a small object a repetition. The hosts' tests watch C's.
func expectFlatHeap(t *testing.T, repetitions int, repeat func(i int)) {
	t.Helper()
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages what pools hold
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for i := range 100 {
		repeat(i)
	}
	goroutines := runtime.NumGoroutine()
	before := heap()
	for i := range repetitions {
		repeat(i)
	}
	expectGoroutines(t, goroutines)
	const noise = 100 << 10
	if grown := heap() - before; grown > noise {
		t.Errorf("the heap grew by %d bytes in %d repetitions", grown, repetitions)
	}
}

var scoringCalls = []string{
	`SELECT theta FROM irt_eap(json_object('L1', ? % 2, 'L2', 1), 'law')`,
	`SELECT value FROM psyql_next(json_object('L1', ? % 2), 'law', 'top=3') LIMIT 1`,
	`SELECT (SELECT expected FROM psyql_predict('{"L1": 1}', 'law') WHERE item = column1) FROM (VALUES ('L2'), ` +
		`('L3'), (?)) ORDER BY 1 DESC`,
	`SELECT irt_eap(column1, 1, 0) OVER (ROWS 1 PRECEDING) FROM (VALUES (? % 2), (1), (0)) LIMIT 2`,
	`SELECT irt_prob(irt_bank('law') ->> 'n_items', 1, ?)`,
}

func storeLaw(t *testing.T) *sql.DB {
	db := openForModelCalls(t)
	sqltest.Exec(t, db, "INSERT INTO psyql_models(name, json) VALUES ('law', irt_fit('lsat'))")
	return db
}

func TestScoringKeepsMemoryFlat(t *testing.T) {
	db := storeLaw(t)
	expectFlatHeap(t, 100_000, func(i int) { sqltest.Value[float64](t, db, scoringCalls[i%len(scoringCalls)], i) })
}

func TestReopeningKeepsMemoryFlat(t *testing.T) {
	db := openFile(t, saveCopy(t, storeLaw(t)), "")
	db.SetMaxIdleConns(0) // every query gets a new connection
	expectFlatHeap(t, 5000, func(i int) { sqltest.Value[float64](t, db, scoringCalls[i%len(scoringCalls)], i) })
}
