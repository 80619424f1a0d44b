package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// qPrior is the prior on Q-vectors. A base distribution gives each size its
// share of the bank, spread evenly over the Q-vectors of that size. Item writers
// also come back to the same Q-vectors, so the bank is taken for a Pólya urn:
//
//	P(q) = (bank items with q + concentration·base(q)) / (bank items + concentration).
type qPrior struct {
	// general and base are the probability of one Q-vector by its size, by default and in the base.
	general, base [mostAttributes + 1]float64
	counts        map[qKey]float64
	items         float64
	concentration float64
}

// qKey is a Q-vector of a size that is searched for, as the key of a map.
type qKey struct {
	size       int
	attributes [mostAttributes]int
}

func keyOf(q []int) qKey {
	key := qKey{size: len(q)}
	copy(key.attributes[:], q)
	return key
}

// possibleVectors counts the Q-vectors of each size that a search can come to.
func (c *calibration) possibleVectors() (possible [mostAttributes + 1]float64) {
	count := func(attributes, largest int) {
		for size := 1; size <= largest; size++ {
			possible[size] += combin.GeneralizedBinomial(float64(attributes), float64(size))
		}
	}
	for _, m := range c.blocks {
		count(len(m.attributes), m.largest)
	}
	if c.blocks == nil {
		count(c.moments.Dimensions, min(c.moments.Dimensions, mostAttributes))
	}
	return possible
}

func (c *calibration) newQPrior(examples []int) *qPrior {
	p := &qPrior{counts: map[qKey]float64{}}
	possible := c.possibleVectors()
	for size, n := range possible {
		if n > 0 {
			// By default sizes 1 to 3 are equally common, and each further one e times rarer.
			p.general[size] = math.Exp(-float64(max(0, size-3)))
		}
	}
	floats.Scale(1/floats.Sum(p.general[:]), p.general[:])
	floats.ScaleTo(p.base[:], defaultWeight, p.general[:])
	for _, item := range examples {
		if q := c.qOf(item); len(q) <= mostAttributes && possible[len(q)] > 0 {
			p.counts[keyOf(q)]++
			p.base[len(q)]++
			p.items++
		}
	}
	for size, n := range possible {
		p.general[size] /= max(n, 1)
		p.base[size] /= max(n, 1) * (p.items + defaultWeight)
	}
	p.fitConcentration()
	return p
}

// fitConcentration maximises the urn's likelihood of the bank over powers of two.
// At the most the urn is the base, and at the least a new Q-vector still has a chance.
func (p *qPrior) fitConcentration() {
	const (
		least = 8
		most  = 1 << 20
		// A smaller gain is the rounding of a sum whose order is that of a map.
		leastGain = 1e-6
	)
	best := math.Inf(-1)
	for concentration := float64(most); concentration >= least; concentration /= 2 {
		loglik := -logRising(concentration, p.items)
		for q, n := range p.counts {
			loglik += logRising(concentration*p.base[q.size], n)
		}
		if loglik > best+leastGain {
			best = loglik
			p.concentration = concentration
		}
	}
}

// logRising is the logarithm of x(x + 1)…(x + n − 1).
func logRising(x, n float64) float64 {
	to, _ := math.Lgamma(x + n)
	from, _ := math.Lgamma(x)
	return to - from
}

// logProbability returns the prior of a Q-vector, with so many of the bank's items that have it taken out of the urn.
func (p *qPrior) logProbability(q []int, takenOut float64) float64 {
	urn := (p.counts[keyOf(q)] - takenOut + p.concentration*p.base[len(q)]) / (p.items + p.concentration)
	return math.Log((1-unlikeTheBank)*urn + unlikeTheBank*p.general[len(q)])
}
