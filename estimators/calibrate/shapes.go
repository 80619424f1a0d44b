package calibrate

import (
	"math"
	"math/bits"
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
	borrowed                  // the shapes of the bank's own items
	families
)

// draws is the number of shapes that stand for each family.
var draws = [families]int{1, 1, 72, 72, 480}

func (f family) draw(size int, random *rand.Rand) []float64 {
	shape, effects := make([]float64, 1<<size), make([]float64, size)
	for i := range effects {
		effects[i] = random.ExpFloat64() + random.ExpFloat64() + random.ExpFloat64()
	}
	floats.Scale(1/floats.Sum(effects), effects)
	power := 1.5 + 2*random.Float64()
	for pattern := 1; pattern < len(shape)-1; pattern++ {
		sum, below := 0.0, 0.0
		for rest := uint(pattern); rest != 0; rest &= rest - 1 {
			bit := bits.TrailingZeros(rest)
			sum, below = sum+effects[bit], max(below, shape[pattern&^(1<<bit)])
		}
		switch f {
		case disjunctive:
			shape[pattern] = 1
		case additive:
			shape[pattern] = sum
		case reinforcing:
			shape[pattern] = math.Pow(sum, power)
		case saturated:
			shape[pattern] = below + (1-below)*random.Float64()
		}
	}
	shape[len(shape)-1] = 1
	return shape
}

// shapes holds the draws for items of one size, a column each.
type shapes struct {
	ends [families]int // where each family's columns end
	// lenders names the bank item behind each borrowed shape.
	lenders []*cdm.Item
	// values has a row for each pattern, and products one for each pair of patterns.
	values, products engine.Table
}

func newShapes(size int, seed uint64, examples []*cdm.Item) *shapes {
	s, random := &shapes{}, rand.New(rand.NewPCG(seed, uint64(size)))
	var all [][]float64
	for f := range borrowed {
		wanted := len(all) + min(draws[f], 1+(size-1)*(size-1)*64)
		for len(all) < wanted {
			shape := f.draw(size, random)
			if all = append(all, shape); draws[f] > 1 && size <= 3 {
				all = append(all, reordered(shape, size)...)
			}
		}
		s.ends[f] = len(all)
	}
	for _, one := range borrow(examples, size) {
		versions := append(reordered(one.shape, size), one.shape)
		all, s.lenders = append(all, versions...), append(s.lenders, slices.Repeat([]*cdm.Item{one.lender}, len(versions))...)
	}
	s.ends[borrowed] = len(all)
	patterns := 1 << size
	s.values, s.products = engine.NewTable(patterns, len(all)), engine.NewTable(patterns*(patterns+1)/2, len(all))
	for a, pair := 0, 0; a < patterns; a++ {
		for column, shape := range all {
			s.values.Row(a)[column] = shape[a]
		}
		for b := 0; b <= a; b, pair = b+1, pair+1 {
			floats.MulTo(s.products.Row(pair), s.values.Row(a), s.values.Row(b))
		}
	}
	return s
}

// means averages a figure over each family's shapes, less those borrowed from
// the stranger, which may be nil. With none to borrow, saturated ones stand in.
func (s *shapes) means(figures []float64, stranger *cdm.Item) (means [families]float64) {
	from := 0
	for f, to := range s.ends[:borrowed] {
		means[f], from = floats.Sum(figures[from:to])/float64(to-from), to
	}
	sum, n := 0.0, 0.0
	for i, lender := range s.lenders {
		if lender != stranger {
			sum, n = sum+figures[from+i], n+1
		}
	}
	if means[borrowed] = means[saturated]; n > 0 {
		means[borrowed] = sum / n
	}
	return means
}

// reordered returns a shape under every other order of its attributes, so that the draws favour none.
func reordered(shape []float64, size int) (others [][]float64) {
	for _, order := range combin.Permutations(size, size)[1:] {
		other := make([]float64, len(shape))
		for pattern, value := range shape {
			moved := 0
			for from, to := range order {
				moved |= pattern >> from & 1 << to
			}
			other[moved] = value
		}
		others = append(others, other)
	}
	return others
}
