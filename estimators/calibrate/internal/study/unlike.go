package main

import (
	"fmt"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
)

// unlikePart tries what a prior learnt from the bank should find hard: new
// items that are unlike the bank's, and tests that say little about their takers.
func unlikePart() error {
	usual := scenario.Items{Kind: cdm.GDINA, Errors: scenario.Strong, Largest: 3}
	var settings []setting
	add := func(label string, change func(*setting)) {
		s := setting{labels: []string{label}, Design: design(usual, 0.3), fresh: usual, kind: cdm.GDINA}
		change(&s)
		settings = append(settings, s)
	}
	add("weak items for a strong bank", func(s *setting) { s.fresh.Errors = scenario.Weak })
	add("saturated items for a DINA bank", func(s *setting) { s.Bank.Kind = cdm.DINA })
	add("DINO items for an additive bank", func(s *setting) {
		s.Bank.Kind = cdm.ACDM
		s.fresh.Kind = cdm.DINO
	})
	add("1–4 attributes for a bank with 1–2", func(s *setting) {
		s.Bank.Largest = 2
		s.fresh.Largest = 4
	})
	add("items that are not monotone", func(s *setting) { s.fresh.Disordered = true })
	add("a test of 6 items", func(s *setting) { s.TestLength = 6 })
	const firstStream = 100
	conditions, err := runAll(settings, firstStream, []int{100, 500})
	if err != nil {
		return err
	}
	printMethods("Share of Q-vectors recovered exactly, against the prior's expectations", "condition",
		"mean q_prob of bayes")
	for _, c := range conditions {
		printFigures(fmt.Sprintf("%s, %s", c.labels[0], c.labels[1]), c.recovered, c.claimed())
	}
	return nil
}
