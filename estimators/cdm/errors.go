package cdm

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

const (
	// mostInverted is the number of item parameters up to which the whole
	// information matrix is inverted. Beyond it each item stands alone.
	mostInverted = 1200
	// The commonest classes with at least one expected person enter that
	// matrix singly, up to this many. The others enter as one.
	mostClasses = 256
)

// covariances returns each item's block of the inverse information. That is
// the cross-product of the persons' scores, with the population's parameters
// included, since the errors come out too small without them (Philipp et al. 2018).
func (f *fit) covariances(x []float64, logP, counts engine.Table) ([]*engine.Symmetric, error) {
	whole, size := f.itemParameters() <= mostInverted, f.itemParameters()
	population := engine.Span{From: size, To: size}
	var class []uint32
	if whole && f.Classes == Independent {
		population.To += f.lattice.attributes
	} else if whole && f.Classes != Uniform {
		class, size = classParameters(counts.Row(0), size)
	}
	scores, err := f.scores(x, population)
	if err != nil {
		return nil, err
	}
	blocks := make([]*engine.Symmetric, len(f.items))
	if whole {
		information := engine.NewDense(max(size, population.To))
		if err := scores.CrossProduct(f.job, logP, class, information); err != nil {
			return nil, err
		}
		for item, span := range f.spans {
			information.AddBlock(span, f.cells[item].PriorInformation(f.items[item], span.Of(x)))
		}
		information.Invert()
		for item, span := range f.spans {
			blocks[item] = new(information.Block(span))
		}
	} else {
		information := engine.NewBlocks(f.spans, nil)
		if err := scores.CrossProduct(f.job, logP, nil, information); err != nil {
			return nil, err
		}
		for item, span := range f.spans {
			blocks[item] = &information.Diagonal[item]
			floats.Add(blocks[item].Values, f.cells[item].PriorInformation(f.items[item], span.Of(x)).Values)
			blocks[item].Invert()
		}
	}
	for item, block := range blocks {
		floats.Scale(f.layout.Data.Tallies[item].DesignEffect, block.Values)
	}
	return blocks, nil
}

// classParameters numbers the classes' parameters from first, and returns the end.
func classParameters(persons []float64, first int) (class []uint32, end int) {
	var common []int
	for c, n := range persons {
		if n >= 1 {
			common = append(common, c)
		}
	}
	slices.SortStableFunc(common, func(a, b int) int { return cmp.Compare(persons[b], persons[a]) })
	common = common[:min(len(common), mostClasses)]
	class = slices.Repeat([]uint32{uint32(first + len(common))}, len(persons))
	for rank, c := range common {
		class[c] = uint32(first + rank)
	}
	return class, first + len(common) + 1
}

func (f *fit) scores(x []float64, population engine.Span) (*engine.Scores, error) {
	scores, err := f.layout.NewScores(f.job, f.Points(), []engine.Span{population}, f.spans)
	if err != nil {
		return nil, err
	}
	for bit := range population.Len() {
		row := scores.OfGroup(0, bit)
		for class, profile := range f.lattice.first {
			row[class] = float32(float64(profile>>bit&1) - f.population(x)[bit])
		}
	}
	return scores, f.eachItem(func(item int, s *shape) {
		gradients := engine.NewTable(s.Cells(), s.Size())
		for cell, p := range f.p[item] {
			// A probability at its bound counts as fixed.
			if !AtBoundary(p) {
				s.Gradient(f.spans[item].Of(x), cell, gradients.Row(cell))
			}
		}
		for k := range s.Size() {
			wrong, right := scores.OfItem(item, 0, k), scores.OfItem(item, 1, k)
			for class, cell := range s.cellOf {
				if g := gradients.Values[int(cell)*gradients.Width+k]; g != 0 {
					p := f.p[item][cell]
					wrong[class], right[class] = float32(-g/(1-p)), float32(g/p)
				}
			}
		}
	})
}
