package engine

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

func sums[T kernel.Float](
	job *work.Job, l *Layout, t Table, see func(worker, chunk, person int, sums []T, top T),
) error {
	p := newPass[T](job, l, t.Width)
	if err := p.load(t); err != nil {
		return err
	}
	return job.Each(len(l.chunks), func(worker, i int) {
		b := &l.chunks[i]
		sums := p.row(p.scratch.Get(worker).posteriors, 0)
		for k := range b.ends {
			see(worker, i, b.from+k, sums, p.kernels.Sum(sums, p.table, b.person(k)))
		}
	})
}

// Sums shows the sum of each person's rows of any table to see, which workers
// call at the same time.
func (l *Layout) Sums(job *work.Job, t Table, see func(worker, person int, sums []float64)) error {
	return sums(job, l, t, func(worker, _, person int, sums []float64, _ float64) {
		see(worker, person, sums[:t.Points])
	})
}

// Peak returns, roughly, the largest sum of one person's rows at any point.
func (l *Layout) Peak(job *work.Job, t Table) (float64, error) {
	peaks := slices.Repeat([]float32{-math.MaxFloat32}, len(l.chunks)+1)
	err := sums(job, l, t, func(_, chunk, _ int, _ []float32, top float32) {
		if top > peaks[chunk] {
			peaks[chunk] = top
		}
	})
	return float64(slices.Max(peaks)), err
}
