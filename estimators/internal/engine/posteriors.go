package engine

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Expect runs one E step in float64. It returns the expected number of persons
// at each row and point, and the marginal log-likelihood.
func (l *Layout) Expect(job *work.Job, logP Table) (counts Table, loglik float64, err error) {
	if err := l.AffordCounts(job, logP.Points, 2, 8); err != nil {
		return counts, 0, err
	}
	counts = NewTable(l.Rows(), logP.Points)
	loglik, err = l.Expecter(job)(logP, counts)
	return counts, loglik, err
}

// Expecter returns [Layout.Expect] for repeated use, which keeps its memory.
func (l *Layout) Expecter(job *work.Job) func(logP, counts Table) (loglik float64, err error) {
	return expecter[float64](job, l).countsOnly
}

// Posterior sets dst, which is Width long, to one person's posterior. A person
// below zero stands for a member of the group who has answered nothing.
func (l *Layout) Posterior(logP Table, group, person int, dst []float64) {
	rows := []uint32{uint32(group)}
	if person >= 0 {
		rows = l.appendRows(make([]uint32, 0, 1+len(l.Data.Answers[person])), person)
	}
	kernel.Double.Sum(dst, logP.Values, rows)
	top := floats.Max(dst[:logP.Points])
	for q := logP.Points; q < len(dst); q++ {
		dst[q] = impossible
	}
	total, _ := kernel.Double.Exp(dst, top, doubleCutoff, make([]uint32, len(dst)/kernel.Block))
	floats.Scale(1/total, dst)
}

// Posteriors returns the marginal log-likelihood in float64, and shows each
// person's posterior to see, unless that is nil. A posterior is scale times the
// weights, which are padded with zeros to the table's Width and are valid
// during the call. Workers call see at the same time.
func (l *Layout) Posteriors(
	job *work.Job, logP Table, see func(worker, person int, weights []float64, scale float64),
) (loglik float64, err error) {
	p := newPass[float64](job, l, logP.Width)
	if err := p.load(logP); err != nil {
		return 0, err
	}
	parts := make([]float64, len(l.chunks))
	err = job.Each(len(l.chunks), func(worker, i int) {
		parts[i] = p.visit(worker, &l.chunks[i], func(one *posterior[float64]) {
			if see != nil {
				see(worker, one.person, one.weights[:logP.Width], one.scale)
			}
		})
	})
	for _, part := range parts {
		loglik += part
	}
	return loglik, err
}
