package extension_test

import (
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

func TestConcurrentConnectionsBesideAWriter(t *testing.T) {
	const connections, rounds = 16, 3
	db := openForModelCalls(t)
	sqltest.Exec(t, db, "CREATE TABLE log(n); INSERT INTO psyql_models(name, json) VALUES ('irt', irt_fit('lsat')), "+
		"('cdm', gdina_fit('lsat', 'q'))")
	const work = `SELECT (SELECT sum(theta) FROM irt_eap('lsat', 'irt')),
		(SELECT sum(theta) FROM irt_score('lsat', 'irt', 'method=wle', 'pop_sd=2')),
		(SELECT sum(p) FROM cdm_mastery('lsat', 'cdm')),
		(SELECT sum(p) FROM cdm_classify('lsat', 'cdm', 'classes=estimate')),
		(SELECT item FROM psyql_next('{"L1": 1}', 'irt')), (SELECT item FROM psyql_next('{"L1": 1}', 'cdm')),
		(SELECT sum(expected) FROM psyql_predict('{"L1": 1}', 'irt')), (SELECT sum(score)
			FROM psyql_simulate('cdm', 'persons=50', 'seed=1')),
		(SELECT irt_eap(score, a, b) FROM lsat JOIN irt_fit('lsat', 'start=irt') USING (item) WHERE person = 500),
			dina_fit('lsat', 'q') ->> 'loglik'`
	want := mustRows(t, db, work)
	path := saveCopy(t, db)
	open := func() *sql.DB { return openFile(t, path, "_journal_mode=WAL&_busy_timeout=300000") }

	var analysts, writing sync.WaitGroup
	writer := open()
	stop := make(chan struct{})
	written := 0
	sqltest.Exec(t, writer, "DELETE FROM log")
	writing.Go(func() {
		for ; ; written++ {
			select {
			case <-stop:
				return
			default:
			}
			// The count is work between writes, in which the others get the lock.
			_, err := writer.Exec("INSERT INTO log VALUES (?); SELECT count(*) FROM lsat, q WHERE score", written)
			if err != nil {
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
				_, err := db.Exec("INSERT INTO psyql_models(name, json) VALUES (?, irt_fit('lsat'))",
					fmt.Sprint(i, "/", round))
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	analysts.Wait()
	close(stop)
	writing.Wait()
	got := mustRows(t, writer, "SELECT count(*), (SELECT count(*) FROM log), (SELECT * FROM pragma_integrity_check) "+
		"FROM psyql_models a JOIN psyql_models b USING (json) WHERE a.name = 'irt'")
	if want := fmt.Sprintf("%d|%d|ok", connections*rounds+1, written); got != want {
		t.Errorf("equal models, rows written and integrity are %s, want %s", got, want)
	}
}

// A model is parsed once and shared, so no function may change it.
func TestConcurrentCallsOnOneModel(t *testing.T) {
	for _, fit := range []string{"irt_fit('lsat')", "gdina_fit('lsat', 'q')"} {
		db := openForModelCalls(t)
		sqltest.Exec(t, db, "INSERT INTO psyql_models(name, json) VALUES ('m', "+fit+")")
		path := saveCopy(t, db)
		outcomes := make([]string, 4)
		var callers sync.WaitGroup
		for i := range outcomes {
			db := openFile(t, path, "mode=ro")
			callers.Go(func() {
				for _, call := range modelCalls() {
					outcomes[i] += fmt.Sprintln(table(db, call))
				}
			})
		}
		callers.Wait()
		if len(slices.Compact(outcomes)) > 1 {
			t.Errorf("the connections disagree on %s:\n%.2000s\n%.2000s", fit, outcomes[0], outcomes[1])
		}
	}
}
