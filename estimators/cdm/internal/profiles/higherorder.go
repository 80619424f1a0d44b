package profiles

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/engine"
)

// HigherOrder is the higher-order population, with θ summed out exactly.
type HigherOrder struct {
	higherorder.Estimator
	Lattice *Lattice
}

// Free is at most that of free proportions: with two attributes or one, the slopes add nothing.
func (h HigherOrder) Free() int { return min(h.Estimator.Free(), h.Groups*(h.Lattice.Classes()-1)) }

// Start puts x at the centre of the prior, whatever the shares.
func (h HigherOrder) Start(x []float64, _ func(uint32) float64) { h.Estimator.Start(x) }

// byNode returns each class's probability at each node.
func (h HigherOrder) byNode(tree *higherorder.Profiles) []higherorder.Row {
	rows := make([]higherorder.Row, h.Lattice.Classes())
	tree.Each(func(profile uint32, given *higherorder.Row) {
		floats.Add(rows[h.Lattice.ClassOf[profile]][:], given[:])
	})
	return rows
}

func (h HigherOrder) Weigh(x []float64, shares engine.Table) (logPrior float64) {
	tables := h.Model(x).Tables()
	rows := h.byNode(higherorder.NewProfiles(h.Lattice.Hierarchy, tables))
	for group := range tables.Weights {
		for class := range rows {
			shares.Row(group)[class] = floats.Dot(rows[class][:], tables.Weights[group][:])
		}
	}
	return h.LogPrior(x)
}

func (h HigherOrder) Shares(x []float64, group int) []float64 {
	tables := h.Model(x).Tables()
	return higherorder.NewProfiles(h.Lattice.Hierarchy, tables).Shares(&tables.Weights[group])
}

// Maximise takes steps of an inner EM, in which θ and the profile within its class are missing.
// With few attributes θ is poorly known and those steps are short, but they also cost next to nothing.
func (h HigherOrder) Maximise(x []float64, persons engine.Table) {
	const mostSteps, profilesAtMost = 16, 1024
	counts := higherorder.NewCounts(h.Attributes, h.Groups)
	for range min(max(profilesAtMost/len(h.Lattice.Profiles), 1), mostSteps) {
		counts.Clear()
		h.expect(x, persons, counts)
		h.Estimator.Maximise(x, counts)
	}
}

// expect divides the n persons of each class c among nodes and profiles: n · weight(θ) · P(profile | θ) / P(c).
func (h HigherOrder) expect(x []float64, persons engine.Table, counts higherorder.Counts) {
	tables := h.Model(x).Tables()
	tree := higherorder.NewProfiles(h.Lattice.Hierarchy, tables)
	factors := h.byNode(tree)
	for class := range factors {
		given := factors[class]
		factor := &factors[class]
		clear(factor[:])
		for group := range tables.Weights {
			weights := &tables.Weights[group]
			scale := persons.Row(group)[class] / floats.Dot(given[:], weights[:])
			for node, weight := range weights {
				factor[node] += scale * weight
				counts.Groups[group][node] += scale * weight * given[node]
			}
		}
	}
	tree.Count(counts, func(profile uint32) *higherorder.Row { return &factors[h.Lattice.ClassOf[profile]] })
}
