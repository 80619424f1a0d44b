package engine

import "github.com/psyql/psyql/estimators/work"

// Merged passes vectors on to another sum under other numbers, so that several
// items' scores can fall on one shared parameter. Each parameter then occurs
// once in a vector, in the place where it first did.
type Merged struct {
	Sum Outer
	// Position gives each parameter's number in Sum, which is below Size, or −1 to leave it out.
	Position []int32
	Size     int
}

type mergedPart struct {
	outerPart
	position []int32
	// place is one more than where a parameter stands in the present vector, or 0.
	place      []uint32
	parameters []uint32
	values     []float32
}

func (m Merged) part() outerPart {
	return &mergedPart{outerPart: m.Sum.part(), position: m.Position, place: make([]uint32, m.Size)}
}

func (m *mergedPart) add(parameters []uint32, values []float32) {
	m.parameters = m.parameters[:0]
	m.values = m.values[:0]
	for i, own := range parameters {
		switch p := m.position[own]; {
		case p < 0:
		case m.place[p] > 0:
			m.values[m.place[p]-1] += values[i]
		default:
			m.parameters = append(m.parameters, uint32(p))
			m.values = append(m.values, values[i])
			m.place[p] = uint32(len(m.values))
		}
	}
	for _, p := range m.parameters {
		m.place[p] = 0
	}
	m.outerPart.add(m.parameters, m.values)
}

// AddOuter runs n tasks that each add vectors' outer products to sum. The result does not depend on the threads.
func AddOuter(job *work.Job, sum Outer, n int, task func(worker, i int, add func([]uint32, []float32))) error {
	parts := work.NewPerWorker(job, func() *outerPart { return new(sum.part()) })
	return job.Ordered(n,
		func(worker, i int) { task(worker, i, (*parts.Get(worker)).add) },
		func(worker, _ int) { (*parts.Get(worker)).commit() })
}
