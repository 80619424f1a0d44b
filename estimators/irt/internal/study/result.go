package main

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/model"
)

// The aims for every cell.
const (
	leastCoverage  = 0.9
	reliabilityGap = 0.05
)

// coverage counts how many 95% intervals hold the truth.
type coverage struct{ covered, intervals float64 }

func (c *coverage) add(estimate, se model.Number, truth float64) {
	const z = 1.96
	if se.Known() {
		c.intervals++
		if math.Abs(float64(estimate)-truth) < z*float64(se) {
			c.covered++
		}
	}
}

func (c coverage) String() string {
	if c.intervals == 0 {
		return ""
	}
	return fmt.Sprintf("%.3f", c.covered/c.intervals)
}

// short reports whether the coverage is under the bound by more than two binomial standard errors.
func (c coverage) short() bool {
	return c.covered < leastCoverage*c.intervals-2*math.Sqrt(leastCoverage*(1-leastCoverage)*c.intervals)
}

// persons is how well a sample was scored, with the reliabilities of each replication.
type persons struct {
	coverage
	claimed, real []float64
}

func (p persons) gap() float64 { return stat.Mean(p.claimed, nil) - stat.Mean(p.real, nil) }

// result is one row of the study.
type result struct {
	slopes, difficulties, groups, raters coverage
	// own is the persons of the fit, and later a fresh sample.
	own, later persons
}

func (r *result) coverages() []coverage {
	return []coverage{r.slopes, r.difficulties, r.groups, r.raters, r.own.coverage, r.later.coverage}
}

func (r *result) String() string {
	var columns []string
	for _, c := range r.coverages() {
		columns = append(columns, c.String())
	}
	for _, reliabilities := range [][]float64{r.own.claimed, r.own.real, r.later.claimed, r.later.real} {
		columns = append(columns, fmt.Sprintf("%.3f", stat.Mean(reliabilities, nil)))
	}
	return strings.Join(columns, " | ")
}

func (r *result) misses() (misses []string) {
	names := []string{"slopes", "difficulties", "groups", "raters", "persons", "new persons"}
	for i, c := range r.coverages() {
		if c.short() {
			misses = append(misses, fmt.Sprintf("the intervals of %s cover %s", names[i], c))
		}
	}
	for _, p := range []persons{r.own, r.later} {
		if !(math.Abs(p.gap()) <= reliabilityGap) {
			misses = append(misses, fmt.Sprintf("the claimed reliability is off by %+.3f", p.gap()))
		}
	}
	return misses
}
