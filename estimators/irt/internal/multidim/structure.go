// Package multidim fits item response models with several dimensions by marginal maximum likelihood.
//
// An item is a one-dimensional curve along an axis, a weighted sum of the
// dimensions that it measures. So the E step is package propagation's, the
// curves' M step is package parameter's, and this package adds the steps for
// the axes and the populations, and the standard errors.
package multidim

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// Correlating says which dimensions may be correlated.
type Correlating uint8

// The choices of correlations.
const (
	// AllButNested leaves uncorrelated each dimension whose items all measure a
	// larger one too: the specific factors of a bifactor model, and testlets.
	AllButNested Correlating = iota
	All
	NoPair
)

// Structure says which dimensions each item measures, and how they are related.
type Structure struct {
	// Order gives the place of each of the caller's dimensions. All else is by place.
	Order propagation.Order
	// Measures lists each item's dimensions, in rising order.
	Measures [][]int
	// Correlated marks the dimensions of the core that are correlated with each other.
	Correlated []bool
	// Exploratory says that every item measures every dimension, so that only the space they span is estimated.
	Exploratory bool
	// Proportional gives the items of a testlet the same ratio of their two slopes (Bradlow, Wainer & Wang 1999).
	Proportional bool
}

// Confirmatory returns the structure in which each item measures the listed dimensions, of so many.
func Confirmatory(measures [][]int, dimensions int, correlating Correlating) (Structure, error) {
	nested := make([]bool, dimensions)
	if correlating != All {
		nested = FindNested(measures, dimensions)
	}
	order, err := propagation.NewOrder(measures, nested)
	if err != nil {
		return Structure{}, err
	}
	s := Structure{Order: order, Measures: make([][]int, len(measures)), Correlated: make([]bool, order.Core)}
	for item, own := range measures {
		for _, d := range own {
			s.Measures[item] = append(s.Measures[item], order.Place[d])
		}
		slices.Sort(s.Measures[item])
	}
	for place := range s.Correlated {
		s.Correlated[place] = correlating != NoPair && !nested[order.Dimension[place]]
	}
	return s, nil
}

// FindNested marks the dimensions that are the largest of none of their items.
func FindNested(measures [][]int, dimensions int) []bool {
	sizes := make([]int, dimensions)
	for _, own := range measures {
		for _, d := range own {
			sizes[d]++
		}
	}
	nested := slices.Repeat([]bool{true}, dimensions)
	for _, own := range measures {
		largest := 0
		for _, d := range own {
			largest = max(largest, sizes[d])
		}
		for _, d := range own {
			nested[d] = nested[d] && sizes[d] < largest
		}
	}
	return nested
}

// Exploratory returns the structure in which each of so many items measures all of so many dimensions.
func Exploratory(items, dimensions int) (Structure, error) {
	all := make([]int, dimensions)
	for d := range all {
		all[d] = d
	}
	s, err := Confirmatory(slices.Repeat([][]int{all}, items), dimensions, All)
	s.Exploratory = true
	return s, err
}

// Dimensions returns their number.
func (s *Structure) Dimensions() int { return len(s.Order.Place) }

// Covaries reports whether the covariance of two dimensions is a parameter. A variance is.
func (s *Structure) Covaries(d, e int) bool {
	return d == e || max(d, e) < s.Order.Core && s.Correlated[d] && s.Correlated[e]
}
