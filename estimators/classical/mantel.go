package classical

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// side is one group's answers to an item, among persons who are matched.
type side struct {
	scores []float64 // the weighted number of each score
	// heads is the number of answers, and spread is Σw² for sampling weights and heads otherwise.
	heads, spread float64
}

// table is a stratum's answers to an item, by [Role].
type table [2]side

// mantel is the sums over strata of Mantel and Haenszel's (1959) test and odds
// ratio. With more than two scores they become Mantel's (1963) test and Liu and
// Agresti's (1996) cumulative odds ratio.
type mantel struct {
	heads, matched [2]float64 // each group's answers, and those in a stratum that has both groups

	excess        float64 // the focal group's points, less their expectation
	variance      float64
	plainVariance float64 // as if the weights were counts

	forReference, forFocal float64    // the odds ratio's numerator and denominator
	ratioVariance          [3]float64 // coefficients of 1, ψ and ψ²
}

func (m *mantel) add(t *table) {
	for role, s := range t {
		m.heads[role] += s.heads
	}
	if t[Reference].heads == 0 || t[Focal].heads == 0 {
		return
	}
	for role, s := range t {
		m.matched[role] += s.heads
	}
	m.addTest(t[Reference], t[Focal])
	m.addRatio(t[Reference].scores, t[Focal].scores)
}

// addTest adds the mean and variance of the focal group's points, were the scores dealt out at random.
func (m *mantel) addTest(reference, focal side) {
	var sum, squares, focalSum float64
	for score, n := range focal.scores {
		x, both := float64(score), n+reference.scores[score]
		sum, squares, focalSum = sum+both*x, squares+both*x*x, focalSum+n*x
	}
	focalWeight := floats.Sum(focal.scores)
	weight, heads := focalWeight+floats.Sum(reference.scores), focal.heads+reference.heads
	share, scoreVariance := focalWeight/weight, centred(squares, sum, sum, weight)/weight*heads/(heads-1)
	m.excess += focalSum - share*sum
	m.variance += scoreVariance * (focal.spread*(1-share)*(1-share) + reference.spread*share*share)
	m.plainVariance += scoreVariance * weight * share * (1 - share)
}

// fourfold is a table cut between two scores: a and b are the reference group above and below the cut, c and d the focal.
type fourfold struct{ a, b, c, d float64 }

// lower moves the cut below one more score.
func (f fourfold) lower(reference, focal float64) fourfold {
	return fourfold{f.a + reference, f.b - reference, f.c + focal, f.d - focal}
}

// addRatio adds a·d/n and b·c/n for each cut, and their covariances for each
// pair of cuts. Liu and Agresti's variance is averaged with its mirror image,
// which for one cut is the variance of Robins, Breslow and Greenland (1986).
func (m *mantel) addRatio(reference, focal []float64) {
	high := fourfold{b: floats.Sum(reference), d: floats.Sum(focal)}
	n := high.b + high.d
	for cut := len(focal) - 1; cut > 0; cut-- {
		high = high.lower(reference[cut], focal[cut])
		m.forReference += high.a * floats.Sum(focal[:cut]) / n
		m.forFocal += high.c * floats.Sum(reference[:cut]) / n
		low, times := high, 0.5/(n*n)
		for other := cut; other > 0; other-- {
			ad, bc := times*high.a*low.d, times*low.b*high.c
			m.ratioVariance[0] += ad * (low.a + high.d)
			m.ratioVariance[1] += ad*(low.b+high.c) + bc*(high.a+low.d)
			m.ratioVariance[2] += bc * (low.c + high.b)
			low, times = low.lower(reference[other-1], focal[other-1]), 1/(n*n)
		}
	}
}

// test returns χ² and its p-value. Only a 0/1 item gets the continuity correction.
func (m *mantel) test(binary bool) (chi2, p float64) {
	if m.variance == 0 {
		return math.NaN(), math.NaN()
	}
	excess := math.Abs(m.excess)
	if binary && excess >= 0.5-1e-9 {
		excess = max(0, excess-0.5)
	}
	chi2 = excess * excess / m.variance
	return chi2, distuv.ChiSquared{K: 1}.Survival(chi2)
}

// oddsRatio returns ψ and the standard error of log ψ.
func (m *mantel) oddsRatio() (psi, se float64) {
	psi, v := m.forReference/m.forFocal, m.ratioVariance
	return psi, math.Sqrt((v[0]+psi*v[1]+psi*psi*v[2])*m.variance/m.plainVariance) / m.forReference
}
