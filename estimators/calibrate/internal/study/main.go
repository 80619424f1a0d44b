// Study compares the calibration methods on simulated adaptive tests and on real
// items whose Q-vectors it hides, and prints the tables of docs/calibration.md.
// Run it from the project's root.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/estimators/calibrate"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

var (
	seed  = pflag.Uint64("seed", 1, "the seed of every random number")
	banks = pflag.Int("banks", 3, "the number of banks, and of ways to hide real items, in each condition")
	parts = pflag.StringSlice("parts", []string{"simulated", "unlike", "real"}, "the parts to run")
)

// method is one contestant.
type method struct {
	name string
	calibrate.Options
}

// The positions in methods.
const (
	scad = iota
	sie
	jea
	fixedPrior
	bayes
)

var methods = [...]method{
	scad:       {"scad", calibrate.Options{Method: calibrate.SCAD}},
	sie:        {"sie", calibrate.Options{Method: calibrate.SIE}},
	jea:        {"jea", calibrate.Options{Method: calibrate.JEA}},
	fixedPrior: {"bayes, fixed prior", calibrate.Options{Method: calibrate.Bayes, FixedPrior: true}},
	bayes:      {"bayes", calibrate.Options{Method: calibrate.Bayes}},
}

func main() {
	pflag.Parse()
	all := map[string]func() error{"simulated": simulatedPart, "unlike": unlikePart, "real": realPart}
	for _, name := range *parts {
		if all[name] == nil {
			log.Fatalf("there is no part %q; the parts are simulated, unlike and real", name)
		}
		if err := all[name](); err != nil {
			log.Fatal(err)
		}
	}
}

func newJob() *work.Job { return work.New(context.Background()) }

func oneThread() *work.Job {
	job := newJob()
	job.Threads = 1
	return job
}

// contest has every method calibrate the new items, on one thread, and judges them against the truth.
func contest(bank *cdm.Model, data *response.Data, kind cdm.Kind, truth []cdm.Item) (trials, error) {
	all := make(trials, len(truth))
	for m, one := range methods {
		began := time.Now()
		one.Model, one.Seed = kind, *seed
		result, err := calibrate.Run(oneThread(), bank, data, one.Options)
		if err != nil {
			return nil, err
		}
		each := time.Since(began) / time.Duration(len(truth))
		for i := range truth {
			got := slices.IndexFunc(result.New, func(it cdm.Item) bool { return it.ID == truth[i].ID })
			all[i][m] = judge(&result.New[got], &truth[i], bank.Population.Blocks[0].Attributes, each)
		}
	}
	return all, nil
}

// table prints the head of a Markdown table that has a column for each method.
func table(title, first string, last ...string) {
	names := []string{first}
	for _, m := range methods {
		names = append(names, m.name)
	}
	fmt.Printf("\n%s\n\n", title)
	row(append(names, last...)...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(methods)+len(last)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figures prints a row with a figure for each method.
func figures(label string, figure func(method int) string, last ...string) {
	cells := []string{label}
	for m := range methods {
		cells = append(cells, figure(m))
	}
	row(append(cells, last...)...)
}
