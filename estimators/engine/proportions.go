package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Free proportions, of classes or of a histogram's nodes, enter EM as their
// square roots: extrapolation then treats common and rare ones more alike.

// leastProportion keeps a class within reach of the E step, so that it can grow back.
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
