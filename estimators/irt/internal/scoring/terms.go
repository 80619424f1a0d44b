package scoring

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// evaluator works out one answer's terms at some nodes, for one goroutine. Nodes rise, and are a multiple of
// [kernel.Block] in number.
type evaluator struct {
	signs       [2][]float64 // rows of −1 and of +1
	p, u, spare []float64
	live        []uint32
}

// resize returns n elements of a slice's memory, which it grows as needed. Their values are arbitrary.
func resize[T any](room *[]T, n int) []T {
	*room = slices.Grow((*room)[:0], n)[:n]
	return *room
}

func zeros(room *[]float64, n int) []float64 {
	clear(resize(room, n))
	return *room
}

// netOf returns one of the item's logits, net of the rater.
func (a *Answer) netOf(l line) line { return line{l.slope, l.intercept - l.slope*a.Severity} }

// addLogProbability adds log P(answer) at each node to sums.
func (e *evaluator) addLogProbability(sums, nodes []float64, a *Answer) {
	switch p := a.polytomous; {
	case p == nil:
		e.addLogChance(sums, nodes, a.netOf(a.logit), a.guessing, a.Score)
	case p.difference:
		// Fₖ − Fₖ₊₁ = Fₖ·(1 − Fₖ₊₁)·(1 − exp(dₖ₊₁ − dₖ)).
		if a.Score > 0 {
			e.addLogChance(sums, nodes, a.netOf(p.logits[a.Score-1]), 0, 1)
		}
		if a.Score < len(p.logits) {
			e.addLogChance(sums, nodes, a.netOf(p.logits[a.Score]), 0, 0)
		}
		if 0 < a.Score && a.Score < len(p.logits) {
			gap := p.logits[a.Score].intercept - p.logits[a.Score-1].intercept
			floats.AddConst(math.Log(max(-math.Expm1(gap), math.SmallestNonzeroFloat64)), sums[:len(nodes)])
		}
	default:
		weights, total := e.logWeights(nodes, a)
		floats.Add(sums[:len(nodes)], weights[a.Score*len(nodes):][:len(nodes)])
		e.exponentiate(weights, total)
		kernel.Double.Log(total)
		floats.Sub(sums[:len(nodes)], total)
	}
}

// addLogChance adds the log-probability of a wrong (0) or right (1) answer.
func (e *evaluator) addLogChance(sums, nodes []float64, logit line, guessing float64, score int) {
	// The kernel clamps a logit that is larger than this.
	const exactLogit = 600
	n := len(nodes)
	sign := float64(2*score - 1)
	if min(sign*logit.at(nodes[0]), sign*logit.at(nodes[n-1])) > -exactLogit || score == 1 && guessing > 1e-200 {
		if len(e.signs[score]) < n {
			e.signs[score] = slices.Repeat([]float64{sign}, n)
		}
		kernel.Double.LogChance(sums[:n], nodes, e.signs[score][:n], logit.slope, logit.intercept, guessing, 1)
		return
	}
	// log σ(z) = min(z, 0) − log(1 + exp(−|z|)).
	for q, theta := range nodes {
		z := sign * logit.at(theta)
		sums[q] += math.Log1p(-guessing) + min(z, 0) - math.Log1p(math.Exp(-math.Abs(z)))
	}
}

// logWeights returns a row for each category of a divide-by-total item: its logit less the highest at that node.
// The second result is a row of scratch space.
func (e *evaluator) logWeights(nodes []float64, a *Answer) (weights, spare []float64) {
	n := len(nodes)
	weights = resize(&e.p, a.categories*n)
	highest := resize(&e.spare, n)
	for k, l := range a.polytomous.logits {
		logit, row := a.netOf(l), weights[k*n:][:n]
		for q, theta := range nodes {
			row[q] = logit.at(theta)
			if k == 0 || row[q] > highest[q] {
				highest[q] = row[q]
			}
		}
	}
	for row := range slices.Chunk(weights, n) {
		floats.Sub(row, highest)
	}
	return weights, highest
}

var categoryRows = kernel.Sequence(64)

// exponentiate replaces log-weights by weights, and sets total to their sum at each node.
func (e *evaluator) exponentiate(weights, total []float64) {
	kernel.Double.Exp(weights, 0, -math.MaxFloat64, resize(&e.live, len(weights)/kernel.Block))
	kernel.Double.Sum(total, weights, categoryRows[:len(weights)/len(total)])
}

// The sections of a row of sums, each with an element for every node. Maximum likelihood needs only the first.
const (
	gradientSection    = iota // ∂ log L/∂θ
	informationSection        // I = Σ P′²/P
	biasSection               // J = Σ P′·P″/P
	warmSections
)

// addDerivatives adds an answer's terms to as many sections as sums has.
func (e *evaluator) addDerivatives(sums, nodes []float64, a *Answer) {
	if a.polytomous == nil {
		e.addBinaryDerivatives(sums, nodes, a)
		return
	}
	n := len(nodes)
	p, u, bending := e.categoryTerms(nodes, a)
	floats.Add(sums[:n], u[a.Score*n:][:n])
	if len(sums) == n {
		return
	}
	// With U = P′/P, P″/P = U² + U′.
	information, bias := sums[informationSection*n:][:n], sums[biasSection*n:][:n]
	for from := 0; from < len(p); from += n {
		for q := range n {
			at := from + q
			information[q] += p[at] * u[at] * u[at]
			bias[q] += p[at] * u[at] * u[at] * u[at]
			if bending != nil {
				bias[q] += p[at] * u[at] * bending[at]
			}
		}
	}
}

// sigmoid returns σ(logit) and its complement at each node, in the memory of room.
func sigmoid(room, nodes []float64, logit line) (above, below []float64) {
	above, below = room[:len(nodes)], room[len(nodes):][:len(nodes)]
	for q, theta := range nodes {
		above[q] = logit.at(theta)
	}
	kernel.Double.Logistic(above, below, above)
	return above, below
}

// addBinaryDerivatives uses the share of right answers that are known, k = σ/P: the gradient is a·(1 − c)·k·(1 − σ)
// for a right answer and −a·σ for a wrong one, I = a²·(1 − c)·k·σ·(1 − σ), and J = I·a·(1 − 2σ).
func (e *evaluator) addBinaryDerivatives(sums, nodes []float64, a *Answer) {
	n := len(nodes)
	slope := a.logit.slope
	above, below := sigmoid(resize(&e.p, 2*n), nodes, a.netOf(a.logit))
	gradientIfRight := below // in units of the slope
	if a.guessing > 0 {
		gradientIfRight = resize(&e.u, n)
		for q, sigma := range above {
			known := (1 - a.guessing) * sigma
			gradientIfRight[q] = below[q] * known / (a.guessing + known)
		}
	}
	if a.Score == 1 {
		floats.AddScaled(sums[:n], slope, gradientIfRight)
	} else {
		floats.AddScaled(sums[:n], -slope, above)
	}
	if len(sums) == n {
		return
	}
	information, bias := sums[informationSection*n:][:n], sums[biasSection*n:][:n]
	for q, sigma := range above {
		own := slope * slope * sigma * gradientIfRight[q]
		information[q] += own
		bias[q] += own * slope * (below[q] - sigma)
	}
}

// categoryTerms returns P, U = ∂ log P/∂θ and U′ of a polytomous item, each with a row for every category. U′ is nil
// where it is the same for all categories, and so drops out of Σ P·U·U′.
func (e *evaluator) categoryTerms(nodes []float64, a *Answer) (p, u, bending []float64) {
	if a.polytomous.difference {
		return e.differenceTerms(nodes, a)
	}
	n := len(nodes)
	p, total := e.logWeights(nodes, a)
	e.exponentiate(p, total)
	for row := range slices.Chunk(p, n) {
		floats.Div(row, total)
	}
	// Uₖ = Σⱼ Pⱼ·(aₖ − aⱼ), which unlike aₖ − Σ Pⱼ·aⱼ cancels no digits where Pₖ is nearly 1.
	u = zeros(&e.u, len(p))
	logits := a.polytomous.logits
	for k := range logits {
		gaps := resize(&e.spare, len(logits))
		for j := range logits {
			gaps[j] = logits[k].slope - logits[j].slope
		}
		kernel.Double.Combine(u[k*n:][:n], p, n, categoryRows[:len(logits)], gaps)
	}
	return p, u, nil
}

// differenceTerms uses Pₖ ∝ Fₖ·(1 − Fₖ₊₁), so that each step is a right answer for the category above it and a wrong
// one for the category below.
func (e *evaluator) differenceTerms(nodes []float64, a *Answer) (p, u, bending []float64) {
	n := len(nodes)
	size := a.categories * n
	p = resize(&e.p, size)
	u = zeros(&e.u, 2*size)
	u, bending = u[:size], u[size:]
	logits := a.polytomous.logits
	for k, logit := range logits {
		above, below := sigmoid(resize(&e.spare, 2*n), nodes, a.netOf(logit))
		lower, upper := k*n, (k+1)*n
		if k == 0 {
			copy(p, below)
		} else {
			floats.Mul(p[lower:upper], below)
			floats.Scale(-math.Expm1(logit.intercept-logits[k-1].intercept), p[lower:upper])
		}
		copy(p[upper:], above)
		for q := range nodes {
			u[lower+q] -= logit.slope * above[q]
			u[upper+q] += logit.slope * below[q]
			curvature := logit.slope * logit.slope * above[q] * below[q]
			bending[lower+q] -= curvature
			bending[upper+q] -= curvature
		}
	}
	return p, u, bending
}

// probabilities returns a row for each category of an item.
func (e *evaluator) probabilities(nodes []float64, a *Answer) []float64 {
	if a.polytomous != nil {
		p, _, _ := e.categoryTerms(nodes, a)
		return p
	}
	n := len(nodes)
	// σ(−logit) comes first, as the wrong answer does.
	wrong, right := sigmoid(resize(&e.p, 2*n), nodes, difference(line{}, a.netOf(a.logit)))
	for q := 0; a.guessing > 0 && q < n; q++ {
		wrong[q] *= 1 - a.guessing
		right[q] = a.guessing + (1-a.guessing)*right[q]
	}
	return e.p
}
