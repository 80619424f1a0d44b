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

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/estimators/calibrate"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

var (
	seed  = pflag.Uint64("seed", 1, "the seed of every random number")
	banks = pflag.Int("banks", 3, "the number of banks, and of ways to hide real items, in each condition")
	parts = pflag.StringSlice("parts", []string{"simulated", "unlike", "many", "real"}, "the parts to run")
)

// method is one of those compared.
type method struct {
	name string
	calibrate.Options
}

// The positions in methods. Those before fixedPrior are the published rivals of bayes.
const (
	scad = iota
	sie
	jea
	igeocm
	gini
	fixedPrior
	bayes
)

var methods = [...]method{
	scad:       {"scad", calibrate.Options{Method: calibrate.SCAD, SkipQProb: true}},
	sie:        {"sie", calibrate.Options{Method: calibrate.SIE, SkipQProb: true}},
	jea:        {"jea", calibrate.Options{Method: calibrate.JEA, SkipQProb: true}},
	igeocm:     {"igeocm", calibrate.Options{Method: calibrate.IGEOCM, SkipQProb: true}},
	gini:       {"gini", calibrate.Options{Method: calibrate.Gini, SkipQProb: true}},
	fixedPrior: {"bayes, unlearnt", calibrate.Options{Method: calibrate.Bayes, FixedPrior: true}},
	bayes:      {"bayes", calibrate.Options{Method: calibrate.Bayes}},
}

func main() {
	pflag.Parse()
	all := map[string]func() error{"simulated": simulatedPart, "unlike": unlikePart, "many": manyPart, "real": realPart}
	for _, name := range *parts {
		if all[name] == nil {
			log.Fatalf("there is no part %q; the parts are simulated, unlike, many and real", name)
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

func (m method) run(bank *cdm.Model, data *response.Data, kind cdm.Kind) (*calibrate.Result, error) {
	m.Model = kind
	m.Seed = *seed
	m.SkipErrors = true
	m.Monotone = true // as in SQL
	return calibrate.Run(oneThread(), bank, data, m.Options)
}

// compare has every method calibrate the new items, and judges them against the truth.
func compare(bank *cdm.Model, data *response.Data, kind cdm.Kind, truth []cdm.Item) (trials, error) {
	all := make(trials, len(truth))
	for m, one := range methods {
		result, err := one.run(bank, data, kind)
		if err != nil {
			return nil, err
		}
		for i := range truth {
			got := slices.IndexFunc(result.New, func(it cdm.Item) bool { return it.ID == truth[i].ID })
			all[i].item = truth[i].ID
			all[i].outcomes[m] = judge(&result.New[got], &truth[i])
		}
	}
	return all, nil
}

// printHead prints the head of a Markdown table.
func printHead(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	printRow(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

// printMethods prints the head of a table that has a column for each method.
func printMethods(title, first string, last ...string) {
	columns := []string{first}
	for _, m := range methods {
		columns = append(columns, m.name)
	}
	printHead(title, append(columns, last...)...)
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// printFigures prints a row with a figure for each method.
func printFigures(label string, figure func(method int) string, last ...string) {
	cells := []string{label}
	for m := range methods {
		cells = append(cells, figure(m))
	}
	printRow(append(cells, last...)...)
}
