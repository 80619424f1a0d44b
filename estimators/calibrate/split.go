package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/rule"
)

// gain says how well some groups of takers, with so many right answers and so
// many answers in all, split the right from the wrong. It is on the scale of a log-likelihood.
type gain func(right, total []float64) float64

// bySplit is IGEOCM (Tan, Wang, Luo, Cai & Tu 2021) and the Gini method (Tan,
// Cai, Luo & Tu 2022). Each taker is put in the cell of their most probable
// profile, and the Q-vector whose cells are purest wins, as in a decision tree.
//
// A finer split is never less pure, so under G-DINA the largest Q-vector would
// always win. Each cell is therefore charged as a parameter of BIC. Under DINA
// every Q-vector has two cells, and the charge changes nothing.
func (c *calibration) bySplit(s *sample, space searchSpace, measure gain) []int {
	return c.search(space, exhaustive, func(m *marginals, q []int) float64 {
		cells := s.pool(s.patterns(m, q, true), rule.New(c.Model, len(q), false))
		right, total := s.count(cells)
		return measure(right, total) - s.penalty(cells.Len())
	})[0].Attributes
}

// purification returns n·I(p) − Σ n_c·I(p_c): by how much a split lowers the takers' impurity I.
func purification(right, total []float64, impurity func(p float64) float64) float64 {
	n := floats.Sum(total)
	fall := n * impurity(floats.Sum(right)/n)
	for cell, takers := range total {
		if takers > rule.Empty {
			fall -= takers * impurity(math.Max(0, math.Min(1, right[cell]/takers)))
		}
	}
	return fall
}

// informationGain is n times the fall in entropy, which is the log-likelihood ratio G²/2 of the split.
func informationGain(right, total []float64) float64 {
	return purification(right, total, func(p float64) float64 { return stat.Entropy([]float64{p, 1 - p}) })
}

// giniGain is n times the fall in the Gini index 2p(1 − p), over twice the index
// before the split. That is Pearson's χ²/2 (Light & Margolin 1971).
func giniGain(right, total []float64) float64 {
	gini := func(p float64) float64 { return 2 * p * (1 - p) }
	return purification(right, total, gini) / (2 * gini(floats.Sum(right)/floats.Sum(total)))
}
