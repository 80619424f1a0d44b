// Command bench makes data with psyql_simulate and prints the tables of
// docs/performance.md. Run it from the project's root, through `make bench`.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/psyql/psyql/extension"
)

var (
	folder = pflag.String("data", "build/bench", "where the databases are kept")
	builds = pflag.String("build", "build", "where the shell and the library are")
	rounds = pflag.Int("rounds", 5, "timings of each job, of which the median counts")
	only   = pflag.String("only", "", "run only the rows whose name holds this")
)

func main() {
	log.SetFlags(0)
	sections := map[string]func(){
		"fits":      fits,
		"peers":     peers,
		"functions": functions,
		"families":  families,
		"shapes":    shapes,
		"scale":     scale,
	}
	pflag.Usage = func() {
		log.Println("usage: bench [flags] [fits] [peers] [shapes] [scale] [families] [functions]\n" +
			"With no section it runs all but scale, which needs 4 GB of disk.")
		pflag.PrintDefaults()
	}
	pflag.Parse()
	check(extension.Register())
	check(os.MkdirAll(*folder, 0o755))
	chosen := pflag.Args()
	if len(chosen) == 0 {
		// A child's peak memory starts at its parent's, which the jobs in Go raise, so they come last.
		chosen = []string{"fits", "peers", "shapes", "families", "functions"}
	}
	for _, name := range chosen {
		if sections[name] == nil {
			pflag.Usage()
			os.Exit(2)
		}
		fmt.Printf("\n## %s\n\n", name)
		sections[name]()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func wanted(name string) bool { return strings.Contains(name, *only) }

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	row(cells...)
	fmt.Println("|---|" + strings.Join(slices.Repeat([]string{"--:|"}, len(cells)-1), ""))
}

func figure(x float64) string {
	if x >= 20 {
		return fmt.Sprintf("%.0f", x)
	}
	if x < 0.1 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.1f", x)
}
