package propagation

import (
	"cmp"
	"fmt"
	"slices"
)

// MostCore is the limit on dimensions that are not testlets. Each person costs their cube.
const MostCore = 50

// Order numbers a model's dimensions as this package does: the core, then the testlets.
type Order struct {
	// Dimension is the caller's number of each dimension, and Place the inverse.
	Dimension, Place []int
	Core             int
}

// NewOrder makes testlets of as many candidates as it can, the smallest first.
// Measures lists each item's dimensions, and a candidate must be uncorrelated with all others.
func NewOrder(measures [][]int, candidate []bool) (Order, error) {
	items := make([][]int, len(candidate))
	for item, dimensions := range measures {
		for _, d := range dimensions {
			items[d] = append(items[d], item)
		}
	}
	bySize := make([]int, len(candidate))
	for d := range bySize {
		bySize[d] = d
	}
	slices.SortStableFunc(bySize, func(d, e int) int { return cmp.Compare(len(items[d]), len(items[e])) })
	inTestlet := make([]bool, len(measures))
	isTestlet := make([]bool, len(candidate))
	for _, d := range bySize {
		if candidate[d] && !slices.ContainsFunc(items[d], func(item int) bool { return inTestlet[item] }) {
			isTestlet[d] = true
			for _, item := range items[d] {
				inTestlet[item] = true
			}
		}
	}
	o := Order{Place: make([]int, len(candidate))}
	for _, testlets := range []bool{false, true} {
		o.Core = len(o.Dimension)
		for d := range candidate {
			if isTestlet[d] == testlets {
				o.Place[d] = len(o.Dimension)
				o.Dimension = append(o.Dimension, d)
			}
		}
	}
	if o.Core > MostCore {
		return o, fmt.Errorf("the model has %d dimensions and the limit is %d, besides testlets, "+
			"which are uncorrelated and share no item with each other; merge some, or fit them in parts",
			o.Core, MostCore)
	}
	return o, nil
}

// Axis returns the axis with the given weights on the caller's dimensions.
func (o Order) Axis(dimensions []int, weights []float64) Axis {
	a := Axis{Dimensions: make([]int, len(dimensions)), Weights: make([]float64, len(dimensions))}
	for k, d := range dimensions {
		a.Dimensions[k] = o.Place[d]
	}
	slices.Sort(a.Dimensions)
	for k, place := range a.Dimensions {
		a.Weights[k] = weights[slices.Index(dimensions, o.Dimension[place])]
	}
	return a
}

// Key is the same for axes that differ by no more than rounding.
func (a Axis) Key() string { return fmt.Sprintf("%d%.10g", a.Dimensions, a.Weights) }
