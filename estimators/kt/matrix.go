package kt

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
)

// matrix is a symmetric matrix of the effects.
type matrix [effectCount]effects

func fromTriangle(triangle *[triangleSize]float64) (m matrix) {
	at := 0
	for row := range m {
		for column := range row + 1 {
			m[row][column] = triangle[at]
			m[column][row] = triangle[at]
			at++
		}
	}
	return m
}

func (m *matrix) addScaled(scale float64, other *matrix) {
	for row := range m {
		m[row].addScaled(scale, &other[row])
	}
}

func (m *matrix) times(v *effects) (product effects) {
	for row := range m {
		product[row] = m[row].dot(v)
	}
	return product
}

// quadratic returns vᵀ·m·v.
func (m *matrix) quadratic(v *effects) float64 {
	product := m.times(v)
	return product.dot(v)
}

// covariance returns (m + diag(1/variances))⁻¹ for the first len(variances) effects, and zeros elsewhere.
// The sum is positive definite, since m is an information matrix and the priors are proper.
func (m *matrix) covariance(variances []float64) (inverse matrix) {
	var lapack gonum.Implementation
	n := len(variances)
	flat := make([]float64, n*n)
	for row, variance := range variances {
		copy(flat[row*n:][:n], m[row][:n])
		flat[row*n+row] += 1 / variance
	}
	lapack.Dpotf2(blas.Upper, n, flat, n)
	lapack.Dpotri(blas.Upper, n, flat, n)
	for row := range n {
		for column := row; column < n; column++ {
			inverse[row][column] = flat[row*n+column]
			inverse[column][row] = flat[row*n+column]
		}
	}
	return inverse
}
