package engine

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// batch is how many persons go through each kernel in turn, so that the
// processor can overlap their chains of dependent steps.
const batch = kernel.Block

const (
	// A point whose log-posterior is this far below a person's best gets no weight,
	// since it would add less than float32 or float64 can hold.
	singleCutoff = -14
	doubleCutoff = -36
	// impossible is the log-weight of the columns that only pad a table.
	impossible = -1e30
	// Past this width, a batch of posteriors would not stay in the fastest cache.
	widestBatched = 600
	// A table of more rows than this is far larger than a core's cache.
	mostCachedRows = 16384
	// elementsPerTask is enough of a table to repay handing it to a worker.
	elementsPerTask = 32768
)

// pass computes every person's posterior in the precision T.
type pass[T kernel.Float] struct {
	*Layout
	job     *work.Job
	kernels *kernel.Set[T]
	width   int
	cutoff  T
	table   []T
	scratch work.PerWorker[passScratch[T]]
}

type passScratch[T kernel.Float] struct {
	posteriors []T
	live       []uint32
	counts     []T
	squares    []float64
	loglik     float64
}

// posterior is one person's distribution over the points: scale times weights.
type posterior[T kernel.Float] struct {
	person  int
	rows    []uint32
	weights []T
	scale   T
	live    []uint32 // the offsets of the runs of [kernel.Block] weights that are not all zero
}

func newPass[T kernel.Float](job *work.Job, l *Layout, width int) *pass[T] {
	// Rows a large power of two apart would all compete for the same few cache lines, if they could stay there.
	if width%128 == 0 && l.Rows() <= mostCachedRows {
		width += 2 * kernel.Block
	}
	p := &pass[T]{Layout: l, job: job, kernels: kernel.For[T](), width: width, cutoff: doubleCutoff}
	if _, single := any(p.cutoff).(float32); single {
		p.cutoff = singleCutoff
	}
	p.scratch = work.NewPerWorker(job, func() *passScratch[T] {
		together := p.together()
		return &passScratch[T]{posteriors: make([]T, together*width), live: make([]uint32, together*width/kernel.Block)}
	})
	return p
}

// together returns how many persons go through the kernels at a time.
func (p *pass[T]) together() int {
	if p.width > widestBatched || len(p.Data.Answers) == 1 {
		return 1
	}
	return batch
}

func (p *pass[T]) row(table []T, r int) []T { return table[r*p.width:][:p.width] }

// rowsPerTask is the number of table rows that are worth a task of their own.
func (p *pass[T]) rowsPerTask() int { return 1 + elementsPerTask/p.width }

// load takes a table of log-probabilities and works out the bundles' rows.
func (p *pass[T]) load(logP Table) error {
	if same, double := any(logP.Values).([]T); double && len(p.bundled) == 0 && logP.Points == p.width {
		// A copy would not differ, and a large bank's takes hundreds of megabytes.
		p.table = same
		return nil
	}
	if p.table == nil {
		p.table = make([]T, (p.Rows()+len(p.bundled))*p.width)
	}
	err := p.job.Ranges(p.Rows(), p.rowsPerTask(), func(_, from, to int) {
		for r := from; r < to; r++ {
			p.kernels.Round(p.row(p.table, r), logP.Rows(r, 1).Values)
		}
	})
	if err != nil {
		return err
	}
	for group := range p.Data.GroupCount() {
		for q := logP.Points; q < p.width; q++ {
			p.row(p.table, group)[q] = impossible
		}
	}
	return p.job.Ranges(len(p.bundled), p.rowsPerTask(), func(_, from, to int) {
		for r := from; r < to; r++ {
			p.kernels.Sum(p.row(p.table, p.Rows()+r), p.table, p.bundled[r])
		}
	})
}

// visit shows each posterior of a chunk to see, and returns the chunk's log-likelihood.
func (p *pass[T]) visit(worker int, b *chunk, see func(*posterior[T])) (loglik float64) {
	s := p.scratch.Get(worker)
	together := p.together()
	runs := p.width / kernel.Block
	var (
		batched = new([batch]posterior[T])
		totals  = new([batch]float64)
		tops    [batch]T
	)
	for from := 0; from < len(b.ends); from += together {
		if together == 1 && p.job.Err() != nil {
			break
		}
		persons := batched[:min(together, len(b.ends)-from)]
		for i := range persons {
			one := &persons[i]
			one.person = b.from + from + i
			one.rows = b.person(from + i)
			one.weights = p.row(s.posteriors, i)
			tops[i] = p.kernels.Sum(one.weights, p.table, one.rows)
		}
		*totals = [batch]float64{1, 1, 1, 1, 1, 1, 1, 1}
		for i := range persons {
			one := &persons[i]
			total, n := p.kernels.Exp(one.weights, tops[i], p.cutoff, s.live[i*runs:])
			one.scale = 1 / total
			one.live = s.live[i*runs:][:n]
			totals[i] = float64(total)
		}
		// The log-likelihood is top + ln Σ exp(log-posterior − top).
		kernel.Double.Log(totals[:])
		for i := range persons {
			loglik += p.Data.Weight(persons[i].person) * (float64(tops[i]) + totals[i])
			see(&persons[i])
		}
	}
	return loglik
}

// expect is the E step: it sets counts to the expected number of persons at
// each row and point, and returns the marginal log-likelihood. Unless concentration is nil, it sets that too: see
// [Layout.ExpectWithConcentration].
func (p *pass[T]) expect(logP, counts Table, concentration []float64) (loglik float64, err error) {
	if err := p.load(logP); err != nil {
		return 0, err
	}
	everyRun := make([]uint32, p.width/kernel.Block)
	for i := range everyRun {
		everyRun[i] = uint32(i * kernel.Block)
	}
	clear(counts.Values)
	clear(concentration)
	err = p.job.Ordered(len(p.chunks), func(worker, i int) {
		s := p.scratch.Get(worker)
		if s.counts == nil {
			s.counts = make([]T, len(p.table))
		}
		clear(s.counts)
		if concentration != nil {
			s.squares = make([]float64, p.width)
		}
		s.loglik = p.visit(worker, &p.chunks[i], func(one *posterior[T]) {
			// Those with no answer would only slow the population's estimate.
			if !p.answered(one) {
				return
			}
			weight := p.Data.Weight(one.person)
			p.kernels.Scatter(s.counts, one.rows, one.weights, one.scale*T(weight), one.live)
			if concentration != nil {
				one.addSquares(s.squares, weight)
			}
		})
		for r, members := range p.bundled {
			p.kernels.Scatter(s.counts, members, p.row(s.counts, p.Rows()+r), 1, everyRun)
		}
	}, func(worker, _ int) {
		s := p.scratch.Get(worker)
		loglik += s.loglik
		for r := range p.Rows() {
			p.kernels.Accumulate(counts.Rows(r, 1).Values, p.row(s.counts, r))
		}
		floats.Add(concentration, s.squares[:len(concentration)])
	})
	p.Groups(counts).divideByTotals(concentration)
	return loglik, err
}

// answered reports whether a person has any row but their group's.
func (p *pass[T]) answered(one *posterior[T]) bool {
	return len(one.rows) > 1 || one.rows[0] >= p.first[0]
}
