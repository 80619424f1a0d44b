// Package profiles lists the profiles of a few attributes, and holds the forms
// that their population takes while it is estimated.
//
// A profile is a bit set of the attributes mastered, with the first attribute lowest.
package profiles

import (
	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/rule"
)

// Pattern returns the part of a profile that an item looks at, given the bits of its attributes.
func Pattern(bits []int, profile uint32) (pattern int) {
	for i, bit := range bits {
		pattern |= int(profile>>bit&1) << i
	}
	return pattern
}

// Lattice is the profiles that a hierarchy allows, in classes whose members every item treats alike.
type Lattice struct {
	Hierarchy higherorder.Hierarchy
	Profiles  []uint32
	// ClassOf is indexed by profile.
	ClassOf []int32
	// First is each class's lowest profile, and Sizes its number of profiles. [Lattice.Finish] sets them.
	First []uint32
	Sizes []float64

	classes int
}

// NewLattice lists the profiles, all in one class.
func NewLattice(h higherorder.Hierarchy) *Lattice {
	l := &Lattice{Hierarchy: h, ClassOf: make([]int32, 1<<len(h.Order)), classes: 1}
	requires := make([]uint32, len(h.Order))
	for attribute, parents := range h.Parents {
		for _, parent := range parents {
			requires[attribute] |= 1 << parent
		}
	}
	for profile := range uint32(len(l.ClassOf)) {
		allowed := true
		for attribute, required := range requires {
			allowed = allowed && (profile>>attribute&1 == 0 || profile&required == required)
		}
		if allowed {
			l.Profiles = append(l.Profiles, profile)
		}
	}
	return l
}

// Attributes returns their number.
func (l *Lattice) Attributes() int { return len(l.Hierarchy.Order) }

// Classes returns their number.
func (l *Lattice) Classes() int { return l.classes }

// Divide splits the classes whose profiles fall in different cells of an item.
// It takes one bit of the cell at a time, and numbers the classes by their lowest profiles.
func (l *Lattice) Divide(r rule.Rule, bits []int) {
	for bit := 1; bit < r.Cells() && l.classes < len(l.Profiles); bit *= 2 {
		halves := make([]int32, 2*l.classes) // 1 + the new number of each half of a class
		l.classes = 0
		for _, profile := range l.Profiles {
			side := min(1, r.Cell(Pattern(bits, profile))&bit)
			half := &halves[2*int(l.ClassOf[profile])+side]
			if *half == 0 {
				l.classes++
				*half = int32(l.classes)
			}
			l.ClassOf[profile] = *half - 1
		}
	}
}

// Finish ends the dividing.
func (l *Lattice) Finish() {
	l.First = make([]uint32, l.classes)
	l.Sizes = make([]float64, l.classes)
	for _, profile := range l.Profiles {
		class := l.ClassOf[profile]
		if l.Sizes[class] == 0 {
			l.First[class] = profile
		}
		l.Sizes[class]++
	}
}

// Ambiguous returns the attributes on which the profiles of some class differ.
func (l *Lattice) Ambiguous() (attributes uint32) {
	for _, profile := range l.Profiles {
		attributes |= profile ^ l.First[l.ClassOf[profile]]
	}
	return attributes
}

// Gather sets each class's amount to the sum of its profiles'.
func (l *Lattice) Gather(byClass []float64, byProfile func(profile uint32) float64) {
	clear(byClass)
	for _, profile := range l.Profiles {
		byClass[l.ClassOf[profile]] += byProfile(profile)
	}
}

// Spread divides each class's amount among its profiles: in proportion to the
// given shares, or equally if those are nil. It returns the amounts by profile.
func (l *Lattice) Spread(byClass, shares []float64) []float64 {
	share := func(uint32) float64 { return 1 }
	if shares != nil {
		share = func(profile uint32) float64 { return shares[profile] }
	}
	totals := make([]float64, l.classes)
	l.Gather(totals, share)
	byProfile := make([]float64, len(l.ClassOf))
	for _, profile := range l.Profiles {
		class := l.ClassOf[profile]
		byProfile[profile] = byClass[class] * (share(profile) / totals[class])
	}
	return byProfile
}

// Keep returns a lattice of some classes that knows only their number, which is all that free proportions need in EM.
func (l *Lattice) Keep(classes []int) *Lattice { return &Lattice{classes: len(classes)} }
