package higherorder

import (
	"cmp"
	"slices"
)

// Hierarchy says which attributes a person needs before mastering each one.
type Hierarchy struct {
	// Ancestors lists all that each attribute requires, directly or not, in rising order.
	Ancestors [][]int
	// Parents lists those that no other ancestor requires.
	Parents [][]int
	// Order lists the attributes so that each comes after its ancestors.
	Order []int
}

// NewHierarchy follows the direct requirements of each attribute. If they hold
// a cycle it returns an attribute that requires itself, and otherwise −1.
func NewHierarchy(requires [][]int) (h Hierarchy, cyclic int) {
	n := len(requires)
	h = Hierarchy{Ancestors: make([][]int, n), Parents: make([][]int, n), Order: make([]int, n)}
	// An attribute's mark is 1 + the last attribute whose search has reached it.
	marks := make([]int, n)
	for attribute := range n {
		h.Order[attribute] = attribute
		for queue := slices.Clone(requires[attribute]); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if next == attribute {
				return h, attribute
			}
			if marks[next] != attribute+1 {
				marks[next] = attribute + 1
				h.Ancestors[attribute] = append(h.Ancestors[attribute], next)
				queue = append(queue, requires[next]...)
			}
		}
		slices.Sort(h.Ancestors[attribute])
	}
	for attribute, direct := range requires {
		h.Parents[attribute] = h.WithoutAncestors(slices.Compact(slices.Sorted(slices.Values(direct))))
	}
	// An attribute has more ancestors than any of its ancestors has.
	slices.SortStableFunc(h.Order, func(a, b int) int { return cmp.Compare(len(h.Ancestors[a]), len(h.Ancestors[b])) })
	return h, -1
}

// Requires reports whether nobody has the attribute without the other.
func (h Hierarchy) Requires(attribute, other int) bool {
	_, found := slices.BinarySearch(h.Ancestors[attribute], other)
	return found
}

// WithoutAncestors leaves out the attributes that another of them requires. Having all the rest is having them all.
func (h Hierarchy) WithoutAncestors(attributes []int) []int {
	return slices.DeleteFunc(slices.Clone(attributes), func(a int) bool {
		return slices.ContainsFunc(attributes, func(b int) bool { return h.Requires(b, a) })
	})
}

// WithoutDescendants leaves out the attributes that require another of them. Having any is having one of the rest.
func (h Hierarchy) WithoutDescendants(attributes []int) []int {
	return slices.DeleteFunc(slices.Clone(attributes), func(a int) bool {
		return slices.ContainsFunc(attributes, func(b int) bool { return h.Requires(a, b) })
	})
}

// Flat reports whether no attribute requires another.
func (h Hierarchy) Flat() bool {
	return !slices.ContainsFunc(h.Parents, func(parents []int) bool { return len(parents) > 0 })
}

// Among returns the hierarchy of some attributes, numbered by their positions in the list.
func (h Hierarchy) Among(attributes []int) Hierarchy {
	if len(attributes) == len(h.Order) && slices.IsSorted(attributes) {
		return h
	}
	requires := make([][]int, len(attributes))
	for i, attribute := range attributes {
		for j, other := range attributes {
			if h.Requires(attribute, other) {
				requires[i] = append(requires[i], j)
			}
		}
	}
	among, _ := NewHierarchy(requires)
	return among
}

// Allows reports whether a pattern of some attributes has no attribute without one that it requires.
func (h Hierarchy) Allows(attributes []int, pattern int) bool {
	for i, attribute := range attributes {
		for j := 0; pattern>>i&1 == 1 && len(h.Ancestors[attribute]) > 0 && j < len(attributes); j++ {
			if pattern>>j&1 == 0 && h.Requires(attribute, attributes[j]) {
				return false
			}
		}
	}
	return true
}
