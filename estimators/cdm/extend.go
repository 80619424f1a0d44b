package cdm

import (
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// extend adds attributes to a population that is stated. They are independent of
// the others if its profiles are free, and go with ability as the others do if it is ByAbility.
// One with no prevalence gets one half, and the flag prior.
func (p *Population) extend(added []Attribute) {
	p.Attributes = slices.Clone(p.Attributes)
	p.Groups = slices.Clone(p.Groups)
	for _, attribute := range added {
		if !(0 < attribute.Prevalence && attribute.Prevalence < 1) {
			attribute.Prevalence = 0.5
			attribute.Flags |= response.Prior
		}
		prevalence := float64(attribute.Prevalence)
		attribute.Slope = nil
		attribute.Intercept = nil
		if p.Kind == ByAbility {
			slope := p.medianSlope()
			attribute.Slope = &slope
			attribute.Intercept = new(model.Number(higherorder.Intercept(float64(slope), prevalence)))
		} else {
			block := Block{Attributes: []string{attribute.Name}, Proportions: []float64{1 - prevalence, prevalence}}
			p.editBlocks(func(blocks []Block) []Block { return append(blocks, block) })
		}
		p.Attributes = append(p.Attributes, attribute)
	}
	if p.Kind == ByAbility && len(added) > 0 && !worthListing(len(p.Attributes), 1) {
		p.Route = Propagation
	}
}

func (p *Population) medianSlope() model.Number {
	slopes := make([]model.Number, len(p.Attributes))
	for i, attribute := range p.Attributes {
		slopes[i] = *attribute.Slope
	}
	slices.Sort(slopes)
	return slopes[len(slopes)/2]
}

// editBlocks changes a copy of the blocks, and of each group's.
func (p *Population) editBlocks(edit func([]Block) []Block) {
	p.Blocks = edit(slices.Clone(p.Blocks))
	p.Groups = slices.Clone(p.Groups)
	for g := range p.Groups {
		p.Groups[g].Blocks = edit(slices.Clone(p.Groups[g].Blocks))
	}
}

// join merges the blocks that hold some attributes, which leaves every probability as it is.
// It reports whether the merged block is small enough to list.
func (p *Population) join(attributes []string) bool {
	holds := func(b Block) bool {
		return slices.ContainsFunc(attributes, func(name string) bool { return slices.Contains(b.Attributes, name) })
	}
	size := 0
	count := 0
	for _, block := range p.Blocks {
		if holds(block) {
			size += len(block.Attributes)
			count++
		}
	}
	if count < 2 || size > MaxAttributes {
		return count < 2
	}
	p.editBlocks(func(blocks []Block) []Block {
		merged := Block{Proportions: []float64{1}}
		for _, block := range blocks {
			if holds(block) {
				merged = product(merged, block)
			}
		}
		at := slices.IndexFunc(blocks, holds)
		return slices.Insert(slices.DeleteFunc(blocks, holds), at, merged)
	})
	return true
}

// product returns the block of two independent ones.
func product(low, high Block) Block {
	both := Block{Attributes: slices.Concat(low.Attributes, high.Attributes)}
	for _, upper := range high.Proportions {
		for _, lower := range low.Proportions {
			both.Proportions = append(both.Proportions, upper*lower)
		}
	}
	return both
}
