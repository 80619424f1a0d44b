// Package covariance holds the algebra and the bounds of an estimated covariance matrix.
package covariance

import (
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Dense returns a copy of a symmetric matrix.
func Dense(s engine.Symmetric) *mat.SymDense {
	return New(s.N, func(d, e int) float64 { return *s.At(d, e) })
}

// New returns the matrix with the given elements, of which it asks for those with e ≤ d.
func New(n int, element func(d, e int) float64) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for d := range n {
		for e := range d + 1 {
			m.SetSym(d, e, element(d, e))
		}
	}
	return m
}

// Store is the inverse of [Dense].
func Store(s engine.Symmetric, m mat.Matrix) {
	for d := range s.N {
		for e := range d + 1 {
			*s.At(d, e) = m.At(d, e)
		}
	}
}

// Sandwich returns a·m·aᵀ.
func Sandwich(a, m mat.Matrix) *mat.SymDense {
	var left, product mat.Dense
	left.Mul(a, m)
	product.Mul(&left, a.T())
	n, _ := product.Dims()
	return New(n, product.At)
}

// MapEigenvalues returns the matrix with the same eigenvectors and changed eigenvalues.
func MapEigenvalues(m *mat.SymDense, change func(float64) float64) *mat.SymDense {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, true) {
		return m
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for k, value := range values {
		values[k] = change(value)
	}
	return Sandwich(&vectors, mat.NewDiagDense(len(values), values))
}

// Inverse returns that of a matrix, and whether it is positive definite.
func Inverse(m *mat.SymDense) (*mat.SymDense, bool) {
	var cholesky mat.Cholesky
	result := mat.NewSymDense(m.SymmetricDim(), nil)
	return result, cholesky.Factorize(m) && cholesky.InverseTo(result) == nil
}

// PositiveDefinite reports whether a matrix is.
func PositiveDefinite(m *mat.SymDense) bool { return new(mat.Cholesky).Factorize(m) }
