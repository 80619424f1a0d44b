//go:build unix

package hosts

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestForkedChildGetsAdvice(t *testing.T) {
	t.Parallel()
	const advice = "psyql cannot run in a process that was forked after loading it"
	expect(t, run(t, python(t), "testdata/fork.py", library, examples),
		"child forked before loading: 5", "child's table: "+advice, "child's aggregate: "+advice,
		"child's new connection: error during initialization: "+advice, "parent: 5")
}

func TestSecondCopyOfSQLiteIsRefused(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	expect(t, run(t, python(t), "testdata/two_sqlites.py", library, examples),
		"error during initialization: psyql is already loaded by another copy of SQLite in this process", "5 items")
}

func TestHostsMemoryStaysFlat(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	expect(t, run(t, python(t), "testdata/memory.py", library, copyOfExamples(t)), "100000 calls: flat",
		"5000 connections: flat")
}

func onlyOnLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this looks into the process in Linux's ways")
	}
}

func TestKilledWhileStoringAModel(t *testing.T) {
	t.Parallel()
	for journal, suffix := range map[string]string{"DELETE": "", "WAL": "-wal"} {
		t.Run(journal, func(t *testing.T) {
			path := copyOfExamples(t)
			const state = "SELECT name, json, (SELECT count(*) FROM psyql_irt_items), (SELECT * " +
				"FROM pragma_integrity_check) FROM psyql_models"
			run(t, shell, path, "PRAGMA journal_mode = "+journal, "SELECT psyql_init()",
				"INSERT INTO psyql_models(name, json) VALUES ('bank', irt_fit('lsat'))")
			before := run(t, shell, "--list", path, state)
			size := fileSize(path + suffix)
			// The first model overflows the cache, and so reaches the disk while the second is fitted.
			c := command(t, shell, path, "PRAGMA cache_size = 10", "BEGIN",
				`REPLACE INTO psyql_models(name, json) VALUES ('bank', irt_bank('SELECT rowid AS item, 0 AS b `+
					`FROM ecpe LIMIT 20000'))`,
				"INSERT INTO psyql_models(name, json) SELECT 'second', ("+endlessFit+")", "COMMIT")
			if err := c.Start(); err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(time.Minute); fileSize(path+suffix) <
				size+1<<20; time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the model never reached the disk")
				}
			}
			_, _ = c.Process.Kill(), c.Wait()
			if after := run(t, shell, "--list", path, state); after != before || !strings.HasSuffix(after, "|5|ok\n") {
				t.Errorf("got %.300s, and before it was %.300s", after, before)
			}
		})
	}
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
