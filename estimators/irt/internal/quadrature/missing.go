package quadrature

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// mostTerms ends the series for a posterior covariance. These routes are for persons with many answers, whose
// posteriors are narrow and whose series are short.
const mostTerms = 5

// scoreTable holds the score functions for the routes that interpolate.
type scoreTable[T kernel.Float] struct {
	Scores
	// items has a run of rows for each row of the route's table, which starts at first and is as long as its span.
	items []T
	first []uint32
	spans []engine.Span
	// groups has two rows for each group.
	groups []T
}

func (r *indirect[T]) tabulateScores(scores Scores) (*scoreTable[T], error) {
	t := &scoreTable[T]{Scores: scores, first: make([]uint32, r.rows()), spans: make([]engine.Span, r.rows())}
	points := len(r.Nodes)
	width := len(r.ItemNodes)
	total := 0
	for item, span := range scores.Items {
		for row := r.first[item]; row < r.first[item+1]; row++ {
			t.first[row] = uint32(total)
			t.spans[row] = span
			total += span.Len()
		}
	}
	if err := r.job.Afford(12*float64(total)*float64(width), "standard errors (see se=off)"); err != nil {
		return nil, err
	}
	items := make([]float32, total*width)
	groups := make([]float32, 2*len(scores.Groups)*points)
	for group := range scores.Groups {
		scores.Group(group, func(k int) []float32 { return groups[(2*group+k)*points:][:points] })
	}
	err := r.EachItem(func(worker, item int) {
		scores.Item(worker, item, func(category, k int) []float32 {
			return items[(int(t.first[r.first[item]+category])+k)*width:][:width]
		})
	})
	t.items = convert[T](items)
	t.groups = convert[T](groups)
	for row := range total {
		r.filter(t.items[row*width:][:width])
	}
	return t, err
}

// convert returns the values in the precision T, and the same slice if they already are.
func convert[T, From kernel.Float](values []From) []T {
	if same, ok := any(values).([]T); ok {
		return same
	}
	converted := make([]T, len(values))
	for i, value := range values {
		converted[i] = T(value)
	}
	return converted
}

// Missing expands the posterior covariance of the scores in orthonormal polynomials, as [engine.Scores.Missing] does.
func (r *indirect[T]) Missing(scores Scores, sum engine.Outer) error {
	table, err := r.tabulateScores(scores)
	if err != nil {
		return err
	}
	r.load()
	return engine.AddOuter(r.job, sum, len(r.blocks)-1, func(worker, block int, add func([]uint32, []float32)) {
		r.job.Report("standard errors", block, len(r.blocks)-1)
		w := r.workers.Get(worker)
		var series polynomials[T]
		var v scoreVector[T]
		r.eachPosterior(w, block, func(person int) {
			weights := w.weights[w.from:w.to]
			series.begin(r.Nodes[w.from:w.to], weights)
			var first T
			for term := 0; term < mostTerms && series.next(weights); term++ {
				size := r.project(w, table, person, &v)
				add(v.parameters, convert[float32](v.values))
				if term == 0 {
					first = size
				} else if size < T(scores.Negligible)*first {
					break
				}
			}
		})
	})
}

// scoreVector is the means of one person's scores under some weights.
type scoreVector[T kernel.Float] struct {
	parameters, rows []uint32
	values           []T
}

// take appends the dot products of the listed rows with some weights.
func (v *scoreVector[T]) take(kernels *kernel.Set[T], table []T, width int, weights []T) {
	if had := len(v.values); len(v.rows) > 0 {
		v.values = append(v.values, make([]T, len(v.rows))...)
		kernels.Dots(v.values[had:], table, width, v.rows, weights)
	}
	v.rows = v.rows[:0]
}

func (v *scoreVector[T]) list(firstRow uint32, span engine.Span) {
	for k := range uint32(span.Len()) {
		v.rows = append(v.rows, firstRow+k)
		v.parameters = append(v.parameters, uint32(span.From)+k)
	}
}

// project sets v from the worker's weights, and returns its squared length.
func (r *indirect[T]) project(w *worker[T], table *scoreTable[T], person int, v *scoreVector[T]) (size T) {
	v.parameters = v.parameters[:0]
	v.values = v.values[:0]
	group := r.data.GroupOf(person)
	v.list(uint32(2*group), table.Groups[group])
	v.take(r.kernels, table.groups, len(r.Nodes), w.weights)
	for j, one := range r.of(person) {
		if raters, rated := r.transfer.(*shifted[T]); rated {
			first, _ := raters.derivatives(w, j, one)
			v.parameters = append(v.parameters, uint32(table.FirstRater)+uint32(one.rater))
			v.values = append(v.values, T(first))
		}
		r.gather(w, one, w.gathered)
		for _, row := range r.rowsOf(one) {
			v.list(table.first[row], table.spans[row])
		}
		v.take(r.kernels, table.items, len(w.gathered), w.gathered)
	}
	for _, value := range v.values {
		size += value * value
	}
	return size
}

// polynomials runs through p₁, p₂, …, which are orthonormal under a posterior, by Stieltjes' recurrence.
type polynomials[T kernel.Float] struct {
	nodes, posterior, current, earlier []float64
	// weight is the person's, and alpha and beta are the recurrence's coefficients.
	weight, alpha, beta float64
}

func (p *polynomials[T]) begin(nodes []float64, weights []T) {
	*p = polynomials[T]{nodes: nodes, posterior: p.posterior[:0], current: p.current[:0], earlier: p.earlier[:0]}
	for _, weight := range weights {
		p.weight += float64(weight)
	}
	for q, weight := range weights {
		p.posterior = append(p.posterior, float64(weight)/p.weight)
		p.current = append(p.current, 1)
		p.earlier = append(p.earlier, 0)
		p.alpha += p.posterior[q] * nodes[q]
	}
}

// next sets dst to √weight·posterior·pₘ for the next m, and reports whether there is such a polynomial.
func (p *polynomials[T]) next(dst []T) bool {
	// A posterior on one node has none.
	const leastNorm = 1e-10
	var norm, moment float64
	for q, share := range p.posterior {
		value := (p.nodes[q]-p.alpha)*p.current[q] - p.beta*p.earlier[q]
		p.earlier[q] = value
		norm += share * value * value
		moment += share * value * value * p.nodes[q]
	}
	if !(norm > leastNorm) {
		return false
	}
	p.alpha = moment / norm
	p.beta = math.Sqrt(norm)
	p.current, p.earlier = p.earlier, p.current
	root := math.Sqrt(p.weight)
	for q, share := range p.posterior {
		p.current[q] /= p.beta
		dst[q] = T(root * share * p.current[q])
	}
	return true
}
