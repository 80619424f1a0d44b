package cdm

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Classification is a person's most probable profile of the attributes that their answers need.
type Classification struct {
	// Mastered lists attributes of the population in rising order. In a tie it is a shortest such list.
	Mastered []int32
	P        float64
	// Repeat is the chance that two draws from the posterior agree.
	Repeat float64
	// Flags has no_evidence if the person has not met every attribute, and flat if they met one that is.
	Flags response.Flags
}

// Names lists the attributes that a classification has.
func (m *Model) Names(c Classification) []string {
	names := make([]string, len(c.Mastered))
	for i, attribute := range c.Mastered {
		names[i] = m.Population.Attributes[attribute].Name
	}
	return names
}

// classifier is one worker's memory.
type classifier struct {
	evidence []int32   // by attribute
	held     []bool    // by attribute
	pooled   []float64 // by profile
}

// Classify finds every person's most probable profile.
func Classify(job *work.Job, matched *model.Matched) ([]Classification, error) {
	m := matched.Model.(*Model)
	k := len(m.Population.Attributes)
	bytes := 56*float64(len(matched.N)) + 4*min(float64(k)*float64(len(matched.N)), 4*float64(matched.Data.Cells))
	if err := job.Hold(bytes, "the profiles"); err != nil {
		return nil, err
	}
	all := slices.Repeat([]Classification{{P: 1, Repeat: 1, Flags: m.flags()}}, len(matched.N))
	workers := work.NewPerWorker(job, func() *classifier {
		return &classifier{evidence: make([]int32, k), held: make([]bool, k)}
	})
	var spaces []*Space
	var dimensions [][]int
	for b, block := range matched.Blocks {
		spaces = append(spaces, block.Space.(*Space))
		dimensions = append(dimensions, spaces[b].dimensions())
	}
	return all, matched.EachPerson(job, func(worker int, view model.View, person int) {
		c := workers.Get(worker)
		result := &all[person]
		clear(c.evidence)
		m.countEvidence(c.evidence, matched, person)
		result.Flags |= response.NoEvidence.If(slices.Contains(c.evidence, 0))
		if b, propagated := view.(*beliefs); propagated {
			c.byPropagation(b, person, result)
		}
		for block, space := range spaces {
			if met := c.met(dimensions[block]); met != 0 {
				profiles, posterior := c.marginal(space.Profiles, view.Marginal(person, block), met)
				profile := mode(profiles, posterior, result)
				for bit, attribute := range dimensions[block] {
					c.held[attribute] = profile>>bit&1 == 1
				}
			}
		}
		for attribute, held := range c.held {
			result.Flags |= m.Population.Attributes[attribute].Flags.If(c.evidence[attribute] > 0) & response.Flat
			if held && c.evidence[attribute] > 0 {
				result.Mastered = append(result.Mastered, int32(attribute))
			}
		}
	})
}

func (c *classifier) byPropagation(b *beliefs, person int, result *Classification) {
	solver := b.of(person)
	result.P = solver.Mode(c.held)
	result.Repeat = solver.Agreement()
	for attribute, n := range c.evidence {
		tie := n > 0 && math.Abs(solver.Mastery(attribute)-0.5) <= tieMargin
		result.Flags |= (response.NotIdentified | response.Tie).If(tie)
	}
}

// met returns those of a block's attributes on which there is evidence, as a profile.
func (c *classifier) met(attributes []int) (profile uint32) {
	for bit, attribute := range attributes {
		if c.evidence[attribute] > 0 {
			profile |= 1 << bit
		}
	}
	return profile
}

// marginal sums a block's posterior over the attributes that are not met.
func (c *classifier) marginal(profiles []uint32, posterior []float64, met uint32) ([]uint32, []float64) {
	if everyAttribute := uint32(1)<<bits.Len32(profiles[len(profiles)-1]) - 1; met&everyAttribute == everyAttribute {
		return profiles, posterior[:len(profiles)]
	}
	c.pooled = append(c.pooled[:0], make([]float64, met+1)...)
	var kept []uint32
	for point, profile := range profiles {
		if posterior[point] > 0 && c.pooled[profile&met] == 0 {
			kept = append(kept, profile&met)
		}
		c.pooled[profile&met] += posterior[point]
	}
	sums := make([]float64, len(kept))
	for i, profile := range kept {
		sums[i] = c.pooled[profile]
	}
	return kept, sums
}

// mode returns a block's most probable profile, and enters its figures in the result.
func mode(profiles []uint32, posterior []float64, result *Classification) (best uint32) {
	top := floats.Max(posterior)
	found := 0
	for point, profile := range profiles {
		if posterior[point] >= top*(1-tieMargin) {
			found++
			if found == 1 || bits.OnesCount32(profile) < bits.OnesCount32(best) {
				best = profile
			}
		}
	}
	result.P *= min(1, top)
	result.Repeat *= floats.Dot(posterior, posterior)
	result.Flags |= (response.NotIdentified | response.Tie).If(found > 1)
	return best
}
