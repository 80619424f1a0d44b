package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Free proportions, of classes or of a histogram's nodes, enter EM as their
// square roots: extrapolation then treats common and rare ones more alike.

// leastProportion keeps a class within sight of an E step in float64.
const leastProportion = 1e-12

// FromRoots sets proportions from their unnormalised square roots.
func FromRoots(proportions, roots []float64) {
	floats.MulTo(proportions, roots, roots)
	floats.Scale(1/floats.Sum(proportions), proportions)
}

// ToRoots sets the square roots of the proportions that counts imply.
func ToRoots(roots, counts []float64) {
	total := floats.Sum(counts)
	for i, n := range counts {
		roots[i] = math.Sqrt(max(n/total, leastProportion))
	}
}

// ConfineRoots keeps each extrapolated proportion above a quarter of its plain
// value. One cut to nothing would take thousands of steps to return.
func ConfineRoots(roots, plain []float64) {
	for i := range roots {
		roots[i] = max(roots[i], plain[i]/2)
	}
}

// Revive gives new life to the nearly empty classes that the likelihood wants
// larger, and reports whether there were any. EM would stop without them: they
// grow too slowly to notice, and an E step in float32 does not see them at all.
//
// Counts is from an E step in float64 at roots. At the maximum no class has
// more expected persons than its proportion predicts (Lindsay 1983).
func Revive(roots, counts []float64) bool {
	const nearlyEmpty, newLife = 0.02, 0.2 // persons
	persons, shares := floats.Sum(counts), make([]float64, len(roots))
	FromRoots(shares, roots)
	var wanted []int
	for class, n := range counts {
		if held := persons * shares[class]; held < nearlyEmpty && n > held*(1+0.2/math.Sqrt(persons)) {
			wanted = append(wanted, class)
		}
	}
	for _, class := range wanted {
		roots[class] = max(roots[class], math.Sqrt(min(newLife/persons, 0.03/float64(len(wanted)))))
	}
	return wanted != nil
}
