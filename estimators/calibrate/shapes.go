package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
)

// A shape says how far each pattern stands on the way from no attribute, at 0,
// to all, at 1. A family is a distribution of monotone shapes.
type family int

const (
	conjunctive family = iota // as DINA
	disjunctive               // as DINO
	additive                  // as ACDM
	reinforcing               // as RRUM: attributes help more together
	saturated                 // each pattern anywhere between its highest sub-pattern and 1
	fromBank                  // the shapes of the bank's own items
	families
)

// draws returns the number of shapes that stand for a family. One attribute has one shape, and two have few.
func (f family) draws(size int) int {
	most := [...]int{conjunctive: 1, disjunctive: 1, additive: 72, reinforcing: 72, saturated: 480}
	return min(most[f], 1+64*(size-1)*(size-1))
}

func (f family) draw(size int, random *rand.Rand) []float64 {
	// The attributes share the effect by a Dirichlet(3, …, 3), under which few have next to none.
	effects := make([]float64, size)
	for i := range effects {
		effects[i] = random.ExpFloat64() + random.ExpFloat64() + random.ExpFloat64()
	}
	floats.Scale(1/floats.Sum(effects), effects)
	// These powers span the way from nearly additive to nearly conjunctive.
	power := 1.5 + 2*random.Float64()
	shape := make([]float64, 1<<size)
	for pattern := 1; pattern < len(shape)-1; pattern++ {
		var sum, highestBelow float64
		for bit, effect := range effects {
			if pattern>>bit&1 == 1 {
				sum += effect
				highestBelow = max(highestBelow, shape[pattern&^(1<<bit)])
			}
		}
		switch f {
		case disjunctive:
			shape[pattern] = 1
		case additive:
			shape[pattern] = sum
		case reinforcing:
			shape[pattern] = math.Pow(sum, power)
		case saturated:
			shape[pattern] = highestBelow + (1-highestBelow)*random.Float64()
		}
	}
	shape[len(shape)-1] = 1
	return shape
}

// shapes holds the draws for items of one size, a column each.
type shapes struct {
	ends [families]int // where each family's columns end
	// sources names the item behind each shape from the bank.
	sources []*cdm.Item
	// values has a row for each pattern, and products one for each pair of patterns.
	values, products engine.Table
}

func newShapes(size int, seed uint64, items []*cdm.Item) *shapes {
	// With more attributes, the orders of a few draws would use up a family's number.
	const mostPermuted = 3
	s := &shapes{}
	random := rand.New(rand.NewPCG(seed, uint64(size)))
	var all [][]float64
	for f := range fromBank {
		wanted := len(all) + f.draws(size)
		for len(all) < wanted {
			shape := f.draw(size, random)
			all = append(all, shape)
			if f >= additive && size <= mostPermuted {
				all = append(all, permutations(shape, size)...)
			}
		}
		s.ends[f] = len(all)
	}
	for _, one := range bankShapes(items, size) {
		for _, shape := range append(permutations(one.shape, size), one.shape) {
			all = append(all, shape)
			s.sources = append(s.sources, one.source)
		}
	}
	s.ends[fromBank] = len(all)
	s.tabulate(all, 1<<size)
	return s
}

func (s *shapes) tabulate(all [][]float64, patterns int) {
	s.values = engine.NewTable(patterns, len(all))
	s.products = engine.NewTable(patterns*(patterns+1)/2, len(all))
	pair := 0
	for a := range patterns {
		for column, shape := range all {
			s.values.Row(a)[column] = shape[a]
		}
		for b := range a + 1 {
			floats.MulTo(s.products.Row(pair), s.values.Row(a), s.values.Row(b))
			pair++
		}
	}
}

// means averages a figure over each family's shapes, less those of the excluded
// item, which may be nil. If the bank has no other shape, saturated ones stand in.
func (s *shapes) means(figures []float64, excluded *cdm.Item) (means [families]float64) {
	from := 0
	for f, to := range s.ends[:fromBank] {
		means[f] = floats.Sum(figures[from:to]) / float64(to-from)
		from = to
	}
	var sum, n float64
	for i, source := range s.sources {
		if source != excluded {
			sum += figures[from+i]
			n++
		}
	}
	means[fromBank] = means[saturated]
	if n > 0 {
		means[fromBank] = sum / n
	}
	return means
}

// permutations returns a shape under every other order of its attributes, so that the draws favour none.
func permutations(shape []float64, size int) (others [][]float64) {
	orders := combin.Permutations(size, size)
	for _, order := range orders[1:] {
		other := make([]float64, len(shape))
		for pattern, value := range shape {
			other[project(pattern, order, orders[0])] = value
		}
		others = append(others, other)
	}
	return others
}

// informsShape reports whether the bank's items of a size say anything about the families.
// One attribute has one shape, and with many, no number of draws would come near an item.
func informsShape(size int) bool { return 2 <= size && size <= 4 }

// bankShape is the shape of an item of the bank.
type bankShape struct {
	shape  []float64
	source *cdm.Item
}

// bankShapes returns the shapes of the bank's items of a size. Of too many it
// takes an even selection, by a rule that ignores their order in the bank.
func bankShapes(items []*cdm.Item, size int) (found []bankShape) {
	const (
		// With a smaller effect an item's shape is mostly noise.
		leastEffect = 0.1
		// With their permutations they cost about as much as the other families together.
		mostShapes = 600
	)
	for _, it := range items {
		if len(it.Attributes) != size || !informsShape(size) {
			continue
		}
		shape := make([]float64, 1<<size)
		for pattern := range shape {
			shape[pattern] = angle(it.Chance(pattern)) - angle(it.Chance(0))
		}
		if effect := shape[len(shape)-1]; effect > leastEffect {
			floats.Scale(1/effect, shape)
			found = append(found, bankShape{shape, it})
		}
	}
	slices.SortFunc(found, func(a, b bankShape) int { return slices.Compare(a.shape, b.shape) })
	wanted := min(len(found), mostShapes/combin.NumPermutations(size, size))
	for i := range wanted {
		found[i] = found[i*len(found)/wanted]
	}
	return found[:wanted]
}
