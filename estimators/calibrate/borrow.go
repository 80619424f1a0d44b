package calibrate

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/psyql/psyql/estimators/cdm"
)

// teachesShape reports whether the bank's items of a size are worth studying. One attribute
// has one shape, and with many, no number of draws would come near an item.
func teachesShape(size int) bool { return 2 <= size && size <= 4 }

// loan is the shape of a bank item.
type loan struct {
	shape  []float64
	lender *cdm.Item
}

// borrow returns the shapes of the bank's items of a size. Of too many it takes
// an even selection, by a rule that ignores their order in the bank.
func borrow(examples []*cdm.Item, size int) (loans []loan) {
	const leastRise, mostShapes = 0.1, 600
	for _, it := range examples {
		if len(it.Attributes) != size || !teachesShape(size) {
			continue
		}
		shape := make([]float64, 1<<size)
		for pattern := range shape {
			shape[pattern] = angle(it.Chance(pattern)) - angle(it.Chance(0))
		}
		if rise := shape[len(shape)-1]; rise > leastRise {
			floats.Scale(1/rise, shape)
			loans = append(loans, loan{shape, it})
		}
	}
	slices.SortFunc(loans, func(a, b loan) int { return slices.Compare(a.shape, b.shape) })
	wanted := min(len(loans), mostShapes/combin.NumPermutations(size, size))
	for i := range wanted {
		loans[i] = loans[i*len(loans)/wanted]
	}
	return loans[:wanted]
}
