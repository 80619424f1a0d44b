package cdm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// By Bayes's rule, one right answer makes mastery 0.9/(0.9 + 0.2) likely.
func ExampleMasteries() {
	job := work.New(context.Background())
	item := cdm.NewItem(response.TextID("2 + 2"), cdm.DINA, cdm.Identity, []string{"addition"})
	item.Guess = 0.2
	item.Slip = 0.1
	item.Derive()
	bank, err := cdm.NewModel([]cdm.Item{item}, cdm.Population{})
	if err != nil {
		log.Fatal(err)
	}
	bank, err = bank.WithClasses(job, cdm.Uniform, nil)
	if err != nil {
		log.Fatal(err)
	}

	data := &response.Data{
		Persons: []response.ID{response.TextID("Ada")},
		Items:   []response.ID{item.ID},
		Answers: [][]response.Cell{{response.NewCell(0, 1)}},
	}
	if err := data.Count(job); err != nil {
		log.Fatal(err)
	}
	matched, err := model.Match(job, bank, data)
	if err != nil {
		log.Fatal(err)
	}
	mastery, err := cdm.Masteries(job, matched)
	fmt.Printf("%s: %.3f, %v\n", mastery.Attributes[0].Name, mastery.P(0, 0), err)
	// Output: addition: 0.818, <nil>
}
