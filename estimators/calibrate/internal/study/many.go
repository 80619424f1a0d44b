package main

import (
	"fmt"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
)

// manyPart tries a bank with too many attributes to list its profiles.
func manyPart() error {
	const items = 30
	printMethods("Share of Q-vectors recovered exactly among 120 attributes", "condition", "mean q_prob of bayes")
	for _, takers := range []int{100, 300} {
		var all trials
		for bank := range *banks {
			spec := scenario.Items{Kind: cdm.DINA, Errors: scenario.Strong, Largest: 2}
			design := scenario.Design{Attributes: 120, BankSize: 600, TestLength: 300, Persons: 300, Bank: spec}
			exam, err := design.GiveAtRandom(*seed<<32 + uint64(bank))
			if err != nil {
				return err
			}
			truth := exam.Write(spec, items)
			data, err := exam.Seed(truth, takers)
			if err != nil {
				return err
			}
			more, err := compare(exam.Bank, data, "", truth)
			if err != nil {
				return err
			}
			all = append(all, more...)
		}
		printFigures(fmt.Sprint(takers, " answers"), all.recovered, all.claimed())
	}
	return nil
}
