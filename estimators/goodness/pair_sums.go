package goodness

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// pairSums is the sums over the persons who answered both of two items.
type pairSums struct {
	weight, heads float64
	kinds         [valueKinds]crossProducts
}

type crossProducts struct {
	own, other margin
	product    float64
}

// correlation is NaN where either value does not vary.
func (p *pairSums) correlation(kind int) float64 {
	// A sum of squares about the mean that is under this share of the raw one is rounding error.
	const rounding = 1e-11
	centredSquares := func(m margin) float64 {
		if squares := m.squares - m.sum*m.sum/p.weight; squares > rounding*m.squares {
			return squares
		}
		return math.NaN()
	}
	k := &p.kinds[kind]
	return (k.product - k.own.sum*k.other.sum/p.weight) / math.Sqrt(centredSquares(k.own)*centredSquares(k.other))
}

// wellSpread reports whether both items' scores vary enough for Q3 to mean anything. Residuals of
// items that nearly everyone got right are all but functions of ability, and correlate near 1.
func (p *pairSums) wellSpread() bool {
	// The usual rule for a normal approximation, n·p·(1 − p) ≥ 5.
	const leastSquares = 5
	squares := func(m margin) float64 { return (m.squares - m.sum*m.sum/p.weight) * p.heads / p.weight }
	return min(squares(p.kinds[rawScore].own), squares(p.kinds[rawScore].other)) >= leastSquares
}

// strip is the columns from..to of a batch, which hold the items of one tile.
type strip struct {
	batch    *batch
	from, to int32
	// These repeat the figures of a single person, which saves fetching the batch.
	single        []entry
	weight, heads float64
}

// tiler sums the pairs of a few items at a time, a tile, with all earlier items.
// The whole matrix is never held, and pairs that nobody answered cost nothing.
type tiler struct {
	pairs    [][]pairSums // by item within the tile, then by the other item
	touched  [][]int
	rows     []uint32
	factors  []float64
	products [valueKinds][]float64
}

// pairsPerTile is about as many sums as stay in a core's own cache.
const pairsPerTile = 8192

// eachPair shows see every pair of items that somebody answered, the later item
// first. Workers call it at the same time, but for one item always the same worker, in a fixed order.
func eachPair(job *work.Job, batches []*batch, items int, see func(item, other int, p *pairSums)) error {
	size := max(1, min(kernel.Block, pairsPerTile/items))
	strips := cutStrips(batches, items, size)
	if err := job.Afford(float64(unsafe.Sizeof(pairSums{}))*float64(size*items*job.Threads),
		"the pairs of items"); err != nil {
		return err
	}
	tilers := work.NewPerWorker(job, func() *tiler { return newTiler(items, size) })
	return job.Each(len(strips), func(worker, i int) {
		// The last tiles have the most pairs, and so start first.
		tile := len(strips) - 1 - i
		t := tilers.Get(worker)
		for i := range strips[tile] {
			if s := &strips[tile][i]; s.single != nil || job.Err() == nil {
				t.addStrip(s, tile*size)
			}
		}
		for slot, others := range t.touched {
			for _, other := range others {
				see(tile*size+slot, other, &t.pairs[slot][other])
				t.pairs[slot][other] = pairSums{}
			}
			t.touched[slot] = others[:0]
		}
	})
}

func cutStrips(batches []*batch, items, size int) [][]strip {
	strips := make([][]strip, (items+size-1)/size)
	columns := make([]int, len(strips))
	for _, b := range batches {
		for _, item := range b.items {
			columns[item/size]++
		}
	}
	for tile, n := range columns {
		strips[tile] = make([]strip, 0, min(n, len(batches)))
	}
	for _, b := range batches {
		for from, to := 0, 0; from < len(b.items); from = to {
			tile := b.items[from] / size
			for to < len(b.items) && b.items[to] < (tile+1)*size {
				to++
			}
			strips[tile] = append(strips[tile], strip{
				batch: b, from: int32(from), to: int32(to),
				single: b.single, weight: b.weights[0], heads: b.heads,
			})
		}
	}
	return strips
}

func newTiler(items, size int) *tiler {
	t := &tiler{touched: make([][]int, size), rows: kernel.Sequence(batchSize), factors: make([]float64, batchSize)}
	for range size {
		t.pairs = append(t.pairs, make([]pairSums, items))
	}
	for kind := range t.products {
		t.products[kind] = make([]float64, kernel.Pad(items))
	}
	return t
}

func (t *tiler) addStrip(s *strip, firstItem int) {
	for column := int(s.from); column < int(s.to); column++ {
		if s.single == nil {
			t.addPersons(s.batch, column, s.batch.items[column]-firstItem)
		} else {
			own := s.single[column]
			t.addPerson(s, own, s.single[:column], int(own.item)-firstItem)
		}
	}
}

// addPersons pairs one column of a batch with each earlier one.
func (t *tiler) addPersons(b *batch, column, slot int) {
	for kind := 0; kind < valueKinds && column > 0; kind++ {
		values := b.values[kind]
		for row, w := range b.weights {
			t.factors[row] = w * values.Values[row*values.Width+column]
		}
		products := t.products[kind][:kernel.Pad(column)]
		clear(products)
		kernel.Double.Combine(products, values.Values, values.Width, t.rows[:len(b.weights)], t.factors)
	}
	weight := floats.Sum(b.weights)
	for earlier, other := range b.items[:column] {
		p := &t.pairs[slot][other]
		if p.weight == 0 {
			t.touched[slot] = append(t.touched[slot], other)
		}
		p.weight += weight
		p.heads += b.heads
		for kind := range p.kinds {
			k := &p.kinds[kind]
			k.own.add(b.sums[column][kind])
			k.other.add(b.sums[earlier][kind])
			k.product += t.products[kind][earlier]
		}
	}
}

// addPerson pairs one entry of a single person with each earlier one.
func (t *tiler) addPerson(s *strip, own entry, earlier []entry, slot int) {
	w := s.weight
	heads := s.heads
	pairs := t.pairs[slot]
	x := float64(own.score)
	r := float64(own.residual)
	ownScore := margin{sum: w * x, squares: w * x * x}
	ownResidual := margin{sum: w * r, squares: w * r * r}
	for _, other := range earlier {
		p := &pairs[other.item]
		if p.weight == 0 {
			t.touched[slot] = append(t.touched[slot], int(other.item))
		}
		p.weight += w
		p.heads += heads
		p.kinds[rawScore].addPerson(ownScore, w, float64(other.score))
		p.kinds[residual].addPerson(ownResidual, w, float64(other.residual))
	}
}

func (k *crossProducts) addPerson(own margin, w, other float64) {
	k.own.add(own)
	k.other.sum += w * other
	k.other.squares += w * other * other
	k.product += own.sum * other
}
