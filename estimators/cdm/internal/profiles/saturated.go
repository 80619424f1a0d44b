package profiles

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Saturated has a free proportion for each class in each group. Its parameters
// are their square roots, which extrapolate alike for common and rare classes.
type Saturated struct {
	Lattice *Lattice
	Groups  int
	// Centres, unless it is nil, gives each group a Dirichlet prior: PriorPersons
	// imaginary persons with these shares of the profiles. The profiles of one
	// class, which the answers cannot tell apart, keep those proportions.
	Centres      [][]float64
	PriorPersons float64
}

func (s Saturated) Size() int { return s.Groups * s.Lattice.Classes() }
func (s Saturated) Free() int { return s.Size() - s.Groups }

// Roots returns one group's part of x.
func (s Saturated) Roots(x []float64, group int) []float64 {
	classes := s.Lattice.Classes()
	return x[group*classes:][:classes]
}

// imaginary returns the prior's persons in each class.
func (s Saturated) imaginary(group int) []float64 {
	persons := make([]float64, s.Lattice.Classes())
	if s.Centres != nil {
		s.Lattice.Gather(persons, func(profile uint32) float64 { return s.PriorPersons * s.Centres[group][profile] })
	}
	return persons
}

func (s Saturated) Start(x []float64, share func(profile uint32) float64) {
	for group := range s.Groups {
		roots := s.Roots(x, group)
		s.Lattice.Gather(roots, share)
		engine.ToRoots(roots, roots)
	}
}

func (s Saturated) Weigh(x []float64, shares engine.Table) (logPrior float64) {
	for group := range s.Groups {
		engine.FromRoots(shares.Row(group), s.Roots(x, group))
		if s.Centres == nil {
			continue
		}
		for class, persons := range s.imaginary(group) {
			logPrior += persons * math.Log(shares.Row(group)[class])
		}
	}
	return logPrior
}

func (s Saturated) Shares(x []float64, group int) []float64 {
	byClass := make([]float64, s.Lattice.Classes())
	engine.FromRoots(byClass, s.Roots(x, group))
	if s.Centres == nil {
		return s.Lattice.Spread(byClass, nil)
	}
	return s.Lattice.Spread(byClass, s.Centres[group])
}

func (s Saturated) Maximise(x []float64, persons engine.Table) {
	for group := range s.Groups {
		all := s.imaginary(group)
		floats.Add(all, persons.Row(group))
		if floats.Sum(all) > 0 {
			engine.ToRoots(s.Roots(x, group), all)
		}
	}
}

func (Saturated) Confine(x, plain []float64) { engine.ConfineRoots(x, plain) }

func (s Saturated) Distance(x, y []float64) (distance float64) {
	before := make([]float64, s.Lattice.Classes())
	after := make([]float64, s.Lattice.Classes())
	for group := range s.Groups {
		engine.FromRoots(before, s.Roots(x, group))
		engine.FromRoots(after, s.Roots(y, group))
		distance = max(distance, largestDifference(before, after))
	}
	return distance
}
