package engine

import "github.com/psyql/psyql/estimators/internal/kernel"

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
	// The vectors that have most parameters; and for each parameter, how many of the others have it, and which.
	full    []uint32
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
	vector := d.vectors[d.held*d.width:][:d.width]
	held := uint32(d.held)
	for i, p := range parameters {
		vector[p] += values[i]
	}
	// A vector with two thirds of the parameters costs less as a full one than listed under each.
	if 3*len(parameters) > 2*d.whole.N {
		d.full = append(d.full, held)
		parameters = nil
	}
	for _, p := range parameters {
		if n := d.counts[p]; n == 0 || d.holders[p][(n-1)%denseBatch] != held {
			d.holders[p][n%denseBatch] = held
			d.counts[p] = n + 1
		}
	}
	d.held++
	if d.held == denseBatch {
		d.flush()
	}
}

func (d *densePart) flush() {
	coefficients := make([]float32, denseBatch)
	for p, n := range d.counts {
		for _, holders := range [][]uint32{d.full, d.holders[p][:n]} {
			for i, row := range holders {
				coefficients[i] = d.vectors[int(row)*d.width+p]
			}
			if len(holders) > 0 {
				kernel.Single.Combine(d.sum[p*d.width:][:kernel.Pad(p+1)], d.vectors, d.width, holders, coefficients)
			}
		}
	}
	clear(d.vectors)
	clear(d.counts)
	d.held = 0
	d.full = d.full[:0]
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
