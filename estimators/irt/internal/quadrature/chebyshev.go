package quadrature

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// chebyshev is the transfer for many thin items. An item's log-probability is so smooth that a polynomial through
// 16 nodes follows it over the whole grid, however fine that is. The polynomial is in u, where
// θ = centre + width·sinh(u), which puts more nodes where the persons are.
type chebyshev[T kernel.Float] struct {
	route *indirect[T]
	// basis has a row for each node: its Lagrange polynomial on the persons' grid.
	basis []T
	nodes []uint32
	// gathered has a row for each person: their posterior as weights at the items' nodes.
	gathered []T
	// takers lists the persons of each table row in turn, and ends says where each row's list ends.
	takers, ends []uint32
}

const (
	// The error falls as exp(−π·nodes/(a·L)) for a slope a and a half-range L, less where sinh crowds the nodes.
	// So many nodes per logit of a·L keep it to a few thousandths in the score of an answer.
	nodesPerLogit  = 1.3
	leastItemNodes = 2 * kernel.Block
	mostItemNodes  = 8 * kernel.Block
	// widths is the half-range in units of width.
	widths = 3
)

func newChebyshev[T kernel.Float](r *indirect[T]) *chebyshev[T] {
	c := &chebyshev[T]{route: r, takers: work.MakeDense[uint32](len(r.answers)), ends: make([]uint32, r.rows())}
	// A counting sort of the answers by row.
	for _, row := range r.answers {
		c.ends[row]++
	}
	start := uint32(0)
	for row, n := range c.ends {
		c.ends[row] = start
		start += n
	}
	for person := range r.data.Answers {
		for _, one := range r.of(person) {
			for _, row := range r.rowsOf(one) {
				c.takers[c.ends[row]] = uint32(person)
				c.ends[row]++
			}
		}
	}
	return c
}

func (*chebyshev[T]) MostSpacing(float64) float64 { return unlimited }

func (c *chebyshev[T]) Suits(d Demands) bool { return c.needed(d) <= len(c.nodes) }

func (c *chebyshev[T]) halfRange() float64 {
	grid := c.route.Nodes
	return (grid[len(grid)-1] - grid[0]) / 2
}

func (c *chebyshev[T]) needed(d Demands) int {
	if c.route.exacting {
		return mostItemNodes
	}
	return kernel.Pad(int(min(max(nodesPerLogit*d.Slope*c.halfRange(), leastItemNodes), mostItemNodes)))
}

func (c *chebyshev[T]) itemNodes(d Demands) []float64 {
	grid := c.route.Nodes
	n := c.needed(d)
	centre := grid[0] + c.halfRange()
	width := c.halfRange() / widths
	// Chebyshev points of the first kind, and their barycentric weights (Berrut & Trefethen 2004).
	u := make([]float64, n)
	weights := make([]float64, n)
	nodes := make([]float64, n)
	for j := range n {
		sin, cos := math.Sincos(math.Pi * (float64(j) + 0.5) / float64(n))
		u[j] = -cos * math.Asinh(widths)
		weights[j] = sin * float64(1-2*(j%2))
		nodes[j] = centre + width*math.Sinh(u[j])
	}
	c.basis = make([]T, n*len(grid))
	terms := make([]float64, n)
	for q, theta := range grid {
		at := math.Asinh((theta - centre) / width)
		total := 0.0
		for j := range n {
			// The tiny term lets a point of the grid fall on a node.
			terms[j] = weights[j] / (at - u[j] + 1e-100)
			total += terms[j]
		}
		for j, term := range terms {
			c.basis[j*len(grid)+q] = T(term / total)
		}
	}
	c.nodes = kernel.Sequence(n)
	c.gathered = append(c.gathered[:0], make([]T, n*len(c.route.data.Answers))...)
	return nodes
}

func (*chebyshev[T]) filter([]T) {}

func (*chebyshev[T]) prepare() {}

func (c *chebyshev[T]) spread(_ sitting, sums, logPosterior []T) {
	c.route.kernels.Combine(logPosterior, c.basis, len(logPosterior), c.nodes, sums)
}

func (c *chebyshev[T]) gather(w *worker[T], _ sitting, dst []T) {
	c.route.kernels.Dots(dst, c.basis[w.from:], len(w.weights), c.nodes, w.weights[w.from:w.to])
}

func (c *chebyshev[T]) count(w *worker[T], person int) {
	c.gather(w, sitting{}, c.gathered[person*len(c.nodes):][:len(c.nodes)])
}

func (*chebyshev[T]) commit(*worker[T]) {}

// finish adds up each row's takers. Unlike the table of counts, the persons' rows stay in the processor's cache.
func (c *chebyshev[T]) finish() error {
	r := c.route
	width := len(c.nodes)
	buffers := work.NewPerWorker(r.job, func() *[]T { return new(make([]T, itemsPerTask*width)) })
	groups := r.first[0]
	return r.job.Ranges(r.rows()-groups, itemsPerTask, func(worker, from, to int) {
		sums := *buffers.Get(worker)
		clear(sums)
		for i := range to - from {
			row := groups + from + i
			if takers := c.takers[c.ends[row-1]:c.ends[row]]; len(takers) > 0 {
				r.kernels.Sum(sums[i*width:][:width], c.gathered, takers)
			}
		}
		counts := r.counts.Rows(groups+from, to-from).Values
		clear(counts)
		r.kernels.Accumulate(counts, sums)
	})
}
