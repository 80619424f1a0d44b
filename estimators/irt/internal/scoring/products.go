package scoring

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// On equally spaced nodes the odds against an answer, exp(−logit), form a geometric series. Its chance is
// 1/(1 + odds), or with guessing (1 + c·odds)/(1 + odds). So a likelihood takes two exponentials for each answer and a
// few logarithms for each node, in place of one of each for every answer and node.

// factors lists terms 1 + exp(first + q·step), where q numbers the nodes.
type factors struct {
	// exponents holds first and step of each in turn, and sizes bounds the logarithm of each.
	exponents, sizes []float64
}

// mostLogit keeps the product of two factors finite.
const mostLogit = 300

func (f *factors) reset() {
	f.exponents = f.exponents[:0]
	f.sizes = f.sizes[:0]
}

func (f *factors) add(first, step, highest float64) {
	f.exponents = append(f.exponents, first, step)
	if highest < 0 {
		highest = 0
	}
	f.sizes = append(f.sizes, highest+math.Ln2)
}

// addEvenLikelihood adds the log-likelihood of the scorer's answers at equally spaced nodes to sums.
func (s *scorer) addEvenLikelihood(sums, nodes []float64) {
	low, high := nodes[0], nodes[len(nodes)-1]
	spacing := (high - low) / float64(len(nodes)-1)
	s.denominators.reset()
	s.numerators.reset()
	notGuessing := 0.0 // Σ ln(1 − c) over the wrong answers
	for i := 0; i < len(s.answers) && s.goesOn(len(nodes)); i++ {
		a := &s.answers[i]
		against := a.netOf(a.logit)
		if a.Score == 1 {
			against = difference(line{}, against)
		}
		first, last := against.at(low), against.at(high)
		if a.polytomous != nil || math.Abs(first) > mostLogit || math.Abs(last) > mostLogit {
			s.addLogProbability(sums, nodes, a)
			continue
		}
		s.denominators.add(first, against.slope*spacing, max(first, last))
		if a.mayBeGuess() {
			s.numerators.add(first+math.Log(a.guessing), against.slope*spacing, max(first, last))
		} else if a.guessing > 0 {
			notGuessing += math.Log(1 - a.guessing)
		}
	}
	floats.AddConst(notGuessing, sums)
	s.addLogProduct(sums, &s.denominators, -1)
	s.addLogProduct(sums, &s.numerators, 1)
}

// addLogProduct adds sign times the logarithm of the product of the factors at each node.
func (s *scorer) addLogProduct(sums []float64, f *factors, sign float64) {
	// A product is turned into a logarithm before it could pass e to this power.
	const mostSize = 700
	if len(f.sizes) == 0 {
		return
	}
	// Factors are taken in pairs, and the kernel takes whole blocks; the padding is factors of 1.
	for len(f.exponents)%kernel.Block != 0 {
		f.add(-mostLogit, 0, 0)
	}
	odds := f.exponents
	kernel.Double.Exp(odds, 0, -math.MaxFloat64, resize(&s.live, len(odds)/kernel.Block))
	product := resize(&s.spare, len(sums))
	for k := 0; k < len(f.sizes) && s.goesOn(len(sums)); {
		for q := range product {
			product[q] = 1
		}
		for size := 0.0; k < len(f.sizes) && size+f.sizes[k]+f.sizes[k+1] < mostSize; k += 2 {
			size += f.sizes[k] + f.sizes[k+1]
			multiplyPair(product, [4]float64(odds[2*k:]))
			s.work += len(sums)
		}
		kernel.Double.Log(product)
		floats.AddScaled(sums, sign, product)
	}
}

// multiplyPair multiplies a product by two factors, each given by its first odds and their ratio. It takes two nodes at
// a time, so that the multiplications do not wait for each other.
func multiplyPair(product []float64, pair [4]float64) {
	x, xRatio, y, yRatio := pair[0], pair[1], pair[2], pair[3]
	xSquared, ySquared := xRatio*xRatio, yRatio*yRatio
	for q := 0; q+1 < len(product); q += 2 {
		product[q] *= (1 + x) * (1 + y)
		product[q+1] *= (1 + x*xRatio) * (1 + y*yRatio)
		x *= xSquared
		y *= ySquared
	}
}
