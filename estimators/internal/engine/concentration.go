package engine

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/work"
)

// Concentration returns Σh²/Σh at each point, over the posteriors h of the
// persons with an answer. It is 1 where everyone is placed with certainty, and
// is the factor by which an expected count varies less than an observed one.
func (l *Layout) Concentration(job *work.Job, logP Table) ([]float64, error) {
	p := newPass[float64](job, l, logP.Width)
	if err := p.load(logP); err != nil {
		return nil, err
	}
	whole := NewTable(2, logP.Points)
	parts := work.NewPerWorker(job, func() *Table { return new(NewTable(2, logP.Points)) })
	err := job.Ordered(len(p.chunks), func(worker, i int) {
		sums := parts.Get(worker).Row(0)
		squares := parts.Get(worker).Row(1)
		p.visit(worker, &p.chunks[i], func(one *posterior[float64]) {
			if !p.answered(one) {
				return
			}
			w := l.Data.Weight(one.person)
			for q, weight := range one.weights[:len(sums)] {
				// The square of a smaller share would be subnormal, which is slow.
				const negligible = 1e-100
				if h := weight * one.scale; h > negligible {
					sums[q] += w * h
					squares[q] += w * h * h
				}
			}
		})
	}, func(worker, _ int) {
		floats.Add(whole.Values, parts.Get(worker).Values)
		clear(parts.Get(worker).Values)
	})
	concentration := whole.Row(1)
	for q, sum := range whole.Row(0) {
		if sum > 0 {
			concentration[q] /= sum
		}
	}
	return concentration, err
}
