package cdm

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// structure is what every start on one block shares.
type structure struct {
	FitOptions
	names   []string // the block's attributes
	part    response.Part
	layout  *engine.Layout
	lattice *lattice
	form    proportions
	items   []*shape
	spans   []engine.Span
}

// newStructure prepares the block with the given attributes. Needs and
// requirements speak of the whole data and the whole Q-matrix.
func newStructure(job *work.Job, part response.Part, q *QMatrix, attributes []int, needs, requirements [][]int, options FitOptions) (s *structure, err error) {
	s = &structure{FitOptions: options, names: q.Names(attributes), part: part}
	locate := func(some []int) (bits Bits, mask uint32) {
		for _, attribute := range some {
			if bit := slices.Index(attributes, attribute); bit >= 0 {
				bits, mask = append(bits, bit), mask|1<<bit
			}
		}
		return bits, mask
	}
	var shapes []*shape
	byMask, parameters := map[uint32]*shape{}, 0
	for _, item := range part.Item {
		bits, mask := locate(needs[item])
		if byMask[mask] == nil {
			byMask[mask] = &shape{Rule: NewRule(options.Model, len(bits), options.Monotone), bits: bits}
			shapes = append(shapes, byMask[mask])
		}
		s.items, s.spans = append(s.items, byMask[mask]), append(s.spans, engine.Span{From: parameters, To: parameters + byMask[mask].Size()})
		parameters += byMask[mask].Size()
	}
	requires := make([]uint32, len(attributes))
	for bit, attribute := range attributes {
		_, requires[bit] = locate(requirements[attribute])
	}
	s.lattice = newLattice(requires)
	// Merging cannot shrink a saturated model, so that one is refused before the work.
	const bytesPerItemAndClass = 72
	if what := fmt.Sprintf("%d items on %d attributes", len(s.items), len(attributes)); !options.Model.Gated() {
		if err := job.Afford(bytesPerItemAndClass*float64(len(s.items))*float64(len(s.lattice.profiles)), what); err != nil {
			return nil, err
		}
	}
	if err := s.lattice.classify(job, shapes, options.Classes != Independent); err != nil {
		return nil, err
	}
	s.form = s.lattice.form(options.Classes)
	if s.layout, err = engine.NewLayout(job, part.Data, slices.Repeat([]int{2}, len(s.items)), len(s.lattice.first)); err != nil {
		return nil, err
	}
	// The E steps in float32 and in float64 each have their tables.
	return s, s.layout.AffordCounts(job, len(s.lattice.first), 4, 4+8)
}

func (s *structure) itemParameters() int              { return s.spans[len(s.spans)-1].To }
func (s *structure) population(x []float64) []float64 { return x[s.itemParameters():] }

func (s *structure) weights(x []float64) []float64 {
	weights := make([]float64, len(s.lattice.first))
	s.form.weigh(s.population(x), weights)
	return weights
}

// parameters returns the degrees of freedom, without cells that the hierarchy leaves empty.
func (s *structure) parameters() int {
	n := s.form.free()
	for _, item := range s.items {
		reached := 0
		for _, yes := range item.reached {
			if yes {
				reached++
			}
		}
		n += min(reached, item.Size())
	}
	return n
}

// start builds a vector of parameters from each item's chances and each profile's share.
func (s *structure) start(chance func(item, pattern int) float64, share func(profile uint32) float64) []float64 {
	x := make([]float64, s.itemParameters()+s.form.size())
	for item, shape := range s.items {
		shape.Start(s.spans[item].Of(x), func(pattern int) float64 { return chance(item, pattern) })
	}
	counts := make([]float64, len(s.lattice.first))
	for i, profile := range s.lattice.profiles {
		counts[s.lattice.classOf[i]] += share(profile)
	}
	s.form.maximise(s.population(x), counts)
	return x
}
