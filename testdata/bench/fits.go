package main

import (
	"fmt"
	"log"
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
