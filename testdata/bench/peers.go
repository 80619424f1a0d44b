package main

import (
	"fmt"
	"log"
	"math"
	"os/exec"
)

var peersOf = map[string][]string{
	"2pl":        {"dexterMML", "TAM", "mirt"},
	"3pl":        {"mirt"},
	"grm":        {"mirt"},
	"gpcm":       {"TAM", "mirt"},
	"dina":       {"GDINA", "CDM"},
	"gdina":      {"GDINA", "CDM"},
	"dimensions": {"TAM", "mirt"},
}

// peers runs each installed R package once. Its time is for reading the table
// and fitting, without starting R; psyql's is the whole process.
func peers() {
	header("workload", "peer", "seconds", "times psyql", "times psyql in plain Go",
		"psyql's log-likelihood less the peer's")
	for _, w := range workloads {
		for _, peer := range peersOf[w.model] {
			options := []string{"prior=none", "se=off"}
			// CDM's din always works out standard errors.
			if w.model == "dina" && peer == "CDM" {
				options = options[:1]
			}
			compare(w.name, w.database, w.model, peer, w.fit(options...))
		}
	}
	for _, peer := range peersOf["dimensions"] {
		compare(subscales.name, subscales.database, "dimensions", peer,
			"irt_fit('responses', 'dimensions=qmatrix', 'prior=none', 'se=off')")
	}
}

// compare prints a row, if it is wanted and the peer is installed.
func compare(name string, database func() string, model, peer, fit string) {
	if !wanted(name+" "+peer) || exec.Command("Rscript", "-e", "library(RSQLite); library("+peer+")").Run() != nil {
		return
	}
	var seconds, theirs, ours float64
	_, err := fmt.Sscan(process("Rscript", "testdata/bench/peer.R", peer, model, database()).result, &seconds, &theirs)
	check(err)
	fast, _ := host(shell).scans(database(), loglik(fit))
	plain, _ := host(plainShell).scans(database(), loglik(fit))
	_, err = fmt.Sscan(fast.result, &ours)
	check(err)
	row(name, peer, figure(seconds), figure(seconds/fast.seconds), figure(seconds/plain.seconds),
		fmt.Sprintf("%+.2f", ours-theirs))
	// A peer stops early or has a coarse grid, and so may be a little off either way.
	if math.Abs(ours-theirs) > 5+2e-3*math.Abs(ours) {
		log.Fatalf("%s: the log-likelihoods disagree: %v and %v", name, ours, theirs)
	}
}
