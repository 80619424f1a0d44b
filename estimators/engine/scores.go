package engine

import (
	"math"

	"github.com/psyql/psyql/estimators/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Scores holds the complete-data score functions of a model: for each row of
// its table, the derivatives of that row with respect to a run of parameters.
// Standard errors come from sums of outer products of their posterior means.
type Scores struct {
	layout *Layout
	width  int
	rows   []scoreRows
	table  []float32
}

type scoreRows struct{ first, count, parameter uint32 }

// Span is a run of parameters.
type Span struct{ From, To int }

// Len returns the number of parameters.
func (s Span) Len() int { return s.To - s.From }

// Of returns the span's part of a vector of parameters.
func (s Span) Of(x []float64) []float64 { return x[s.From:s.To] }

// NewScores makes room for the scores of a model in which each group's row and
// each item's rows depend on the given parameters.
func (l *Layout) NewScores(job *work.Job, points int, groups, items []Span) (*Scores, error) {
	s, total := &Scores{layout: l, width: kernel.Pad(points)}, 0
	add := func(span Span) {
		s.rows = append(s.rows, scoreRows{uint32(total), uint32(span.Len()), uint32(span.From)})
		total += span.Len()
	}
	for _, span := range groups {
		add(span)
	}
	for item, span := range items {
		for range l.first[item+1] - l.first[item] {
			add(span)
		}
	}
	if err := job.Afford(4*float64(total)*float64(s.width), "standard errors (see se=off)"); err != nil {
		return nil, err
	}
	s.table = make([]float32, total*s.width)
	return s, nil
}

// OfGroup returns the room for a group's score on its k-th parameter.
func (s *Scores) OfGroup(group, k int) []float32 { return s.room(uint32(group), k) }

// OfItem returns the room for the score of one category on the item's k-th parameter.
func (s *Scores) OfItem(item, category, k int) []float32 {
	return s.room(s.layout.first[item]+uint32(category), k)
}

func (s *Scores) room(row uint32, k int) []float32 {
	return s.table[(int(s.rows[row].first)+k)*s.width:][:s.width]
}

// sparse is a vector of parameters, with a value for each of several weightings.
type sparse struct {
	rows, parameters []uint32
	values           []float32
}

// list finds the score rows and the parameters that a person's likelihood involves.
func (s *Scores) list(person int, v *sparse) {
	rows, parameters := v.rows[:0], v.parameters[:0]
	add := func(row uint32) {
		r := s.rows[row]
		for k := range r.count {
			rows, parameters = append(rows, r.first+k), append(parameters, r.parameter+k)
		}
	}
	add(uint32(s.layout.Data.GroupOf(person)))
	for _, cell := range s.layout.Data.Answers[person] {
		add(s.layout.first[cell.Item()] + uint32(cell.Score()))
	}
	v.rows, v.parameters = rows, parameters
	v.values = append(v.values[:0], make([]float32, len(rows))...)
}

// Outer adds up outer products of vectors of parameters: [Dense] or [Blocks].
type Outer interface {
	// part returns a private accumulator for one worker.
	part() outerPart
}

type outerPart interface {
	// add takes a vector, in which a parameter may occur more than once.
	add(parameters []uint32, values []float32)
	// commit moves what has been added into the whole.
	commit()
}

type outerScratch struct {
	sparse
	sum              outerPart
	current, earlier []float32
	weights          []float32
}

// each shows every person's posterior, cut down to its live range, to see.
func (s *Scores) each(job *work.Job, logP Table, sum Outer, see func(o *outerScratch, from int, posterior []float32, weight float32)) error {
	p := newPass[float32](job, s.layout, s.width)
	if err := p.load(logP); err != nil {
		return err
	}
	scratch := work.NewPerWorker(job, func() *outerScratch {
		return &outerScratch{sum: sum.part(), current: make([]float32, s.width), earlier: make([]float32, s.width), weights: make([]float32, s.width)}
	})
	return job.Ordered(len(p.blocks), func(worker, i int) {
		job.Report("standard errors", i, len(p.blocks))
		o := scratch.Get(worker)
		p.visit(worker, &p.blocks[i], func(one *posterior[float32]) {
			if len(one.rows) == 1 || job.Err() != nil {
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
	const negligible = 1e-4
	return s.each(job, logP, sum, func(o *outerScratch, from int, posterior []float32, weight float32) {
		for q := range posterior {
			posterior[q] *= weight
		}
		kernel.Single.Dots(o.values, s.table[from:], s.width, o.rows, posterior)
		for q := from; q < min(len(class), from+len(posterior)); q++ {
			if p := posterior[q-from]; p > negligible*weight {
				o.parameters, o.values = append(o.parameters, class[q]), append(o.values, p)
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
// quickly, so a few outer products do the work of one for every node.
func (s *Scores) Missing(job *work.Job, logP Table, nodes []float64, terms int, sum Outer) error {
	theta := make([]float32, s.width)
	kernel.Single.Round(theta, nodes)
	return s.each(job, logP, sum, func(o *outerScratch, from int, posterior []float32, weight float32) {
		n := len(posterior)
		theta, current, earlier, weights := theta[from:][:n], o.current[:n], o.earlier[:n], o.weights[:n]
		var alpha, beta float32
		for q, p := range posterior {
			current[q], earlier[q] = 1, 0
			alpha += p * theta[q]
		}
		for range terms {
			// Stieltjes' recurrence: β'·pₘ₊₁ = (θ − α)·pₘ − β·pₘ₋₁.
			var norm, moment float32
			for q, p := range posterior {
				next := (theta[q]-alpha)*current[q] - beta*earlier[q]
				earlier[q] = next
				norm, moment = norm+p*next*next, moment+p*next*next*theta[q]
			}
			if norm < 1e-10 {
				return
			}
			alpha, beta = moment/norm, float32(math.Sqrt(float64(norm)))
			current, earlier = earlier, current
			inverse := 1 / beta
			for q, p := range posterior {
				current[q] *= inverse
				weights[q] = weight * p * current[q]
			}
			kernel.Single.Dots(o.values, s.table[from:], s.width, o.rows, weights)
			o.sum.add(o.parameters, o.values)
		}
	})
}
