package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
)

const newItems = 120 // for each bank and number of answers

var answerCounts = []int{50, 100, 200, 500, 2000}

func design(bank scenario.Items, correlation float64) scenario.Design {
	return scenario.Design{
		Attributes:  5,
		BankSize:    300,
		TestLength:  20,
		Persons:     3000,
		Correlation: correlation,
		Bank:        bank,
	}
}

// setting is a testing programme and its new items, which are calibrated as the given kind or else the bank's.
type setting struct {
	labels []string
	scenario.Design
	fresh scenario.Items
	kind  cdm.Kind
}

// run returns the trials at each number of answers.
func (s setting) run(stream int, counts []int) ([]trials, error) {
	results := make([]trials, len(counts))
	for bank := range *banks {
		exam, err := s.Give(*seed<<32 + uint64(stream<<16+bank))
		if err != nil {
			return nil, err
		}
		for i, n := range counts {
			truth := exam.Write(s.fresh, newItems)
			data, err := exam.Seed(truth, n)
			if err != nil {
				return nil, err
			}
			more, err := compare(exam.Bank, data, s.kind, truth)
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], more...)
		}
	}
	return results, nil
}

// condition is a setting at one number of answers.
type condition struct {
	labels []string
	trials
}

func runAll(settings []setting, firstStream int, counts []int) (conditions []condition, err error) {
	results := make([][]trials, len(settings))
	err = newJob().Try(len(settings), func(_, i int) (err error) {
		results[i], err = settings[i].run(firstStream+i, counts)
		return err
	})
	for i, s := range settings {
		for j, t := range results[i] {
			conditions = append(conditions, condition{append(slices.Clone(s.labels), answersLabel(counts[j])), t})
		}
	}
	return conditions, err
}

func answersLabel(n int) string { return fmt.Sprint(n, " answers") }

// pooled joins the conditions that have a label, or all if it is empty.
func pooled(conditions []condition, label string) (t trials) {
	for _, c := range conditions {
		if label == "" || slices.Contains(c.labels, label) {
			t = append(t, c.trials...)
		}
	}
	return t
}

var (
	kindLabels       = []string{"saturated items", "DINA items", "additive items"}
	qualityLabels    = []string{"strong items", "weak items"}
	populationLabels = []string{"uniform attributes", "correlated attributes"}
)

func simulatedPart() error {
	var settings []setting
	for k, kind := range []cdm.Kind{cdm.GDINA, cdm.DINA, cdm.ACDM} {
		for q, errors := range [][2]float64{scenario.Strong, scenario.Weak} {
			for p, correlation := range []float64{0, 0.6} {
				items := scenario.Items{Kind: kind, Errors: errors, Largest: 3}
				settings = append(settings,
					setting{
						labels: []string{kindLabels[k], qualityLabels[q], populationLabels[p]},
						Design: design(items, correlation),
						fresh:  items,
					})
			}
		}
	}
	conditions, err := runAll(settings, 0, answerCounts)
	if err != nil {
		return err
	}
	var countLabels []string
	for _, n := range answerCounts {
		countLabels = append(countLabels, answersLabel(n))
	}
	printMethods("Share of Q-vectors recovered exactly", "condition", "fewer wrong than scad")
	for _, label := range slices.Concat(countLabels, kindLabels, qualityLabels, populationLabels, []string{""}) {
		t := pooled(conditions, label)
		printFigures(cmp.Or(label, "all"), t.recovered, t.saved())
	}
	printMethods("RMSE of the chance of success", "condition")
	for _, label := range countLabels {
		printFigures(label, pooled(conditions, label).rmse)
	}
	pooled(conditions, "").printCalibration(0, 0.3, 0.5, 0.7, 0.9, 0.99, 1)
	return nil
}
