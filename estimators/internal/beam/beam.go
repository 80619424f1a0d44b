// Package beam searches Q-vectors, or any small subsets, by growing the best of each size by one attribute.
package beam

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/work"
)

// Candidate is a Q-vector, as attributes in rising order, and its score.
type Candidate struct {
	Attributes []int
	Score      float64
}

// Search says which Q-vectors are tried.
type Search struct {
	// Sets lists the attributes that may occur together. A Q-vector lies within one set, and sets do not overlap.
	Sets [][]int
	// Largest is the most attributes in a Q-vector.
	Largest int
	// Of each size, at most Width are grown, and only those within Margin of the best score so far.
	Width  int
	Margin float64
	// Enough, unless it is nil, ends the search after the first size whose best score it accepts.
	Enough func(score float64) bool
}

// Run returns every Q-vector that it scored, the best first. Score must not change its argument.
func (s Search) Run(job *work.Job, score func(attributes []int) float64) (scored []Candidate) {
	setOf := map[int][]int{}
	var children []Candidate
	for _, set := range s.Sets {
		for _, attribute := range set {
			setOf[attribute] = set
			children = append(children, Candidate{Attributes: []int{attribute}})
		}
	}
	best := math.Inf(-1)
	for size := 1; len(children) > 0; size++ {
		for i := 0; i < len(children) && job.Err() == nil; i++ {
			children[i].Score = score(children[i].Attributes)
		}
		slices.SortFunc(children, Compare)
		scored = append(scored, children...)
		best = max(best, children[0].Score)
		if size >= s.Largest || job.Err() != nil || s.Enough != nil && s.Enough(children[0].Score) {
			break
		}
		parents := children[:min(len(children), s.Width)]
		parents = slices.DeleteFunc(parents, func(c Candidate) bool { return c.Score < best-s.Margin })
		children = grow(parents, setOf)
	}
	slices.SortFunc(scored, Compare)
	return scored
}

// grow returns each Q-vector that has one attribute more than some parent, once.
func grow(parents []Candidate, setOf map[int][]int) (children []Candidate) {
	for _, parent := range parents {
		for _, attribute := range setOf[parent.Attributes[0]] {
			if at, has := slices.BinarySearch(parent.Attributes, attribute); !has {
				grown := slices.Concat(parent.Attributes[:at], []int{attribute}, parent.Attributes[at:])
				children = append(children, Candidate{Attributes: grown})
			}
		}
	}
	slices.SortFunc(children, func(a, b Candidate) int { return slices.Compare(a.Attributes, b.Attributes) })
	return slices.CompactFunc(children, func(a, b Candidate) bool { return slices.Equal(a.Attributes, b.Attributes) })
}

// grain is the difference in score that is put down to rounding.
const grain = 1e-6

// Compare puts the higher score first. Where the data cannot tell two Q-vectors
// apart, the smaller comes first, and then the one with the earlier attributes.
func Compare(a, b Candidate) int {
	byScore := cmp.Compare(math.Round(b.Score/grain), math.Round(a.Score/grain))
	if byScore != 0 {
		return byScore
	}
	return cmp.Or(cmp.Compare(len(a.Attributes), len(b.Attributes)), slices.Compare(a.Attributes, b.Attributes))
}
