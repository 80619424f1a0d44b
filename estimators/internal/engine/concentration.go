package engine

import (
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// ExpectWithConcentration is [Layout.Expect], and also returns Σh²/Σh at each point, over the posteriors h of the
// persons with an answer. That concentration is 1 where everyone is placed with certainty. It is the factor by which
// an expected count varies less than an observed one, and so the share of the information about the point's
// proportion that is not missing.
func (l *Layout) ExpectWithConcentration(job *work.Job, logP Table) (counts Table, concentration []float64, _ error) {
	if err := l.AffordCounts(job, logP.Points, 2, 8); err != nil {
		return counts, nil, err
	}
	counts = NewTable(l.Rows(), logP.Points)
	concentration = make([]float64, logP.Points)
	_, err := expecter[float64](job, l)(logP, counts, concentration)
	return counts, concentration, err
}

// addSquares adds weight·h² at each point.
func (one *posterior[T]) addSquares(squares []float64, weight float64) {
	// The square of a smaller weight would be subnormal, which is slow.
	const negligible = 1e-100
	factor := weight * float64(one.scale) * float64(one.scale)
	for _, first := range one.live {
		sums := (*[kernel.Block]float64)(squares[first:])
		for i, w := range (*[kernel.Block]T)(one.weights[first:]) {
			if h := float64(w); h > negligible {
				sums[i] += factor * h * h
			}
		}
	}
}

// divideByTotals divides each value by the sum of its column, unless that is 0.
func (t Table) divideByTotals(values []float64) {
	for q := range values {
		total := 0.0
		for r := range t.Len() {
			total += t.Row(r)[q]
		}
		if total > 0 {
			values[q] /= total
		}
	}
}
