package propagation

import (
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// inverter inverts small positive definite matrices on the vector kernels.
type inverter struct {
	n int
	// work has the rows of [A | I], which elimination turns into [D·Lᵀ | L⁻¹], where A = L·D·Lᵀ.
	work      []float64
	workWidth int
	// inverse has rows of the given width, of which the first n elements count.
	inverse []float64
	width   int
	// reciprocals is the diagonal of D⁻¹.
	reciprocals, coefficients []float64
	sequence                  []uint32
}

func newInverter(n int) inverter {
	workWidth := kernel.Pad(n + kernel.Pad(n))
	return inverter{
		n:            n,
		work:         make([]float64, n*workWidth),
		workWidth:    workWidth,
		inverse:      make([]float64, n*kernel.Pad(n)),
		width:        kernel.Pad(n),
		reciprocals:  make([]float64, n),
		coefficients: make([]float64, n),
		sequence:     kernel.Sequence(n),
	}
}

// load sets work to [a | I].
func (v *inverter) load(a engine.Symmetric) {
	clear(v.work)
	for i := range v.n {
		for j := range v.n {
			v.work[i*v.workWidth+j] = *a.At(i, j)
		}
		v.work[i*v.workWidth+v.n+i] = 1
	}
}

// invert uses up work and sets inverse = L⁻ᵀ·D⁻¹·L⁻¹. It reports whether the matrix was positive definite.
func (v *inverter) invert() bool {
	n := v.n
	width := v.workWidth
	for j := range n {
		row := v.work[j*width:][:width]
		if j > 0 {
			for k, reciprocal := range v.reciprocals[:j] {
				v.coefficients[k] = -v.work[k*width+j] * reciprocal
			}
			kernel.Double.Combine(row, v.work, width, v.sequence[:j], v.coefficients)
		}
		if !(row[j] > 0) {
			return false
		}
		v.reciprocals[j] = 1 / row[j]
	}
	clear(v.inverse)
	for j := range n {
		for k, reciprocal := range v.reciprocals[j:] {
			v.coefficients[k] = v.work[(j+k)*width+n+j] * reciprocal
		}
		kernel.Double.Combine(v.row(j), v.work[n:], width, v.sequence[j:], v.coefficients)
	}
	return true
}

// row returns a row of the inverse, padded with zeros.
func (v *inverter) row(i int) []float64 { return v.inverse[i*v.width:][:v.width] }
