package main

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// timing is one run of a query that returns one row.
type timing struct {
	seconds, mebibytes float64
	result             string
}

// host runs a query on a database.
type host func(database, query string) timing

func process(name string, arguments ...string) timing {
	command := exec.Command(name, arguments...)
	command.Stderr = os.Stderr
	began := time.Now()
	output, err := command.Output()
	seconds := time.Since(began).Seconds()
	if err != nil {
		check(fmt.Errorf("%.300s: %w", command, err))
	}
	return timing{seconds, peakMebibytes(command.ProcessState), strings.TrimSpace(string(output))}
}

// shell times the whole process, as does library.
func shell(database, query string) timing {
	return process(filepath.Join(*builds, "psyql"), "--csv", "--noheader", database, query)
}

// plainShell is the shell with the assembly switched off, on amd64.
func plainShell(database, query string) timing {
	check(os.Setenv("GODEBUG", "cpu.avx2=off"))
	defer func() { check(os.Unsetenv("GODEBUG")) }()
	return shell(database, query)
}

func library(database, query string) timing {
	return process("sqlite3", "-csv", "-cmd", ".load "+filepath.Join(*builds, "psyql"), database, query)
}

func inGo(database, query string) timing {
	db, err := sql.Open("sqlite3", database)
	check(err)
	defer func() { check(db.Close()) }()
	check(db.Ping())
	began := time.Now()
	rows, err := db.Query(query)
	check(err)
	for rows.Next() {
	}
	check(rows.Err())
	return timing{seconds: time.Since(began).Seconds()}
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// against times a job and its yardstick in turn, and returns the job's median
// time, its peak memory and result, and the median ratio of the two.
func against(job, yardstick func() timing) (t timing, ratio float64) {
	var seconds, ratios []float64
	for range *rounds {
		one := job()
		seconds = append(seconds, one.seconds)
		ratios = append(ratios, one.seconds/yardstick().seconds)
		t.mebibytes = max(t.mebibytes, one.mebibytes)
		t.result = one.result
	}
	t.seconds = median(seconds)
	return t, median(ratios)
}

const scan = "SELECT sum(person), sum(item), sum(score) FROM responses"

func (h host) job(database, query string) func() timing {
	return func() timing { return h(database, query) }
}

// scans times a query as a multiple of SQLite's scan of the responses, in the same host.
func (h host) scans(database, query string) (timing, float64) {
	return against(h.job(database, query), h.job(database, scan))
}

// everyHost leaves out the library where there is no sqlite3 to load it.
func everyHost() []host {
	if installed("sqlite3") {
		return []host{shell, inGo, library}
	}
	return []host{shell, inGo}
}

func hostNames() string {
	return strings.Join([]string{"shell", "Go", "library"}[:len(everyHost())], " / ")
}

// inEachHost lists a query's time as a multiple of its yardstick's.
func inEachHost(database, query, yardstick string) string {
	var ratios []string
	for _, h := range everyHost() {
		_, ratio := against(h.job(database, query), h.job(database, yardstick))
		ratios = append(ratios, figure(ratio))
	}
	return strings.Join(ratios, " / ")
}
