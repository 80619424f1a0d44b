package engine

import "github.com/psyql/psyql/estimators/internal/kernel"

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
