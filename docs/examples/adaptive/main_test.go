package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestFindsTheAbilityWithFewItems(t *testing.T) {
	var printed strings.Builder
	if err := run(t.Context(), &printed); err != nil {
		t.Fatal(err)
	}
	var (
		item      string
		score     int
		theta, se float64
		asked     = map[string]bool{}
	)
	for line := range strings.Lines(printed.String()) {
		_, err := fmt.Sscanf(line, "%s scored %d: theta %f, se %f", &item, &score, &theta, &se)
		if err != nil || asked[item] {
			t.Fatalf("%q is unreadable or repeats an item: %v", line, err)
		}
		asked[item] = true
	}
	if len(asked) > 15 || se > 0.4 || math.Abs(theta-1) > se {
		t.Errorf("the test went\n%s", &printed)
	}
}
