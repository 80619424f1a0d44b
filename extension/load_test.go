package extension_test

import (
	"database/sql"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/psyql/psyql/extension/sqltest"
)

func TestConcurrentConnectionsBesideAWriter(t *testing.T) {
	const connections, rounds = 16, 3
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	sqltest.Exec(t, db, `SELECT psyql_init(); CREATE TABLE log(n);
		CREATE TABLE q AS SELECT DISTINCT item, item < 'L4' AS reading, item > 'L2' AS logic FROM lsat;
		INSERT INTO psyql_models(name, json) VALUES ('irt', irt_fit('lsat')), ('cdm', gdina_fit('lsat', 'q'))`)
	// The stored models are parsed once, and all connections share them.
	const work = `SELECT (SELECT sum(theta) FROM irt_eap('lsat', 'irt')), (SELECT sum(theta) FROM irt_score('lsat', 'irt', 'method=wle', 'pop_sd=2')),
		(SELECT sum(p) FROM cdm_mastery('lsat', 'cdm')), (SELECT sum(p) FROM cdm_classify('lsat', 'cdm', 'classes=estimate')),
		(SELECT item FROM psyql_next('{"L1": 1}', 'irt')), (SELECT item FROM psyql_next('{"L1": 1}', 'cdm')),
		(SELECT sum(expected) FROM psyql_predict('{"L1": 1}', 'irt')), (SELECT sum(score) FROM psyql_simulate('cdm', 'persons=50', 'seed=1')),
		(SELECT irt_eap(score, a, b) FROM lsat JOIN irt_fit('lsat', 'start=irt') USING (item) WHERE person = 500), dina_fit('lsat', 'q') ->> 'loglik'`
	want, path := mustRows(t, db, work), saveCopy(t, db)
	open := func() *sql.DB { return openFile(t, path, "_journal_mode=WAL&_busy_timeout=300000") }

	var analysts, writing sync.WaitGroup
	writer, stop, written := open(), make(chan struct{}), 0
	sqltest.Exec(t, writer, "DELETE FROM log")
	writing.Go(func() {
		for ; ; written++ {
			select {
			case <-stop:
				return
			default:
			}
			// The count is work between writes, in which the others get the lock.
			if _, err := writer.Exec("INSERT INTO log VALUES (?); SELECT count(*) FROM lsat, q WHERE score", written); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for i := range connections {
		db := open()
		analysts.Go(func() {
			for round := range rounds {
				if got, err := table(db, work); got != want {
					t.Errorf("got %s (%v), want %s", got, err, want)
				}
				if _, err := db.Exec("INSERT INTO psyql_models(name, json) VALUES (?, irt_fit('lsat'))", fmt.Sprint(i, "/", round)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	analysts.Wait()
	close(stop)
	writing.Wait()
	got := mustRows(t, writer, "SELECT count(*), (SELECT count(*) FROM log), (SELECT * FROM pragma_integrity_check) FROM psyql_models a JOIN psyql_models b USING (json) WHERE a.name = 'irt'")
	if want := fmt.Sprintf("%d|%d|ok", connections*rounds+1, written); got != want {
		t.Errorf("equal models, rows written and integrity are %s, want %s", got, want)
	}
}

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
	goroutines, before := runtime.NumGoroutine(), heap()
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
	`SELECT (SELECT expected FROM psyql_predict('{"L1": 1}', 'law') WHERE item = column1) FROM (VALUES ('L2'), ('L3'), (?)) ORDER BY 1 DESC`,
	`SELECT irt_eap(column1, 1, 0) OVER (ROWS 1 PRECEDING) FROM (VALUES (? % 2), (1), (0)) LIMIT 2`,
	`SELECT irt_prob(irt_bank('law') ->> 'n_items', 1, ?)`,
}

func storeLaw(t *testing.T) *sql.DB {
	db := sqltest.Open(t)
	sqltest.Load(t, db, "lsat")
	sqltest.Exec(t, db, "SELECT psyql_init(); INSERT INTO psyql_models(name, json) VALUES ('law', irt_fit('lsat'))")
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
