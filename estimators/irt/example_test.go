package irt_test

import (
	"context"
	"fmt"
	"log"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Bock and Lieberman's (1970) LSAT section 6, as counts of the 32 patterns of answers.
func ExampleFit() {
	data := &response.Data{Weights: []float64{
		3, 6, 2, 11, 1, 1, 3, 4, 1, 8, 0, 16, 0, 3, 2, 15, 10, 29, 14, 81, 3, 28, 15, 80, 16, 56, 21, 173, 11, 61, 28,
		298,
	}}
	for item := range 5 {
		data.Items = append(data.Items, response.IntegerID(int64(item+1)))
	}
	for pattern := range data.Weights {
		var answers []response.Cell
		for item := range 5 {
			answers = append(answers, response.NewCell(item, pattern>>(4-item)&1))
		}
		data.Persons = append(data.Persons, response.IntegerID(int64(pattern)))
		data.Answers = append(data.Answers, answers)
	}
	job := work.New(context.Background())
	if err := data.Count(job); err != nil {
		log.Fatal(err)
	}
	m, err := irt.Fit(job, data, irt.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("log-likelihood %.2f\n", m.LogLik)
	for _, item := range m.Items {
		fmt.Printf("item %s: a %.2f, b %.1f\n", item.ID, item.A, item.B)
	}
	// Output:
	// log-likelihood -2466.65
	// item 1: a 0.83, b -3.4
	// item 2: a 0.72, b -1.4
	// item 3: a 0.89, b -0.3
	// item 4: a 0.69, b -1.9
	// item 5: a 0.66, b -3.1
}

// One right answer to an item of average difficulty raises the estimate.
func ExampleRunning() {
	ability, err := irt.NewRunning(0, 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	item, err := irt.NewLogistic(1, 0, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	ability.Answer(item, true)
	estimate, err := ability.Estimate(context.Background().Err)
	fmt.Printf("%.3f ± %.3f, %v\n", estimate.Theta, estimate.SE, err)
	// Output: 0.413 ± 0.911, <nil>
}
