package scoring

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// lattice is the severities at which items are tabulated. Any term of an answer is smooth in its rater's severity, so
// the polynomial through the nearest few gives it for each of thousands of raters. Few raters stand for themselves.
type lattice struct {
	size int
	// own holds the severities if they are not equally spaced from low.
	own          []float64
	low, spacing float64
	// Each rater has Lagrange's weights for a stencil of severities, from their first one on.
	first   []int
	weights []float64
}

const (
	stencil = 6
	// latticeStep is in logits of the sharpest item. The error is at most 0.005·step⁶ times the sixth derivative,
	// which for log σ is 1/4: under 1e-7.
	latticeStep = 0.2
)

// lattice returns the one for the responses' raters. Without raters it has the one severity 0.
func (r *Responses) lattice() *lattice {
	r.latticeOnce.Do(func() { r.madeLattice = newLattice(r.Severities, r.Items) })
	return r.madeLattice
}

func newLattice(severities []float64, items []Item) *lattice {
	if len(severities) == 0 {
		return &lattice{size: 1}
	}
	// The floor keeps the spacing finite where every item is flat.
	sharpest := 1e-30
	for _, b := range bendsOf(items, 0) {
		sharpest = max(sharpest, b.sharpness)
	}
	spacing := latticeStep / sharpest
	lowest := floats.Min(severities)
	steps := (floats.Max(severities) - lowest) / spacing
	if steps+stencil >= float64(len(severities)) {
		return &lattice{size: len(severities), own: severities}
	}
	// Each rater lies between the middle two of their stencil.
	const below = stencil/2 - 1
	l := &lattice{size: int(steps) + stencil, low: lowest - below*spacing, spacing: spacing}
	for _, severity := range severities {
		first, fraction := math.Modf((severity - lowest) / spacing)
		l.first = append(l.first, int(first))
		for k := range stencil {
			l.weights = append(l.weights, lagrange(k, below+fraction))
		}
	}
	return l
}

// lagrange returns, at x, the polynomial that is 1 at k and 0 at the other whole numbers below stencil.
func lagrange(k int, x float64) float64 {
	product := 1.0
	for j := range stencil {
		if j != k {
			product *= (x - float64(j)) / float64(k-j)
		}
	}
	return product
}

// at returns the i-th severity.
func (l *lattice) at(i int) float64 {
	if l.own != nil {
		return l.own[i]
	}
	return l.low + float64(i)*l.spacing
}

var whole = []float64{1}

// around returns the weights that stand for a rater, and the severity that has the first of them.
func (l *lattice) around(rater int) (first int, weights []float64) {
	if l.own != nil {
		return rater, whole
	}
	return l.first[rater], l.weights[rater*stencil:][:stencil]
}
