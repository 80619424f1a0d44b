package fit

import (
	"math"
	"math/bits"
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/internal/engine"
)

// Without monotone the likelihood cannot tell "mastered" from "not mastered",
// so each attribute is turned to have a positive mean effect.

// reversed marks the attributes whose mean effect is negative, where swapping their states leaves the likelihood as it
// is.
func (all *items) reversed() []bool {
	if all.Monotone || all.FixedItems || !all.Hierarchy.Flat() {
		return nil
	}
	effects := make([]float64, all.attributes())
	for item, s := range all.shapeOf {
		if s.kind.Gated() && len(s.needs) > 1 {
			// A gate on several attributes is not symmetric in any of them.
			for _, attribute := range s.needs {
				effects[attribute] = math.Inf(1)
			}
			continue
		}
		p := all.p[item]
		n := all.cells[item].Total
		for cell := range p {
			for rest := uint(cell); rest != 0; rest &= rest - 1 {
				i := bits.TrailingZeros(rest)
				lower := cell &^ (1 << i)
				// Each contrast counts by its precision, so that empty patterns have no say.
				effects[s.needs[i]] += (p[cell] - p[lower]) * n[cell] * n[lower] / (n[cell] + n[lower] + 1e-9)
			}
		}
	}
	reversed := make([]bool, len(effects))
	for attribute, effect := range effects {
		reversed[attribute] = effect < 0
	}
	return reversed
}

// swapItems rewrites the items' parameters for swapped attributes.
func (all *items) swapItems(x []float64, swapped []bool) {
	for item, s := range all.shapeOf {
		flip := 0
		for i, attribute := range s.needs {
			if swapped[attribute] {
				flip |= 1 << i
			}
		}
		s.Start(all.spans[item].Of(x), func(pattern int) float64 { return all.p[item][s.Cell(pattern^flip)] })
	}
}

// swapAbility negates the logits of swapped attributes.
func (all *items) swapAbility(x []float64, swapped []bool) {
	ability := all.abilityEstimator().Model(all.population(x))
	for attribute, swap := range swapped {
		if swap {
			ability.Slopes[attribute] *= -1
			ability.Intercepts[attribute] *= -1
		}
	}
}

// reorient swaps the reversed attributes, and reports whether there were any.
func (r *run) reorient() bool {
	swapped := r.reversed()
	if !slices.Contains(swapped, true) {
		return false
	}
	r.swapItems(r.X, swapped)
	if r.hasAbility() {
		r.swapAbility(r.X, swapped)
		return true
	}
	var flip uint32
	for attribute, swap := range swapped {
		if swap {
			flip |= 1 << attribute
		}
	}
	flipped := func(shares []float64) []float64 {
		result := make([]float64, len(shares))
		for profile, share := range shares {
			result[uint32(profile)^flip] = share
		}
		return result
	}
	persons := engine.NewTable(r.Data.GroupCount(), r.Points())
	for group := range persons.Len() {
		byProfile := flipped(r.lattice.Spread(r.counts.Row(group), nil))
		r.lattice.Gather(persons.Row(group), func(profile uint32) float64 { return byProfile[profile] })
	}
	if free, isFree := r.form.(profiles.Saturated); isFree {
		for group, centre := range free.Centres {
			free.Centres[group] = flipped(centre)
		}
	}
	r.form.Maximise(r.population(r.X), persons)
	return true
}
