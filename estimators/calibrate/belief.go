package calibrate

import (
	"math"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// belief is the prior on a new item. Its Q-vector has the probability that
// vectorPrior gives. The angle of its chance of success in a pattern is
//
//	floor + rise·shape(pattern) + error,
//
// where floor and rise are jointly normal, the shape comes from one of the
// families, and the errors are independent with the SD roughness.
type belief struct {
	vectorPrior
	levels []level // a mixture
	shares [families]float64
	shapes [mostAttributes + 1]func() *shapes
}

const roughness = 0.03

// level is a normal distribution of floor and rise, with its weight in a mixture.
type level struct {
	weight, floor, rise                     float64
	floorVariance, covariance, riseVariance float64
}

// broad is the level of items in general: success from about 0.2 to about 0.8,
// each with an SD near 0.13.
var broad = level{1, angle(0.2), angle(0.82) - angle(0.2), 0.025, -0.025, 0.05}

func (c *calibration) newBelief(bank *cdm.Model) (*belief, error) {
	b := &belief{levels: []level{broad}, shares: [families]float64{0.2, 0.05, 0.2, 0.15, 0.3, 0.1}}
	var examples []*cdm.Item
	for _, i := range bank.Catalog().Usable() {
		if !c.FixedPrior {
			examples = append(examples, &bank.Items[i])
		}
	}
	for size := range b.shapes {
		b.shapes[size] = sync.OnceValue(func() *shapes { return newShapes(size, c.Seed, examples) })
	}
	b.vectorPrior = newVectorPrior(c.blocks, newVectors(bank.Population), examples)
	b.learnLevels(examples)
	if c.Model.Gated() {
		return b, nil
	}
	return b, b.learnShares(c.job, examples)
}

// typical returns the angles of an additive item at the mean level.
func (b *belief) typical(size int) []float64 {
	angles := make([]float64, 1<<size)
	for pattern := range angles {
		angles[pattern] = b.levels[0].floor + b.levels[0].rise*float64(bits.OnesCount(uint(pattern)))/float64(size)
	}
	return angles
}

// average returns the mean of a likelihood over each family's items, as
// multiples of exp(logScale); for stranger, see [shapes.means]. It uses f up. Given
// the shape w, f is a quadratic in floor and rise, whose terms are sums over the patterns.
func (b *belief) average(f *quadratic, size int, stranger *cdm.Item, room *[]float64) (logScale float64, means [families]float64) {
	f.blur(roughness)
	s := b.shapes[size]()
	n := s.values.Width
	*room = zeros(*room, (3+2*len(b.levels))*n)
	terms := terms{bw: (*room)[:n], hw: (*room)[n : 2*n], whw: (*room)[2*n : 3*n], b: floats.Sum(f.b), h: floats.Sum(f.h.Values)}
	rowSums, pairs := make([]float64, len(f.b)), make([]float64, 0, s.products.Len())
	for i := range rowSums {
		rowSums[i], pairs = floats.Sum(f.row(i)), append(pairs, f.row(i)[:i+1]...)
		floats.Scale(2, pairs[len(pairs)-i-1:len(pairs)-1])
	}
	combine(terms.bw, s.values, f.b)
	combine(terms.hw, s.values, rowSums)
	combine(terms.whw, s.products, pairs)

	exponents, factors := (*room)[3*n:][:len(b.levels)*n], (*room)[(3+len(b.levels))*n:]
	top := math.Inf(-1)
	for i, l := range b.levels {
		top = max(top, l.integrate(terms, exponents[i*n:][:s.values.Points], factors[i*n:]))
	}
	kernel.Double.Exp(exponents, top, -700, make([]uint32, len(exponents)/kernel.Block))
	floats.Mul(exponents, factors)
	for i := 1; i < len(b.levels); i++ {
		floats.Add(exponents[:n], exponents[i*n:][:n])
	}
	return f.c + top, s.means(exponents, stranger)
}

// terms holds bᵀ1 and 1ᵀH1, and for each shape w also bᵀw, 1ᵀHw and wᵀHw.
type terms struct {
	b, h        float64
	bw, hw, whw []float64
}

// integrate sets each shape's integral over floor and rise as factor·exp(exponent),
// and returns the largest exponent. With the prior N(m, Λ⁻¹), the posterior has
// the precision P = Λ + [1 w]ᵀH[1 w] and the linear term g = Λm + [1 w]ᵀb, and
// the integral is √(|Λ|/|P|)·exp((gᵀP⁻¹g − mᵀΛm)/2).
func (l level) integrate(t terms, exponents, factors []float64) (top float64) {
	determinant := 1 / (l.floorVariance*l.riseVariance - l.covariance*l.covariance)
	l00, l01, l11 := l.riseVariance*determinant, -l.covariance*determinant, l.floorVariance*determinant
	m0, m1 := l00*l.floor+l01*l.rise, l01*l.floor+l11*l.rise
	p00, g0, atMean, scale := l00+t.h, m0+t.b, m0*l.floor+m1*l.rise, l.weight*math.Sqrt(determinant)
	top = math.Inf(-1)
	for i := range exponents {
		p01, p11, g1 := l01+t.hw[i], l11+t.whw[i], m1+t.bw[i]
		inverse := 1 / (p00*p11 - p01*p01)
		exponents[i], factors[i] = ((p11*g0*g0-2*p01*g0*g1+p00*g1*g1)*inverse-atMean)/2, scale*math.Sqrt(inverse)
		if exponents[i] > top {
			top = exponents[i]
		}
	}
	return top
}
