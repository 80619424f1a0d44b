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
	const (
		// A class is revived from under the first of these numbers of persons to the second.
		nearlyEmpty = 0.02
		newLife     = 0.2
		// It must want to grow by this many times 1/√N, which the stopping rule's slack could not explain.
		leastGrowth = 0.2
		// The revived classes get at most this share together, so that the others barely move.
		mostShare = 0.03
	)
	persons := floats.Sum(counts)
	shares := make([]float64, len(roots))
	FromRoots(shares, roots)
	var wanted []int
	for class, n := range counts {
		if held := persons * shares[class]; held < nearlyEmpty && n > held*(1+leastGrowth/math.Sqrt(persons)) {
			wanted = append(wanted, class)
		}
	}
	for _, class := range wanted {
		roots[class] = max(roots[class], math.Sqrt(min(newLife/persons, mostShare/float64(len(wanted)))))
	}
	return wanted != nil
}
