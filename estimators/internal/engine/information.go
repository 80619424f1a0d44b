package engine

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

type outerScratch struct {
	sparse
	sum              outerPart
	current, earlier []float32
	weights          []float32
}

// each shows every person's posterior, cut down to its live range, to see.
func (s *Scores) each(
	job *work.Job, logP Table, sum Outer, see func(o *outerScratch, from int, posterior []float32, weight float32),
) error {
	p := newPass[float32](job, s.layout, s.width)
	if err := p.load(logP); err != nil {
		return err
	}
	scratch := work.NewPerWorker(job, func() *outerScratch {
		return &outerScratch{
			sum:     sum.part(),
			current: make([]float32, s.width),
			earlier: make([]float32, s.width),
			weights: make([]float32, s.width),
		}
	})
	return job.Ordered(len(p.chunks), func(worker, i int) {
		job.Report("standard errors", i, len(p.chunks))
		o := scratch.Get(worker)
		p.visit(worker, &p.chunks[i], func(one *posterior[float32]) {
			if !p.answered(one) || job.Err() != nil {
				return
			}
			from := int(one.live[0])
			live := one.weights[from : one.live[len(one.live)-1]+kernel.Block]
			for q := range live {
				live[q] *= one.scale
			}
			s.list(one.person, &o.sparse)
			see(o, from, live, float32(math.Sqrt(p.Data.Weight(one.person))))
		})
	}, func(worker, _ int) { scratch.Get(worker).sum.commit() })
}

// CrossProduct adds Σ s·sᵀ over persons to sum, where s is the posterior mean of the scores.
//
// Class[q], unless it is nil, names a further parameter for each point: the
// logarithm of its class's proportion, whose score is the class's posterior
// probability. Leaving these uncentred stands in for their sum being fixed.
func (s *Scores) CrossProduct(job *work.Job, logP Table, class []uint32, sum Outer) error {
	// A class with a smaller posterior probability adds less than float32 can hold to a sum of squares.
	const negligible = 1e-4
	return s.each(job, logP, sum, func(o *outerScratch, from int, posterior []float32, weight float32) {
		for q := range posterior {
			posterior[q] *= weight
		}
		kernel.Single.Dots(o.values, s.table[from:], s.width, o.rows, posterior)
		for q := from; q < min(len(class), from+len(posterior)); q++ {
			if p := posterior[q-from]; p > negligible*weight {
				o.parameters = append(o.parameters, class[q])
				o.values = append(o.values, p)
			}
		}
		o.sum.add(o.parameters, o.values)
	})
}

// Missing adds the missing information of Louis (1982) to sum: over persons,
// the posterior covariance of the scores, which are smooth functions of nodes.
//
// By Parseval's identity, Cov(f, g) = Σₘ E[f·pₘ]·E[g·pₘ] over the polynomials
// p₁, p₂, … that are orthonormal under the posterior. The terms fall off
// quickly, the more so the narrower the posterior, so a few outer products do
// the work of one for every node. The series ends with a term whose squared
// length is a negligible share of the first.
func (s *Scores) Missing(job *work.Job, logP Table, nodes []float64, negligible float32, sum Outer) error {
	const (
		// In float32 the recurrence loses its orthogonality beyond this degree.
		mostTerms = 16
		// A smaller squared norm says that the posterior has no more points than there are polynomials already.
		leastNorm = 1e-10
	)
	theta := make([]float32, s.width)
	kernel.Single.Round(theta, nodes)
	return s.each(job, logP, sum, func(o *outerScratch, from int, posterior []float32, weight float32) {
		n := len(posterior)
		theta := theta[from:][:n]
		current := o.current[:n]
		earlier := o.earlier[:n]
		weights := o.weights[:n]
		var alpha, beta, first float32
		for q, p := range posterior {
			current[q] = 1
			earlier[q] = 0
			alpha += p * theta[q]
		}
		for term := range mostTerms {
			// Stieltjes' recurrence: β'·pₘ₊₁ = (θ − α)·pₘ − β·pₘ₋₁.
			var norm, moment float32
			for q, p := range posterior {
				next := (theta[q]-alpha)*current[q] - beta*earlier[q]
				earlier[q] = next
				norm = norm + p*next*next
				moment = moment + p*next*next*theta[q]
			}
			if norm < leastNorm {
				return
			}
			alpha = moment / norm
			beta = float32(math.Sqrt(float64(norm)))
			current, earlier = earlier, current
			inverse := 1 / beta
			for q, p := range posterior {
				current[q] *= inverse
				weights[q] = weight * p * current[q]
			}
			kernel.Single.Dots(o.values, s.table[from:], s.width, o.rows, weights)
			o.sum.add(o.parameters, o.values)
			size := blas32.Dot(vector(o.values), vector(o.values))
			if term == 0 {
				first = size
			} else if size < negligible*first {
				return
			}
		}
	})
}

func vector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}
