// Study prints the figures of docs/adaptive.md: what a blueprint and a cap on exposure do to a simulated test.
package main

import (
	"flag"
	"fmt"
	"log"
)

func main() {
	seeds := flag.Int("seeds", 20, "the number of banks and cohorts for each figure")
	flag.Parse()
	fmt.Println("constraint                 worst exposure  unused  worst area  rmse")
	for _, cell := range []struct {
		label string
		plan  plan
	}{
		{"none", plan{}},
		{"blueprint", plan{blueprint: true}},
		{"cap 0.3", plan{cap: 0.3}},
		{"cap 0.2", plan{cap: 0.2}},
		{"cap 0.1", plan{cap: 0.1}},
		{"cap 0.2, blueprint", plan{cap: 0.2, blueprint: true}},
		{"cap 0.2, one at a time", plan{cap: 0.2, sitting: 1, asShares: true}},
	} {
		var all outcome
		for seed := range *seeds {
			o, err := cell.plan.run(200, uint64(seed))
			if err != nil {
				log.Fatal(err)
			}
			all.exposure = max(all.exposure, o.exposure)
			all.offBlueprint = max(all.offBlueprint, o.offBlueprint)
			all.unused += o.unused / float64(*seeds)
			all.rmse += o.rmse / float64(*seeds)
		}
		fmt.Printf("%-26s %14.3f  %6.2f  %10.0f  %.3f\n", cell.label, all.exposure, all.unused, all.offBlueprint,
			all.rmse)
	}
}
