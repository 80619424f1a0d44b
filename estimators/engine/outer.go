package engine

import "github.com/psyql/psyql/estimators/kernel"

// Dense is a whole sum of outer products.
type Dense struct{ Symmetric }

// NewDense returns an empty sum over n parameters.
func NewDense(n int) Dense { return Dense{NewSymmetric(n)} }

// denseBatch is how many vectors are added together, which keeps each row of
// the sum in registers for that long.
const denseBatch = 64

type densePart struct {
	whole   Dense
	width   int
	sum     []float32
	vectors []float32 // a row for each vector of the batch
	held    int
	// For each parameter: how many vectors of the batch have it, and which.
	counts  []uint8
	holders [][denseBatch]uint32
}

func (d Dense) part() outerPart {
	width := kernel.Pad(d.N)
	return &densePart{
		whole: d, width: width, sum: make([]float32, d.N*width), vectors: make([]float32, denseBatch*width),
		counts: make([]uint8, d.N), holders: make([][denseBatch]uint32, d.N),
	}
}

func (d *densePart) add(parameters []uint32, values []float32) {
	vector, held := d.vectors[d.held*d.width:][:d.width], uint32(d.held)
	for i, p := range parameters {
		vector[p] += values[i]
		if n := d.counts[p]; n == 0 || d.holders[p][(n-1)%denseBatch] != held {
			d.holders[p][n%denseBatch], d.counts[p] = held, n+1
		}
	}
	if d.held++; d.held == denseBatch {
		d.flush()
	}
}

func (d *densePart) flush() {
	coefficients := make([]float32, denseBatch)
	for p, n := range d.counts {
		if n == 0 {
			continue
		}
		holders := d.holders[p][:n]
		for i, row := range holders {
			coefficients[i] = d.vectors[int(row)*d.width+p]
		}
		kernel.Single.Combine(d.sum[p*d.width:][:kernel.Pad(p+1)], d.vectors, d.width, holders, coefficients)
	}
	clear(d.vectors)
	clear(d.counts)
	d.held = 0
}

func (d *densePart) commit() {
	d.flush()
	for i := range d.whole.N {
		row := d.whole.Values[i*d.whole.N:]
		for j, x := range d.sum[i*d.width:][:i+1] {
			row[j] += float64(x)
		}
	}
	clear(d.sum)
}

// Blocks is a sum of outer products that is too large to hold whole. It keeps
// the blocks on the diagonal, and the whole sum's projection Vᵀ·S·V on a few directions.
type Blocks struct {
	Diagonal  []Symmetric
	Projected Symmetric

	place      []blockPlace
	size       int
	directions []float32 // a padded row for each parameter
}

// blockPlace gives where a parameter's row of its block starts, and how many
// parameters of the block come before it.
type blockPlace struct{ offset, before uint32 }

// NewBlocks returns an empty sum. The spans cover the parameters in order, and
// there are at most [kernel.Block] directions.
func NewBlocks(spans []Span, directions [][]float64) *Blocks {
	b := &Blocks{Projected: NewSymmetric(len(directions))}
	for _, span := range spans {
		b.Diagonal = append(b.Diagonal, NewSymmetric(span.Len()))
		for k := range span.Len() {
			b.place = append(b.place, blockPlace{uint32(b.size), uint32(k)})
			b.size += k + 1
		}
	}
	b.directions = make([]float32, len(b.place)*kernel.Block)
	for k, direction := range directions {
		for p, x := range direction {
			b.directions[p*kernel.Block+k] = float32(x)
		}
	}
	return b
}

type blocksPart struct {
	whole     *Blocks
	sum       []float32
	along     [kernel.Block]float32
	projected Symmetric
}

func (b *Blocks) part() outerPart {
	return &blocksPart{whole: b, sum: make([]float32, b.size), projected: NewSymmetric(b.Projected.N)}
}

// add relies on each block's parameters standing together and in order.
func (b *blocksPart) add(parameters []uint32, values []float32) {
	for i, p := range parameters {
		at := b.whole.place[p]
		row := b.sum[at.offset:][:at.before+1]
		for k, x := range values[i-int(at.before) : i+1] {
			row[k] += values[i] * x
		}
	}
	clear(b.along[:])
	kernel.Single.Combine(b.along[:], b.whole.directions, kernel.Block, parameters, values)
	for i := range b.projected.N {
		for j := range i + 1 {
			*b.projected.At(i, j) += float64(b.along[i] * b.along[j])
		}
	}
}

func (b *blocksPart) commit() {
	next := 0
	for _, block := range b.whole.Diagonal {
		for i := range block.N {
			for j := range i + 1 {
				*block.At(i, j) += float64(b.sum[next])
				next++
			}
		}
	}
	for i, x := range b.projected.Values {
		b.whole.Projected.Values[i] += x
	}
	clear(b.sum)
	clear(b.projected.Values)
}
