package regression

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// NewColumn returns zeros for each person, with the padding that [Design.Predict] and [Design.Project] need.
func (d *Design) NewColumn() []float64 { return make([]float64, d.values.Points, d.values.Width) }

// Predict sets a column to X·coefficients.
func (d *Design) Predict(column, coefficients []float64) {
	padded := column[:d.values.Width]
	clear(padded)
	kernel.Double.Combine(padded, d.values.Values, d.values.Width, d.rows, coefficients[:len(d.rows)])
}

// Project sets dst to Xᵀ·column.
func (d *Design) Project(dst, column []float64) {
	kernel.Double.Dots(dst[:len(d.rows)], d.values.Values, d.values.Width, d.rows, column[:d.values.Width])
}

// Row sets dst to a person's row of X.
func (d *Design) Row(dst []float64, person int) {
	for j := range d.rows {
		dst[j] = d.values.Values[j*d.values.Width+person]
	}
}

// Gram returns XᵀWX, where W has a weight of either sign for each person.
func (d *Design) Gram(job *work.Job, weights []float64) (engine.Symmetric, error) {
	// A few hundred terms of a stretch of persons stay in the processor's cache while they are multiplied.
	const stretch, personsPerTask = 256, 4096
	terms := len(d.rows)
	type scratch struct {
		sum                engine.Symmetric
		weighted, products []float64
	}
	scratches := work.NewPerWorker(job, func() *scratch {
		return &scratch{weighted: make([]float64, stretch), products: make([]float64, terms)}
	})
	gram := engine.NewSymmetric(terms)
	multiply := func(worker, task int) {
		s := scratches.Get(worker)
		s.sum.Reset(terms)
		for from := task * personsPerTask; from < min((task+1)*personsPerTask, len(weights)); from += stretch {
			to := min(from+stretch, len(weights))
			weighted := s.weighted[:kernel.Pad(to-from)]
			clear(weighted)
			for j := range terms {
				floats.MulTo(weighted[:to-from], d.values.Row(j)[from:to], weights[from:to])
				kernel.Double.Dots(s.products[:j+1], d.values.Values[from:], d.values.Width, d.rows[:j+1], weighted)
				floats.Add(s.sum.Values[j*terms:][:j+1], s.products[:j+1])
			}
		}
	}
	commit := func(worker, _ int) { floats.Add(gram.Values, scratches.Get(worker).sum.Values) }
	return gram, job.Ordered((len(weights)+personsPerTask-1)/personsPerTask, multiply, commit)
}

// Unscale rewrites coefficients of the centred and scaled terms as those of the covariates themselves.
func (d *Design) Unscale(coefficients []float64) {
	for j := 1; j < len(d.rows); j++ {
		coefficients[j] /= d.scales[j]
		coefficients[0] -= coefficients[j] * d.centres[j]
	}
}
