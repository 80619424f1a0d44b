package main

import (
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/work"
)

func TestACornerOfTheStudy(t *testing.T) {
	corner := []string{
		"2pl, 30 persons", "rasch, 30 persons", "2pl, 20 groups of 25", "2pl, anchored, 30 persons at -1",
		"1pl, 1000 persons", "3pl, 1000 persons", "grm, 1000 persons", "rsm, 1000 persons", "nrm, 1000 persons",
		"pcm, 200 raters", "rasch, 20 answers an item",
	}
	all := cells()
	for _, name := range corner {
		c := all[slices.IndexFunc(all, func(c cell) bool { return c.name == name })]
		// Small samples vary most, and cost least.
		seeds := min(20, max(1, 50_000/(c.Persons*min(c.Items, 30))))
		result, err := c.run(work.New(t.Context()), seeds)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, miss := range result.misses() {
			t.Errorf("%s: %s", name, miss)
		}
	}
}
