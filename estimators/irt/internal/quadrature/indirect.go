package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// indirect is the E step of the routes that interpolate, in the precision T.
type indirect[T kernel.Float] struct {
	*tables
	*sittings
	transfer[T]
	kernels *kernel.Set[T]
	// itemLogP has the layout of tables.counts, and groupLogP that of GroupLogP.
	itemLogP, groupLogP []T
	workers             work.PerWorker[worker[T]]
}

// transfer is the linear map between the items' nodes and the persons' grid, and the way to add up counts that
// suits it.
type transfer[T kernel.Float] interface {
	MostSpacing(slope float64) float64
	Suits(d Demands) bool
	// itemNodes chooses the nodes.
	itemNodes(d Demands) []float64
	// filter turns a row of values at the items' nodes into the coefficients that spread takes.
	filter(row []T)
	// prepare follows a change in the severities.
	prepare()
	// spread adds a sitting's log-likelihood, given as sums of coefficients, to the log-posterior.
	spread(one sitting, sums, logPosterior []T)
	// gather is the transpose of spread: it sets dst from the worker's weights.
	gather(w *worker[T], one sitting, dst []T)
	// count takes the worker's posterior of a person into the counts; commit follows each block, and finish the last.
	count(w *worker[T], person int)
	commit(w *worker[T])
	finish() error
}

// worker holds one person's posterior, and the sums of one block.
type worker[T kernel.Float] struct {
	// sums has a row for each sitting of the person.
	sums, logPosterior []T
	// weights is the posterior times the person's weight. It is the middle of padded, which is otherwise zero.
	weights, padded []T
	// The weights outside from…to are zero.
	from, to           int
	live, blockOffsets []uint32
	gathered           []T
	scale              [1]T

	loglik              float64
	groupCounts, counts []T
	raters              []RaterEvidence
}

func newIndirect[T kernel.Float](t *tables) (*indirect[T], error) {
	sittings, err := newSittings(t)
	if err != nil {
		return nil, err
	}
	r := &indirect[T]{tables: t, sittings: sittings, kernels: kernel.For[T]()}
	if t.data.RatedBy != nil {
		r.transfer = &shifted[T]{route: r}
	} else {
		r.transfer = newChebyshev(r)
	}
	return r, nil
}

func (r *indirect[T]) lay(d Demands) error {
	r.ItemNodes = r.itemNodes(d)
	points := len(r.Nodes)
	width := len(r.ItemNodes)
	groups := r.data.GroupCount()
	// An element has a count, a log-probability, and with raters a count for each worker.
	bytes := 16.0
	if r.data.RatedBy != nil {
		bytes += 8 * float64(r.job.Threads)
	}
	if err := r.job.Afford(bytes*float64(r.rows())*float64(width), "the model's tables"); err != nil {
		return err
	}
	if r.counts.Points != width {
		r.counts = engine.NewTable(r.rows(), width)
		r.itemLogP = work.MakeDense[T](r.rows() * width)
	}
	r.GroupLogP = engine.NewTable(groups, points)
	r.GroupCounts = engine.NewTable(groups, points)
	r.groupLogP = make([]T, groups*points)
	r.workers = work.NewPerWorker(r.job, func() *worker[T] {
		margin := max(0, width-points)
		w := &worker[T]{
			logPosterior: make([]T, points),
			padded:       make([]T, points+2*margin),
			live:         make([]uint32, points/kernel.Block),
			gathered:     make([]T, width),
			groupCounts:  make([]T, groups*points),
		}
		w.weights = w.padded[margin:][:points]
		return w
	})
	return nil
}

// Peak adds up the items' own peaks, which is an upper bound.
func (r *indirect[T]) Peak(points int, information func(worker, item int, dst []float64)) (float64, error) {
	peaks := make([]float32, r.rows())
	rows := work.NewPerWorker(r.job, func() *[]float64 { return new(make([]float64, points)) })
	err := r.EachItem(func(worker, item int) {
		row := *rows.Get(worker)
		information(worker, item, row)
		peak := float32(floats.Max(row))
		for at := r.first[item]; at < r.first[item+1]; at++ {
			peaks[at] = peak
		}
	})
	most := 0.0
	for person := range r.data.Answers {
		var sum float32
		for _, one := range r.of(person) {
			for _, row := range r.rowsOf(one) {
				sum += peaks[row]
			}
		}
		most = max(most, float64(sum))
	}
	return most, err
}

func (r *indirect[T]) SetItem(item int, logP engine.Table) {
	rows := r.itemLogP[r.first[item]*logP.Width:][:len(logP.Values)]
	r.kernels.Round(rows, logP.Values)
	for from := 0; from < len(rows); from += logP.Width {
		r.filter(rows[from:][:logP.Width])
	}
}

// onlyRow lists the row of a table that has one.
var onlyRow = []uint32{0}

// posterior sets the worker's sums and weights for a person who has answers, and returns their log-likelihood.
func (r *indirect[T]) posterior(w *worker[T], person int) float64 {
	// Points this far below the best, in logarithms, add less than float32 can hold.
	const negligible = -17
	points := len(r.Nodes)
	width := len(r.ItemNodes)
	copy(w.logPosterior, r.groupLogP[r.data.GroupOf(person)*points:])
	own := r.of(person)
	w.sums = slices.Grow(w.sums[:0], len(own)*width)[:len(own)*width]
	for j, one := range own {
		sums := w.sums[j*width:][:width]
		r.kernels.Sum(sums, r.itemLogP, r.rowsOf(one))
		r.spread(one, sums, w.logPosterior)
	}
	top := r.kernels.Sum(w.weights, w.logPosterior, onlyRow)
	total, blocks := r.kernels.Exp(w.logPosterior, top, negligible, w.live)
	clear(w.weights)
	w.from = 0
	w.to = kernel.Block
	if blocks > 0 { // there is none if a wild extrapolation has given NaN
		w.from = int(w.live[0])
		w.to = int(w.live[blocks-1]) + kernel.Block
	}
	weight := r.data.Weight(person)
	w.scale[0] = T(weight) / total
	r.kernels.Combine(w.weights[w.from:w.to], w.logPosterior[w.from:], 0, onlyRow, w.scale[:])
	return weight * (float64(top) + math.Log(float64(total)))
}

// eachPosterior sets the worker's posterior to that of each person of a block in turn. It returns their log-likelihood.
func (r *indirect[T]) eachPosterior(w *worker[T], block int, see func(person int)) (loglik float64) {
	for person := r.blocks[block]; person < r.blocks[block+1]; person++ {
		if len(r.of(person)) > 0 && r.data.Weight(person) > 0 {
			loglik += r.posterior(w, person)
			see(person)
		}
	}
	return loglik
}

func (r *indirect[T]) load() {
	r.kernels.Round(r.groupLogP, r.GroupLogP.Values)
	r.prepare()
}

func (r *indirect[T]) Expect() (loglik float64, err error) {
	r.load()
	clear(r.GroupCounts.Values)
	one := []T{1}
	err = r.job.Ordered(len(r.blocks)-1, func(worker, block int) {
		w := r.workers.Get(worker)
		w.loglik = r.eachPosterior(w, block, func(person int) {
			group := w.groupCounts[r.data.GroupOf(person)*len(r.Nodes):]
			r.kernels.Combine(group[w.from:w.to], w.weights[w.from:], 0, onlyRow, one)
			r.count(w, person)
		})
	}, func(worker, _ int) {
		w := r.workers.Get(worker)
		loglik += w.loglik
		r.kernels.Accumulate(r.GroupCounts.Values, w.groupCounts)
		clear(w.groupCounts)
		r.commit(w)
	})
	if err != nil {
		return 0, err
	}
	return loglik, r.finish()
}

func (r *indirect[T]) ExpectExactly() error {
	_, err := r.Expect()
	return err
}

func (r *indirect[T]) LogLikelihood() (loglik float64, err error) {
	r.load()
	err = r.job.Ordered(len(r.blocks)-1, func(worker, block int) {
		w := r.workers.Get(worker)
		w.loglik = r.eachPosterior(w, block, func(int) {})
	}, func(worker, _ int) { loglik += r.workers.Get(worker).loglik })
	return loglik, err
}

// moments returns the total of the worker's weights, and the mean and variance of the posterior.
func (r *indirect[T]) moments(w *worker[T]) (total, mean, variance float64) {
	var first, second float64
	centre := r.Nodes[(w.from+w.to)/2]
	for q, weight := range w.weights[w.from:w.to] {
		offset := r.Nodes[w.from+q] - centre
		total += float64(weight)
		first += float64(weight) * offset
		second += float64(weight) * offset * offset
	}
	first /= total
	return total, centre + first, second/total - first*first
}
