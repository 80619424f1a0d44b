package classical

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// DIF is Mantel and Haenszel's test of one item.
type DIF struct {
	Finding
	// OddsRatio is above 1, and Delta below 0, where the item favours the reference group.
	OddsRatio, Delta, SEDelta float64
	// Class is A, B or C, or empty where there is no test.
	Class string
}

// MantelHaenszel tests every item for differential functioning, among persons with the same form and total.
// On one test with a few skipped answers, the totals are prorated to the whole test.
func MantelHaenszel(job *work.Job, data *response.Data, c Comparison) ([]*DIF, error) {
	s, err := newStratifier(job, data, c)
	if err != nil {
		return nil, err
	}
	if s.severalForms() && isOneTest(data) {
		s.skips = newProrater(data)
	}
	return purified(c, len(data.Items), func(excluded []bool) ([]*DIF, error) {
		sums := make([]mantel, len(data.Items))
		for item := range sums {
			sums[item].marks = marksOf(data, item)
		}
		err := s.each(excluded, func(item int, at standing, _ int, t *table) {
			if excluded[item] {
				sums[item].regroup(at, t)
			} else {
				sums[item].add(t)
			}
		})
		tests := make([]*DIF, len(sums))
		for item := range sums {
			tests[item] = sums[item].judge(data, item)
			unmatched := tests[item].Flags.Has(response.Unmatched)
			tests[item].Flags |= response.Incomplete.If(s.skips != nil || s.severalForms() && unmatched)
		}
		return tests, err
	})
}

func marksOf(data *response.Data, item int) []float64 {
	marks := make([]float64, len(data.Tallies[item].Scores))
	for score := range marks {
		marks[score] = data.Mark(item, score)
	}
	return marks
}

// mantel is the sums over strata of Mantel and Haenszel's (1959) test and odds
// ratio. With more than two scores they become Mantel's (1963) test and Liu and
// Agresti's (1996) cumulative odds ratio.
type mantel struct {
	marks          []float64
	heads, matched [2]float64 // each group's answers, and those in a stratum that has both groups

	excess        float64 // the focal group's points, less their expectation
	variance      float64
	plainVariance float64 // as if the weights were counts

	forReference, forFocal float64    // the odds ratio's numerator and denominator
	ratioVariance          [3]float64 // coefficients of 1, ψ and ψ²

	// The strata of an excluded item, whose own mark is added to the total.
	regrouped []table
	index     map[standing]int
}

// regroup moves each score of a table to the stratum of the total with that score.
func (m *mantel) regroup(at standing, t *table) {
	if m.index == nil {
		m.index = map[standing]int{}
	}
	for role, from := range t {
		weight := floats.Sum(from.scores)
		for score, n := range from.scores {
			if n == 0 {
				continue
			}
			own := standing{form: at.form, total: roundTotal(at.total + m.marks[score])}
			if _, known := m.index[own]; !known {
				m.index[own] = len(m.regrouped)
				m.regrouped = append(m.regrouped, newTable(len(m.marks)))
			}
			// This is exact for counts, and takes sampling weights to be alike across a stratum's scores.
			to := &m.regrouped[m.index[own]][role]
			to.scores[score] += n
			to.heads += from.heads * n / weight
			to.spread += from.spread * n / weight
		}
	}
}

func (m *mantel) add(t *table) {
	for role, s := range t {
		m.heads[role] += s.heads
	}
	if t[Reference].heads == 0 || t[Focal].heads == 0 || t[Reference].heads+t[Focal].heads <= 1 {
		return
	}
	for role, s := range t {
		m.matched[role] += s.heads
	}
	m.addTest(t[Reference], t[Focal])
	m.addRatio(t[Reference].scores, t[Focal].scores)
}

// addTest adds the mean and variance of the focal group's points, were the scores
// dealt out at random. For counts the variance is s²·n_focal·n_reference/n.
func (m *mantel) addTest(reference, focal side) {
	var sum, squares, focalSum float64
	for score, x := range m.marks {
		both := focal.scores[score] + reference.scores[score]
		sum += both * x
		squares += both * x * x
		focalSum += focal.scores[score] * x
	}
	focalWeight := floats.Sum(focal.scores)
	weight := focalWeight + floats.Sum(reference.scores)
	heads := focal.heads + reference.heads
	share := focalWeight / weight
	scoreVariance := centred(squares, sum, sum, weight) / weight * heads / (heads - 1)
	m.excess += focalSum - share*sum
	m.variance += scoreVariance * (focal.spread*(1-share)*(1-share) + reference.spread*share*share)
	m.plainVariance += scoreVariance * weight * share * (1 - share)
}

// fourfold is a table cut between two scores: a and b are the reference group
// above and below the cut, and c and d the focal group.
type fourfold struct{ a, b, c, d float64 }

// lower moves the cut below one more score.
func (f fourfold) lower(reference, focal float64) fourfold {
	return fourfold{a: f.a + reference, b: f.b - reference, c: f.c + focal, d: f.d - focal}
}

// addRatio adds a·d/n and b·c/n for each cut, and their covariances for each
// pair of cuts. Liu and Agresti's variance is averaged with its mirror image,
// which for one cut is the variance of Robins, Breslow and Greenland (1986).
func (m *mantel) addRatio(reference, focal []float64) {
	high := fourfold{b: floats.Sum(reference), d: floats.Sum(focal)}
	n := high.b + high.d
	for cut := len(focal) - 1; cut > 0; cut-- {
		high = high.lower(reference[cut], focal[cut])
		// Sums, unlike differences, are exactly 0 where nobody is below the cut.
		m.forReference += high.a * floats.Sum(focal[:cut]) / n
		m.forFocal += high.c * floats.Sum(reference[:cut]) / n
		low := high
		for other := cut; other > 0; other-- {
			// A pair of different cuts stands twice in the double sum.
			times := 1 / (n * n)
			if other == cut {
				times /= 2
			}
			ad := times * high.a * low.d
			bc := times * low.b * high.c
			m.ratioVariance[0] += ad * (low.a + high.d)
			m.ratioVariance[1] += ad*(low.b+high.c) + bc*(high.a+low.d)
			m.ratioVariance[2] += bc * (low.c + high.b)
			low = low.lower(reference[other-1], focal[other-1])
		}
	}
}

// test returns χ² and its p-value. Only an item with two scores gets the
// continuity correction of half a step, and only if the excess is that large.
func (m *mantel) test() (chi2, p float64) {
	if m.variance == 0 {
		return math.NaN(), math.NaN()
	}
	const rounding = 1e-9
	excess := math.Abs(m.excess)
	if half := (m.marks[1] - m.marks[0]) / 2; len(m.marks) == 2 && excess >= half-rounding {
		excess = max(0, excess-half)
	}
	chi2 = excess * excess / m.variance
	return chi2, distuv.ChiSquared{K: 1}.Survival(chi2)
}

// oddsRatio returns ψ and the standard error of log ψ.
func (m *mantel) oddsRatio() (psi, se float64) {
	psi = m.forReference / m.forFocal
	v := m.ratioVariance
	designEffect := m.variance / m.plainVariance
	return psi, math.Sqrt((v[0]+psi*v[1]+psi*psi*v[2])*designEffect) / m.forReference
}

// deltaUnit turns a log odds ratio into the ETS scale of difficulty.
const deltaUnit = 2.35

func (m *mantel) judge(data *response.Data, item int) *DIF {
	for i := range m.regrouped {
		m.add(&m.regrouped[i])
	}
	psi, se := m.oddsRatio()
	d := &DIF{OddsRatio: psi, Delta: -deltaUnit * math.Log(psi), SEDelta: deltaUnit * se}
	d.ID = data.Items[item]
	d.NReference = int(math.Round(m.heads[Reference]))
	d.NFocal = int(math.Round(m.heads[Focal]))
	d.Chi2, d.P = m.test()
	d.Class = d.class()
	smaller := Focal
	if m.heads[Reference] < m.heads[Focal] {
		smaller = Reference
	}
	tally := data.Tallies[item]
	n := m.heads[smaller]
	unmatched := m.matched[smaller] < n/2 || n > 0 && m.variance == 0 && !tally.Constant()
	d.Flags = d.countFlags(tally) | response.Unbounded.If(math.IsInf(d.Delta, 0)) | response.Unmatched.If(unmatched)
	return d
}

// The sizes of delta from which the ETS calls DIF moderate and large.
const moderateDelta, largeDelta = 1, 1.5

// class applies the ETS rules: A unless |delta| is at least 1 and differs from 0
// at the 5% level; C if it is also at least 1.5 and is above 1 at that level.
func (d *DIF) class() string {
	switch size := math.Abs(d.Delta); {
	case math.IsNaN(d.P):
		return ""
	case size < moderateDelta || d.P >= significance:
		return "A"
	case math.IsInf(size, 0) || size >= largeDelta && size-moderateDelta > oneSided*d.SEDelta:
		return "C"
	}
	return "B"
}
