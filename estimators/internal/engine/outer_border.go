package engine

import "github.com/psyql/psyql/estimators/internal/kernel"

// Border passes vectors on to another sum, and keeps the whole rows of a few parameters.
type Border struct {
	Sum Outer
	// Row gives each parameter's row of Rows, or −1. Rows has a column for every parameter.
	Row  []int32
	Rows Table
}

type borderPart struct {
	outerPart
	whole Border
	sum   []float32
}

func (b Border) part() outerPart {
	return &borderPart{outerPart: b.Sum.part(), whole: b, sum: make([]float32, len(b.Rows.Values))}
}

func (b *borderPart) add(parameters []uint32, values []float32) {
	for i, p := range parameters {
		if row := int(b.whole.Row[p]); row >= 0 {
			sum := b.sum[row*b.whole.Rows.Width:]
			for j, other := range parameters {
				sum[other] += values[i] * values[j]
			}
		}
	}
	b.outerPart.add(parameters, values)
}

func (b *borderPart) commit() {
	kernel.Single.Accumulate(b.whole.Rows.Values, b.sum)
	clear(b.sum)
	b.outerPart.commit()
}
