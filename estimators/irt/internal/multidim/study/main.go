// Command study measures the recovery and the coverage that docs/dimensions.md gives.
//
//	go run ./estimators/irt/internal/multidim/study -seeds 20
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func main() {
	seeds := flag.Uint64("seeds", 20, "the number of banks and data sets of each design")
	flag.Parse()
	fmt.Println("| design | slopes | difficulties | correlations or SDs | scores | converged |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, d := range designs {
		var r results
		for seed := range *seeds {
			if err := r.add(d, rand.New(rand.NewPCG(seed, 1))); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Printf("| %s | %v | %v | %v | %v | %d |\n", d.name, r.slopes, r.difficulties, r.population, r.scores,
			r.converged)
	}
}

// errorsOf gathers the errors of one kind of estimate.
type errorsOf struct{ n, sum, squares, intervals, covered float64 }

func (e *errorsOf) add(estimate, se, truth model.Number) {
	miss := float64(estimate - truth)
	e.n++
	e.sum += miss
	e.squares += miss * miss
	if se.Known() {
		e.intervals++
		if math.Abs(miss) <= 1.96*float64(se) {
			e.covered++
		}
	}
}

// String gives the bias, the root mean square error, and the coverage of the 95% intervals.
func (e errorsOf) String() string {
	if e.intervals == 0 {
		return ""
	}
	return fmt.Sprintf("%+.2f, %.2f, %.0f%%", e.sum/e.n, math.Sqrt(e.squares/e.n), 100*e.covered/e.intervals)
}

type results struct {
	slopes, difficulties, population, scores errorsOf
	converged                                int
}

// add fits one simulated data set, and scores its persons with the estimates.
func (r *results) add(d design, random *rand.Rand) error {
	job := work.New(context.Background())
	truth, err := d.bank(random)
	if err != nil {
		return err
	}
	data, abilities, err := d.simulate(job, truth, random)
	if err != nil {
		return err
	}
	catalog := truth.Catalog()
	options := irt.FitOptions{
		Dimensions: &irt.Dimensions{Names: catalog.Dimensions, Items: catalog.IDs, Measures: catalog.Measures},
	}
	options.Models, err = irt.ParseModels(string(d.kind))
	if err != nil {
		return err
	}
	fit, err := irt.Fit(job, data, options)
	if err != nil {
		return err
	}
	r.addParameters(fit, truth)
	if !slices.ContainsFunc(fit.Items, func(it irt.Item) bool { return it.Flags.Has(response.NotConverged) }) {
		r.converged++
	}
	scores, err := fit.Score(job, data, nil, irt.EAP)
	for i, score := range scores.Abilities {
		name := catalog.Dimensions[i%len(catalog.Dimensions)]
		r.scores.add(score.Theta, score.SE, model.Number(abilities[i/len(catalog.Dimensions)][name]))
	}
	return err
}

func (r *results) addParameters(fit, truth *irt.Model) {
	for i, it := range fit.Items {
		r.difficulties.add(it.B, it.SEB, truth.Items[i].B)
		for k, loading := range it.Loadings {
			r.slopes.add(loading.A, loading.SEA, truth.Items[i].Loadings[k].A)
		}
	}
	for k, dimension := range fit.Population.Dimensions {
		if dimension.SESD != nil && truth.Population.Correlations == nil {
			r.population.add(dimension.SD, *dimension.SESD, truth.Population.Dimensions[k].SD)
		}
	}
	for k, c := range truth.Population.Correlations {
		r.population.add(fit.Population.Correlations[k].Correlation, fit.Population.Correlations[k].SE, c.Correlation)
	}
}
