package goodness

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// pair is the sums over the persons who answered both of two items.
type pair struct {
	weight float64
	kinds  [valueKinds]struct {
		own, other margin
		product    float64
	}
}

// correlation is NaN where either value does not vary.
func (p *pair) correlation(kind int) float64 {
	k := &p.kinds[kind]
	spread := func(m margin) float64 {
		if squares := m.squares - m.sum*m.sum/p.weight; squares > 1e-11*m.squares {
			return squares
		}
		return math.NaN()
	}
	return (k.product - k.own.sum*k.other.sum/p.weight) / math.Sqrt(spread(k.own)*spread(k.other))
}

// strip is the columns from..to of a batch, which hold the items of one tile.
type strip struct {
	*batch
	from, to int
}

// tiler sums the pairs of a few items at a time with all earlier items. The
// whole matrix is never held, and pairs that nobody answered cost nothing.
type tiler struct {
	pairs    [][]pair // by item within the tile, then by the other item
	touched  [][]int
	rows     []uint32
	factors  []float64
	products [valueKinds][]float64
}

// eachPair shows see every pair of items that somebody answered, the later item
// first. Workers call it at the same time, but for one item always the same worker, in a fixed order.
func eachPair(job *work.Job, batches []*batch, items int, see func(item, other int, p *pair)) error {
	const pairBytes = 96
	size := max(1, min(kernel.Block, 4096/items))
	strips := cutStrips(batches, items, size)
	if err := job.Afford(pairBytes*float64(size*items*job.Threads), "the pairs of srmsr and max_q3"); err != nil {
		return err
	}
	tilers := work.NewPerWorker(job, func() *tiler { return newTiler(items, size) })
	return job.Each(len(strips), func(worker, i int) {
		// The last tiles have the most pairs, and so start first.
		t, tile := tilers.Get(worker), len(strips)-1-i
		for _, s := range strips[tile] {
			for column := s.from; column < s.to && job.Err() == nil; column++ {
				t.addColumn(s.batch, column, s.items[column]%size)
			}
		}
		for slot, others := range t.touched {
			for _, other := range others {
				see(tile*size+slot, other, &t.pairs[slot][other])
				t.pairs[slot][other] = pair{}
			}
			t.touched[slot] = others[:0]
		}
	})
}

func cutStrips(batches []*batch, items, size int) [][]strip {
	strips := make([][]strip, (items+size-1)/size)
	for _, b := range batches {
		for from, to := 0, 0; from < len(b.items); from = to {
			tile := b.items[from] / size
			for to < len(b.items) && b.items[to]/size == tile {
				to++
			}
			strips[tile] = append(strips[tile], strip{b, from, to})
		}
	}
	return strips
}

func newTiler(items, size int) *tiler {
	t := &tiler{touched: make([][]int, size), rows: kernel.Sequence(batchSize), factors: make([]float64, batchSize)}
	for range size {
		t.pairs = append(t.pairs, make([]pair, items))
	}
	for kind := range t.products {
		t.products[kind] = make([]float64, kernel.Pad(items))
	}
	return t
}

func (t *tiler) addColumn(b *batch, column, slot int) {
	for kind, values := range b.values {
		for row, w := range b.weights {
			t.factors[row] = w * values.Values[row*values.Width+column]
		}
		if products := t.products[kind][:kernel.Pad(column)]; column > 0 {
			clear(products)
			kernel.Double.Combine(products, values.Values, values.Width, t.rows[:len(b.weights)], t.factors)
		}
	}
	weight, own := floats.Sum(b.weights), &b.sums[column]
	for earlier, other := range b.items[:column] {
		p := &t.pairs[slot][other]
		if p.weight == 0 {
			t.touched[slot] = append(t.touched[slot], other)
		}
		p.weight += weight
		for kind := range p.kinds {
			k := &p.kinds[kind]
			k.own.add(own[kind])
			k.other.add(b.sums[earlier][kind])
			k.product += t.products[kind][earlier]
		}
	}
}

func (m *margin) add(other margin) { m.sum, m.squares = m.sum+other.sum, m.squares+other.squares }
