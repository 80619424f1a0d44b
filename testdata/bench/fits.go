package main

import (
	"fmt"
	"log"
	"math"
	"os/exec"
	"strings"
)

func loglik(fit string) string { return "SELECT " + fit + " ->> 'loglik'" }

func (w workload) size() string {
	return fmt.Sprintf("%d × %d", w.persons, w.items)
}

func fits() {
	header("workload", "persons × items", "ms", "scans", "MiB", "with standard errors", "one thread", "plain Go")
	for _, w := range workloads {
		if !wanted(w.name) {
			continue
		}
		database := w.database()
		query := loglik(w.fit("prior=none", "se=off"))
		t, scans := host(shell).scans(database, query)
		slower := func(h host, other string) string {
			variant, ratio := against(h.job(database, other), host(shell).job(database, query))
			if variant.result != t.result && strings.Contains(other, "threads") {
				log.Fatalf("%s: one thread gives %s, and several %s", w.name, variant.result, t.result)
			}
			return figure(ratio) + "×"
		}
		row(w.name, w.size(), figure(1000*t.seconds), figure(scans), figure(t.mebibytes),
			slower(shell, loglik(w.fit("prior=none"))),
			slower(shell, loglik(w.fit("prior=none", "se=off", "threads=1"))), slower(plainShell, query))
	}
}

var peersOf = map[string][]string{
	"2pl": {"mirt", "TAM"}, "3pl": {"mirt"}, "grm": {"mirt"}, "gpcm": {"mirt"}, "dina": {"CDM"}, "gdina": {"CDM"},
}

// peers runs each installed R package once. Its time is for reading the table
// and fitting, without starting R; psyql's is the whole process.
func peers() {
	header("workload", "peer", "seconds", "times psyql", "times psyql in plain Go",
		"psyql's log-likelihood less the peer's")
	for _, w := range workloads {
		for _, peer := range peersOf[w.model] {
			if !wanted(w.name) || exec.Command("Rscript", "-e", "library(RSQLite); library("+peer+")").Run() != nil {
				continue
			}
			// CDM's din always works out standard errors.
			options := []string{"prior=none", "se=off"}
			if w.model == "dina" {
				options = options[:1]
			}
			var seconds, theirs, ours float64
			_, err := fmt.Sscan(process("Rscript", "testdata/bench/peer.R", peer, w.model, w.database()).result,
				&seconds, &theirs)
			check(err)
			query := loglik(w.fit(options...))
			fast, _ := host(shell).scans(w.database(), query)
			plain, _ := host(plainShell).scans(w.database(), query)
			_, err = fmt.Sscan(fast.result, &ours)
			check(err)
			row(w.name, peer, figure(seconds), figure(seconds/fast.seconds), figure(seconds/plain.seconds),
				fmt.Sprintf("%+.2f", ours-theirs))
			// A peer stops early or has a coarse grid, and so may be a little off either way.
			if math.Abs(ours-theirs) > 5+2e-3*math.Abs(ours) {
				log.Fatalf("%s: the log-likelihoods disagree: %v and %v", w.name, ours, theirs)
			}
		}
	}
}

func scale() {
	header("workload", "time at ten times the persons", "memory")
	for _, w := range workloads {
		large := w
		large.name = w.name + "-x10"
		large.persons = 10 * w.persons
		if !wanted(w.name) || w.attributes > 10 {
			continue
		}
		query := loglik(w.fit("prior=none", "se=off"))
		t, ratio := against(host(shell).job(large.database(), query), host(shell).job(w.database(), query))
		row(w.name, figure(ratio)+"×", figure(t.mebibytes/shell(w.database(), query).mebibytes)+"×")
	}
	fmt.Println()
	header("100 million responses", "seconds", "scans", "MiB")
	for _, w := range []workload{
		{name: "huge-form", model: "2pl", persons: 1_000_000, items: 100},
		{name: "huge-log", model: "2pl", persons: 1_000_000, items: 1000, answers: 100},
	} {
		if wanted(w.name) {
			t := shell(w.database(), "SELECT count(theta) FROM irt_eap('responses', "+w.fit()+")")
			row("fit and score "+w.size(), figure(t.seconds), figure(t.seconds/shell(w.database(), scan).seconds),
				figure(t.mebibytes))
		}
	}
}
