package fit

import (
	"fmt"
	"math"
	"slices"
)

// itemsOf lists the items that need each attribute.
func (p *Problem) itemsOf() [][]int {
	lists := make([][]int, p.attributes())
	for i, item := range p.Items {
		for _, attribute := range item.Needs {
			lists[attribute] = append(lists[attribute], i)
		}
	}
	return lists
}

// unmeasured marks the attributes that the design cannot determine: one that a
// single item measures, whose prevalence trades off against that item's
// parameters, or all if there are more parameters than free patterns of answers.
// Repeated answers to an item lift both limits.
func (p *Problem) unmeasured(parameters int) []bool {
	marks := make([]bool, p.attributes())
	if p.Data.Repeats || p.FixedItems {
		return marks
	}
	freePatterns := float64(p.Data.GroupCount()) * (math.Ldexp(1, len(p.Items)) - 1)
	for attribute, items := range p.itemsOf() {
		prevalenceKnown := p.Form == Uniform && len(items) == 1 && p.Items[items[0]].Kind.Gated()
		marks[attribute] = float64(parameters) > freePatterns || len(items) == 1 && !prevalenceKnown
	}
	return marks
}

// markInseparable marks the attributes that the same items need, unless the
// hierarchy orders them. Swapping two such attributes changes no probability.
func (p *Problem) markInseparable(marks []bool) {
	alike := map[string][]int{}
	for attribute, items := range p.itemsOf() {
		key := fmt.Sprint(items)
		for _, other := range alike[key] {
			if !p.Hierarchy.Requires(attribute, other) && !p.Hierarchy.Requires(other, attribute) {
				marks[attribute] = true
				marks[other] = true
			}
		}
		alike[key] = append(alike[key], attribute)
	}
}

// gatedOnly marks the attributes that only gates on several attributes look at.
// Under DINA, a person who has such an attribute alone answers like one who has none.
func (p *Problem) gatedOnly() []bool {
	marks := slices.Repeat([]bool{true}, p.attributes())
	for _, item := range p.Items {
		for _, attribute := range item.Needs {
			alone := !slices.ContainsFunc(item.Needs, func(other int) bool {
				return other != attribute && !p.Hierarchy.Requires(attribute, other)
			})
			if alone || !item.Kind.Gated() {
				marks[attribute] = false
			}
		}
	}
	return marks
}
