package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// designFlags is what the pattern of who answered what says of each item and group.
type designFlags struct{ items, groups []response.Flags }

// linkedSet is some items that persons link, directly or through other items.
type linkedSet struct {
	// referenceAnswers counts those of the reference group.
	referenceAnswers float64
	parameters       int
	// patterns is the number of ways to answer all of its items.
	patterns float64
	// main says that it sets the scale: it holds an anchor, or else most of the reference group's answers.
	main bool
}

// design marks the items and the groups that no person links to the scale, and the sets of items that have more
// parameters than their answers have free patterns.
func (r *fitReporter) design() designFlags {
	links := r.data.Links()
	sets := r.linkedSets(links)
	flags := designFlags{
		items:  make([]response.Flags, len(r.specs)),
		groups: slices.Repeat([]response.Flags{response.NotConnected}, r.data.GroupCount()),
	}
	for item, tally := range r.data.Tallies {
		if set := &sets[links.Root(item)]; tally.N > 0 {
			// Repeated answers have further patterns, and in a thin bank the other items lend their distribution.
			saturated := float64(set.parameters) >= set.patterns && !r.data.Repeats && !r.table.Thin
			flags.items[item] = response.NotConnected.If(!set.main) | response.NotIdentified.If(saturated)
		}
	}
	for person, answers := range r.data.Answers {
		if len(answers) > 0 && r.data.Weight(person) > 0 && sets[links.Root(answers[0].Item())].main {
			flags.groups[r.data.GroupOf(person)] = 0
		}
	}
	return flags
}

// linkedSets describes each set at the index of its root.
func (r *fitReporter) linkedSets(links response.Partition) []linkedSet {
	sets := make([]linkedSet, len(r.specs))
	for item, spec := range r.specs {
		set := &sets[links.Root(item)]
		set.parameters += r.table.OwnFree(item)
		set.patterns = max(set.patterns, 1) * float64(spec.Steps+1)
		set.main = set.main || spec.Anchor
	}
	for person, answers := range r.data.Answers {
		if len(answers) > 0 && r.data.GroupOf(person) == r.reference {
			sets[links.Root(answers[0].Item())].referenceAnswers += r.data.Weight(person) * float64(len(answers))
		}
	}
	largest := &sets[0]
	for i := range sets {
		if sets[i].referenceAnswers > largest.referenceAnswers {
			largest = &sets[i]
		}
	}
	largest.main = largest.main || r.Anchor == nil
	// It also has to tell the reference group's free moments, and what items share.
	meanRow, sdRow := r.fit.Population.Rows(r.reference)
	for row, p := range r.table.Parameters {
		if !p.Fixed && (p.Shared || row == meanRow || row == sdRow) {
			largest.parameters++
		}
	}
	return sets
}
