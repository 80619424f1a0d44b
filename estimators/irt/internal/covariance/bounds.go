package covariance

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Bounds on an estimate. Only a dimension that the items do not measure reaches one on its SD.
const (
	LeastSD, MostSD = 0.05, 20.0
	// LeastEigenvalue is of the correlation matrix, so that a pair's correlation is at most 0.999.
	LeastEigenvalue = 1e-3
)

// BoundVariance returns the nearest variance within the bounds.
func BoundVariance(variance float64) float64 {
	return min(max(variance, LeastSD*LeastSD), MostSD*MostSD)
}

// Correlations returns the correlation matrix of a covariance matrix.
func Correlations(covariance mat.Symmetric) *mat.SymDense {
	return New(covariance.SymmetricDim(), func(d, e int) float64 {
		return covariance.At(d, e) / math.Sqrt(covariance.At(d, d)*covariance.At(e, e))
	})
}

// ClearOfSingular reports whether every eigenvalue of a correlation matrix is above a margin.
func ClearOfSingular(correlations *mat.SymDense, margin float64) bool {
	return PositiveDefinite(New(correlations.SymmetricDim(), func(d, e int) float64 {
		if d == e {
			return 1 - margin
		}
		return correlations.At(d, e)
	}))
}

// Bound returns the nearest covariance whose SDs and correlations are within their bounds.
func Bound(covariance *mat.SymDense) *mat.SymDense {
	correlations := Correlations(covariance)
	if !ClearOfSingular(correlations, LeastEigenvalue) {
		raised := MapEigenvalues(correlations, func(value float64) float64 { return max(value, LeastEigenvalue) })
		correlations = Correlations(raised)
	}
	return New(covariance.SymmetricDim(), func(d, e int) float64 {
		if covariance.At(d, e) == 0 {
			return 0 // exactly, whatever the eigenvectors' rounding
		}
		return correlations.At(d, e) * math.Sqrt(BoundVariance(covariance.At(d, d))*BoundVariance(covariance.At(e, e)))
	})
}

// MostRatio is the factor by which one step may change a variance.
const MostRatio = 4

// Confine pulls a proposed covariance towards a sound one, until no contrast's variance differs by more than
// [MostRatio].
func Confine(proposed, sound *mat.SymDense) *mat.SymDense {
	const mostHalvings = 30
	n := sound.SymmetricDim()
	exceeds := func(larger, smaller *mat.SymDense) bool {
		return PositiveDefinite(New(n, func(d, e int) float64 { return MostRatio*larger.At(d, e) - smaller.At(d, e) }))
	}
	for range mostHalvings {
		if exceeds(proposed, sound) && exceeds(sound, proposed) {
			return Bound(proposed)
		}
		proposed = New(n, func(d, e int) float64 { return (proposed.At(d, e) + sound.At(d, e)) / 2 })
	}
	return sound
}

// Position returns that of an element among those of the lower triangle, row by row.
func Position(d, e int) int { return max(d, e)*(max(d, e)+1)/2 + min(d, e) }

// Information shows what one normal vector says of its covariance, given the inverse P of that: for the elements
// at two positions, (P_ik·P_jl + P_il·P_jk)/4 times the number of places in the matrix that each has. It shows a pair
// once.
func Information(p *mat.SymDense, see func(first, second int, information float64)) {
	places := func(d, e int) float64 { return float64(1 + min(1, d-e)) }
	for i := range p.SymmetricDim() {
		for j := range i + 1 {
			for k := range i + 1 {
				for l := 0; l <= k && Position(k, l) <= Position(i, j); l++ {
					products := p.At(i, k)*p.At(j, l) + p.At(i, l)*p.At(j, k)
					see(Position(i, j), Position(k, l), places(i, j)*places(k, l)*products/4)
				}
			}
		}
	}
}
