package engine

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Symmetric is a symmetric matrix of which only the lower triangle is used.
type Symmetric struct {
	N      int
	Values []float64
}

// NewSymmetric returns a matrix of zeros.
func NewSymmetric(n int) Symmetric { return Symmetric{n, make([]float64, n*n)} }

// Reset makes s an n × n matrix of zeros, in the same memory where there is room.
func (s *Symmetric) Reset(n int) {
	s.N = n
	s.Values = append(s.Values[:0], make([]float64, n*n)...)
}

// At returns the address of an element.
func (s Symmetric) At(i, j int) *float64 { return &s.Values[max(i, j)*s.N+min(i, j)] }

// Hold takes parameter i out of a system of equations: its solution is 0 if its right side is.
func (s Symmetric) Hold(i int) {
	for j := range s.N {
		*s.At(i, j) = 0
	}
	*s.At(i, i) = 1
}

// Form returns vᵀ·s·w.
func (s Symmetric) Form(v, w []float64) (sum float64) {
	for i, vi := range v {
		for j, wj := range w {
			sum += vi * wj * *s.At(i, j)
		}
	}
	return sum
}

// Block returns a copy of the block on the diagonal that a span of parameters covers.
func (s Symmetric) Block(span Span) Symmetric {
	block := NewSymmetric(span.Len())
	for i := range block.N {
		copy(block.Values[i*block.N:][:i+1], s.Values[(span.From+i)*s.N+span.From:])
	}
	return block
}

// AddBlock adds to the block on the diagonal that a span of parameters covers.
func (s Symmetric) AddBlock(span Span, block Symmetric) {
	for i := range span.Len() {
		for j := range i + 1 {
			*s.At(span.From+i, span.From+j) += *block.At(i, j)
		}
	}
}

var lapack gonum.Implementation

// Solve overwrites b with s⁻¹·b and s with its Cholesky factor. It reports
// whether s was positive definite.
func (s Symmetric) Solve(b []float64) bool {
	if s.N == 2 { // Cramer's rule, since this is every 2PL item in every M step
		p := s.Values[0]
		r := s.Values[2]
		q := s.Values[3]
		determinant := p*q - r*r
		b[0], b[1] = (q*b[0]-r*b[1])/determinant, (p*b[1]-r*b[0])/determinant
		return p > 0 && determinant > 0
	}
	if !lapack.Dpotf2(blas.Lower, s.N, s.Values, max(1, s.N)) {
		return false
	}
	lapack.Dpotrs(blas.Lower, s.N, 1, s.Values, max(1, s.N), b, 1)
	return true
}

// Invert overwrites an information matrix with the covariance matrix. A
// parameter that the matrix does not determine gets the variance NaN.
func (s Symmetric) Invert() {
	// On a unit diagonal, a variance is the factor by which the other
	// parameters inflate it. The ridge keeps that finite in a singular direction.
	const (
		ridge         = 2e-6
		mostInflation = 1e4
		// A parameter with less information than this has none but rounding error.
		leastInformation = 1e-12
	)
	scales := make([]float64, s.N)
	for i := range scales {
		if d := *s.At(i, i); d > leastInformation {
			scales[i] = 1 / math.Sqrt(d)
		}
	}
	// gonum is faster on the upper triangle.
	for i, scale := range scales {
		for j := range i {
			s.Values[j*s.N+i] = s.Values[i*s.N+j] * scale * scales[j]
		}
		s.Values[i*s.N+i] = 1 + ridge
	}
	ok := lapack.Dpotrf(blas.Upper, s.N, s.Values, max(1, s.N)) && lapack.Dpotri(blas.Upper, s.N, s.Values, max(1, s.N))
	for i, scale := range scales {
		determined := ok && scale > 0 && *s.At(i, i) < mostInflation
		for j := range i + 1 {
			s.Values[i*s.N+j] = s.Values[j*s.N+i] * scale * scales[j]
		}
		if !determined {
			*s.At(i, i) = math.NaN()
		}
	}
}
