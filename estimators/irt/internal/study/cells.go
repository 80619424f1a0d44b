package main

import (
	"fmt"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scenario"
)

// cell is one design of the study.
type cell struct {
	name string
	scenario.Scenario
	// anchors is the number of items that are fixed at the truth, with a standard normal norm.
	anchors int
	mcmc    bool
}

func cells() (all []cell) {
	add := func(s scenario.Scenario, format string, arguments ...any) *cell {
		all = append(all, cell{name: s.Model.Name + ", " + fmt.Sprintf(format, arguments...), Scenario: s})
		return &all[len(all)-1]
	}
	for _, m := range []*itemmodel.Model{itemmodel.TwoPL, itemmodel.Rasch} {
		for _, persons := range []int{30, 100, 1000, 10_000} {
			add(scenario.Scenario{Model: m, Items: 20, Persons: persons}, "%d persons", persons)
		}
		add(scenario.Scenario{Model: m, Items: 20, Persons: 300, Skewed: true}, "300 skewed persons")
		for _, answers := range []int{5, 20, 100, 1000} {
			const persons, length = 2000, 30
			s := scenario.Scenario{Model: m, Items: persons * length / answers, Persons: persons}
			s.Design = scenario.AtRandom(length)
			add(s, "%d answers an item", answers)
		}
		for _, answers := range []int{10, 60} {
			const persons, length = 2400, 30
			s := scenario.Scenario{Model: m, Items: persons * length / answers, Persons: persons}
			s.Design = scenario.Vertical(length)
			s.Means = []float64{0, 0.8, 1.6, 2.4, 3.2, 4}
			add(s, "6 grades, %d answers an item", answers)
		}
	}
	for _, groups := range []struct{ count, size int }{{2, 30}, {2, 1000}, {20, 25}, {400, 10}} {
		s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 20, Persons: groups.count * groups.size}
		for g := range groups.count {
			s.Means = append(s.Means, -float64(g*7%10)/8)
		}
		add(s, "%d groups of %d", groups.count, groups.size)
	}
	for _, persons := range []int{30, 1000} {
		for _, shift := range []float64{-1, 0.5} {
			s := scenario.Scenario{Model: itemmodel.TwoPL, Items: 24, Persons: persons, Means: []float64{shift}}
			add(s, "anchored, %d persons at %+g", persons, shift).anchors = 10
		}
	}
	for _, m := range itemmodel.All()[2:] {
		for _, persons := range []int{40, 1000} {
			add(scenario.Scenario{Model: m, Items: 16, Persons: persons}, "%d persons", persons)
		}
	}
	for _, m := range []*itemmodel.Model{itemmodel.TwoPL, itemmodel.ThreePL, itemmodel.GRM} {
		s := scenario.Scenario{Model: m, Items: 30, Persons: 1200, Design: scenario.Booklets(12, 6)}
		add(s, "booklets")
		s.Design = scenario.Adaptive(15)
		add(s, "adaptive")
	}
	for _, m := range []*itemmodel.Model{itemmodel.PCM, itemmodel.RSM, itemmodel.GPCM} {
		for _, raters := range []int{6, 200, 600} {
			add(scenario.Scenario{Model: m, Items: 4, Persons: 1000, Raters: raters, RatersEach: 2}, "%d raters",
				raters)
		}
	}
	for _, m := range itemmodel.All()[:4] {
		add(scenario.Scenario{Model: m, Items: 20, Persons: 300}, "MCMC, 300 persons").mcmc = true
	}
	return all
}
