// Study holds the default IRT fit against a known truth, over a grid of designs. For each it prints how often 95%
// intervals cover, and the claimed reliability beside the real one. It fails if any misses the aims.
//
//	go run ./estimators/irt/internal/study [-seeds 20] [-cells REGEXP]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/psyql/psyql/estimators/work"
)

func main() {
	seeds := flag.Int("seeds", 20, "the replications of each cell")
	pattern := flag.String("cells", "", "run only the cells whose names match")
	flag.Parse()
	chosen, err := regexp.Compile(*pattern)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| design | a | b | groups | raters | persons | new persons | claimed | real | claimed, " +
		"new | real, new |")
	fmt.Println("|---" + strings.Repeat("|--:", 10) + "|")
	var misses []string
	for _, c := range cells() {
		if !chosen.MatchString(c.name) {
			continue
		}
		result, err := c.run(work.New(context.Background()), *seeds)
		if err != nil {
			log.Fatalf("%s: %v", c.name, err)
		}
		fmt.Printf("| %s | %s |\n", c.name, result)
		for _, miss := range result.misses() {
			misses = append(misses, c.name+": "+miss)
		}
	}
	if misses != nil {
		log.Fatal("short of the aims:\n" + strings.Join(misses, "\n"))
	}
}
