package cdm

import (
	"fmt"

	"github.com/psyql/psyql/estimators/work"
)

// lattice is a block's latent points: the profiles that the hierarchy allows,
// in classes whose members every item treats alike.
type lattice struct {
	attributes int
	profiles   []uint32
	classOf    []int32   // by position in profiles
	first      []uint32  // each class's lowest profile
	sizes      []float64 // profiles in each class
}

// shape is what items with the same Q-vector share.
type shape struct {
	Rule
	bits    Bits
	cellOf  []uint16 // by class
	reached []bool   // the cells that some profile falls in
}

// newLattice lists the profiles. requires[bit] is the profile that the bit presupposes.
func newLattice(requires []uint32) *lattice {
	l := &lattice{attributes: len(requires)}
	for profile := range uint32(1) << len(requires) {
		allowed := true
		for bit, needed := range requires {
			allowed = allowed && (profile>>bit&1 == 0 || profile&needed == needed)
		}
		if allowed {
			l.profiles = append(l.profiles, profile)
		}
	}
	return l
}

// classify divides the profiles by the cells they fall in, unless merge is off,
// and then tells each shape its classes' cells.
func (l *lattice) classify(job *work.Job, shapes []*shape, merge bool) error {
	l.classOf = make([]int32, len(l.profiles))
	classes := 1
	for _, s := range shapes {
		if !merge || classes == len(l.profiles) || job.Err() != nil {
			break
		}
		classes = l.refine(s, classes)
	}
	for i, profile := range l.profiles {
		if !merge {
			l.classOf[i] = int32(i)
		}
		if int(l.classOf[i]) == len(l.first) {
			l.first, l.sizes = append(l.first, profile), append(l.sizes, 0)
		}
		l.sizes[l.classOf[i]]++
	}
	if err := job.Afford(2*float64(len(shapes))*float64(len(l.first)), fmt.Sprint(l.attributes, " attributes")); err != nil {
		return err
	}
	return job.Each(len(shapes), func(_, i int) {
		s := shapes[i]
		s.cellOf, s.reached = make([]uint16, len(l.first)), make([]bool, s.Cells())
		for class, profile := range l.first {
			cell := s.Cell(s.bits.Pattern(profile))
			s.cellOf[class], s.reached[cell] = uint16(cell), true
		}
	})
}

// refine splits the classes by each bit of one shape's cell, numbering them by first appearance.
func (l *lattice) refine(s *shape, classes int) int {
	for bit := 1; bit < s.Cells(); bit *= 2 {
		renamed := make([]int32, 2*classes)
		classes = 0
		for i, profile := range l.profiles {
			name := &renamed[2*int(l.classOf[i])+min(1, s.Cell(s.bits.Pattern(profile))&bit)]
			if *name == 0 {
				classes++
				*name = int32(classes)
			}
			l.classOf[i] = *name - 1
		}
	}
	return classes
}

// ambiguous returns the attributes on which the profiles of some class differ.
func (l *lattice) ambiguous() (attributes uint32) {
	for i, profile := range l.profiles {
		attributes |= profile ^ l.first[l.classOf[i]]
	}
	return attributes
}

// spread shares each class's amount equally among its profiles, and returns it by profile.
func (l *lattice) spread(amounts []float64) []float64 {
	shares := make([]float64, 1<<l.attributes)
	for i, profile := range l.profiles {
		shares[profile] = amounts[l.classOf[i]] / l.sizes[l.classOf[i]]
	}
	return shares
}
