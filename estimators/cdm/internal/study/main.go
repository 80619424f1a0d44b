// Study shows whether the default diagnosis fits are as sure as they claim to
// be, over a grid of simulated tests. It exits with 1 if a cell breaks a promise.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/cdm/internal/study/trial"
	"github.com/psyql/psyql/estimators/work"
)

var (
	seeds          = flag.Int("seeds", 21, "the number of trials in each cell")
	mostPersons    = flag.Int("persons", 10_000, "leave out the cells with more persons")
	mostAttributes = flag.Int("attributes", 20, "leave out the cells with more attributes")
)

func designs() (all []trial.Design) {
	for _, kind := range []cdm.Kind{cdm.DINA, cdm.GDINA} {
		for _, attributes := range []int{3, 6, 10, 20} {
			for _, persons := range []int{30, 100, 300, 1000, 10_000} {
				all = append(all, trial.Design{Persons: persons, Attributes: attributes, Kind: kind})
			}
		}
		for _, attributes := range []int{3, 20} {
			for _, answers := range []int{5, 20, 100} {
				all = append(all, trial.Design{
					Persons:        500,
					Attributes:     attributes,
					AnswersPerItem: answers,
					Kind:           kind,
				})
			}
			all = append(all, trial.Design{Persons: 500, Attributes: attributes, Groups: 20, Kind: kind})
		}
	}
	return all
}

func main() {
	flag.Parse()
	fmt.Println("| model | persons | attributes | answers an item | groups | right at 0.9 | right at 0.99 " +
		"| attributes: claimed, real | profiles: claimed, real | intervals cover | no signal | faults |")
	fmt.Println("|---" + strings.Repeat("|--:", 10) + "|---|")
	failed := false
	for _, d := range designs() {
		if d.Persons > *mostPersons || d.Attributes > *mostAttributes {
			continue
		}
		var s trial.Score
		for seed := range *seeds {
			if err := d.Run(work.New(context.Background()), uint64(seed), &s); err != nil {
				log.Fatal(err)
			}
		}
		answers := d.Persons
		if d.AnswersPerItem > 0 {
			answers = d.AnswersPerItem
		}
		fmt.Printf("| %s | %d | %d | %d | %d | %.3f | %.4f | %.3f, %.3f | %.3f, %.3f | %.3f | %d | %s |\n",
			d.Kind, d.Persons, d.Attributes, answers, max(1, d.Groups), s.At90.Real(), s.At99.Real(),
			s.Attributes.Claimed(), s.Attributes.Real(), s.Profiles.Claimed(), s.Profiles.Real(),
			s.Intervals.Real(), s.NoSignal, strings.Join(s.Faults(), "; "))
		failed = failed || s.Faults() != nil
	}
	if failed {
		os.Exit(1)
	}
}
