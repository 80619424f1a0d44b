package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/psyql/psyql/estimators/cdm"
)

// vectorPrior is the prior on Q-vectors. A base distribution gives each size its
// share of the bank, spread evenly over the Q-vectors of that size. Item writers
// also come back to the same Q-vectors, so the bank is taken for a Pólya urn:
//
//	P(q) = (bank items with q + novelty·base(q)) / (bank items + novelty).
type vectorPrior struct {
	// The probability of one Q-vector by its size, by default and in the base.
	general, base [mostAttributes + 1]float64
	counts        map[vector]float64
	items         float64
	novelty       float64
}

func newVectorPrior(blocks []*block, named vectors, examples []*cdm.Item) vectorPrior {
	p := vectorPrior{counts: map[vector]float64{}}
	var possible [mostAttributes + 1]float64
	for _, b := range blocks {
		for size := 1; size <= b.largest; size++ {
			possible[size] += float64(combin.Binomial(len(b.Attributes), size))
			// By default sizes 1 to 3 are equally common, and each further one e times rarer.
			p.general[size] = math.Exp(-float64(max(0, size-3)))
		}
	}
	floats.Scale(1/floats.Sum(p.general[:]), p.general[:])
	floats.ScaleTo(p.base[:], defaultWorth, p.general[:])
	for _, it := range examples {
		if q, err := named.of(it.Attributes); err == nil && q.size() <= blocks[q.block].largest {
			p.counts[q]++
			p.base[q.size()]++
			p.items++
		}
	}
	for size, n := range possible {
		p.general[size] /= max(n, 1)
		p.base[size] /= max(n, 1) * (p.items + defaultWorth)
	}
	p.fitNovelty()
	return p
}

// fitNovelty maximises the urn's likelihood of the bank over powers of two.
func (p *vectorPrior) fitNovelty() {
	const least, most = 8, 1 << 20
	best := math.Inf(-1)
	for novelty := float64(most); novelty >= least; novelty /= 2 {
		loglik := -logRising(novelty, p.items)
		for q, n := range p.counts {
			loglik += logRising(novelty*p.base[q.size()], n)
		}
		if loglik > best+1e-6 {
			best, p.novelty = loglik, novelty
		}
	}
}

// logRising is the logarithm of x(x + 1)…(x + n − 1).
func logRising(x, n float64) float64 {
	to, _ := math.Lgamma(x + n)
	from, _ := math.Lgamma(x)
	return to - from
}

func (p *vectorPrior) logPrior(q vector) float64 {
	urn := (p.counts[q] + p.novelty*p.base[q.size()]) / (p.items + p.novelty)
	return math.Log((1-unlikeTheBank)*urn + unlikeTheBank*p.general[q.size()])
}
