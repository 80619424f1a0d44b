package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// average returns the mean of a likelihood over each family's items, as
// multiples of exp(logScale). It leaves out the shape of the excluded bank item,
// which may be nil, and overwrites f.
//
// Given the shape w, the angles are baseline·1 + effect·w, so f is a quadratic in
// baseline and effect, and its integral over each normal component has a closed form.
func (p *itemPrior) average(
	f *quadratic, size int, excluded *cdm.Item, scratch *[]float64,
) (logScale float64, means [families]float64) {
	f.convolve(errorSD)
	drawn := p.shapes[size]()
	n := drawn.values.Width
	perComponents := len(p.components) * n
	*scratch = zeros(*scratch, 3*n+2*perComponents)
	t := newTerms(f, drawn, (*scratch)[:3*n])
	exponents := (*scratch)[3*n:][:perComponents]
	factors := (*scratch)[3*n+perComponents:]
	top := math.Inf(-1)
	for i, c := range p.components {
		top = max(top, c.integrate(t, exponents[i*n:][:drawn.values.Points], factors[i*n:]))
	}
	// Below this exponent a float64 would underflow.
	const leastExponent = -700
	kernel.Double.Exp(exponents, top, leastExponent, make([]uint32, len(exponents)/kernel.Block))
	floats.Mul(exponents, factors)
	for i := 1; i < len(p.components); i++ {
		floats.Add(exponents[:n], exponents[i*n:][:n])
	}
	return f.c + top, drawn.means(exponents, excluded)
}

// terms holds bᵀ1 and 1ᵀH1 of a quadratic, and for each shape w also bᵀw, 1ᵀHw and wᵀHw.
type terms struct {
	b, h        float64
	bw, hw, whw []float64
}

func newTerms(f *quadratic, drawn *shapes, memory []float64) terms {
	n := drawn.values.Width
	t := terms{b: floats.Sum(f.b), h: floats.Sum(f.h.Values), bw: memory[:n], hw: memory[n : 2*n], whw: memory[2*n:]}
	rowSums := make([]float64, len(f.b))
	// The lower triangle of H, in which each entry off the diagonal stands for two.
	pairs := make([]float64, 0, drawn.products.Len())
	for i := range rowSums {
		rowSums[i] = floats.Sum(f.row(i))
		for _, h := range f.row(i)[:i] {
			pairs = append(pairs, 2*h)
		}
		pairs = append(pairs, f.row(i)[i])
	}
	combine(t.bw, drawn.values, f.b)
	combine(t.hw, drawn.values, rowSums)
	combine(t.whw, drawn.products, pairs)
	return t
}

// integrate sets each shape's integral over baseline and effect as factor·exp(exponent),
// and returns the largest exponent. With the prior N(m, Λ⁻¹), the posterior has
// the precision P = Λ + [1 w]ᵀH[1 w] and the linear term g = Λm + [1 w]ᵀb, and
// the integral is √(|Λ|/|P|)·exp((gᵀP⁻¹g − mᵀΛm)/2).
func (c component) integrate(t terms, exponents, factors []float64) (top float64) {
	determinant := 1 / (c.baselineVariance*c.effectVariance - c.covariance*c.covariance)
	l00 := c.effectVariance * determinant
	l01 := -c.covariance * determinant
	l11 := c.baselineVariance * determinant
	lm0 := l00*c.baseline + l01*c.effect
	lm1 := l01*c.baseline + l11*c.effect
	mlm := lm0*c.baseline + lm1*c.effect
	p00 := l00 + t.h
	g0 := lm0 + t.b
	scale := c.weight * math.Sqrt(determinant)
	top = math.Inf(-1)
	for i := range exponents {
		p01 := l01 + t.hw[i]
		p11 := l11 + t.whw[i]
		g1 := lm1 + t.bw[i]
		inverse := 1 / (p00*p11 - p01*p01)
		exponents[i] = ((p11*g0*g0-2*p01*g0*g1+p00*g1*g1)*inverse - mlm) / 2
		factors[i] = scale * math.Sqrt(inverse)
		if exponents[i] > top {
			top = exponents[i]
		}
	}
	return top
}
