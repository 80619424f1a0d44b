package calibrate

import (
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// sample is one item's answers, the wrong ones first, and one goroutine's memory
// for computing on them. Its tables have a column for each answer. Its vectors
// are padded for the kernels with answers of no weight.
type sample struct {
	data  *response.Data
	joint *cdm.Joint

	persons []int32
	wrong   int // the number of wrong answers
	// weights are divided by the takers' design effect, so that total is the effective number of answers.
	weights             []float64
	total, designEffect float64

	// likelihood is that of each answer, as predict left it.
	likelihood []float64
	// Scratch vectors, with an entry for each answer. First and second mostly hold derivatives.
	first, second, scaled []float64
	// The memory of tables.
	gathered, pooled, scratch []float64
	// transposed is a copy of the takers' part of the moments that begin at transposedFrom.
	transposed     engine.Table
	transposedFrom *float64
}

func (c *calibration) newSample() *sample {
	return &sample{data: c.matched.Data, joint: cdm.NewJoint(c.matched)}
}

func (c *calibration) newSamples() work.PerWorker[sample] {
	return work.NewPerWorker(c.job, c.newSample)
}

// everyRow lists the rows of any table here: the patterns of a known Q-vector, or the pairs of a candidate's.
var everyRow = kernel.Sequence(max(1<<cdm.MaxItemAttributes, 1<<(2*mostAttributes)))

// affordSamples refuses items with so many takers that the workers' tables would not fit.
func (c *calibration) affordSamples(items []*newItem) error {
	vectors := 10 + cdm.MaxAttributes
	var searched, transposed int
	for _, m := range c.blocks {
		searched = max(searched, m.largest)
		transposed = max(transposed, min(len(m.subsets), mostTransposed))
	}
	if c.blocks == nil {
		searched = mostScreened
		vectors += c.moments.Dimensions
	}
	most := 0.0
	for _, item := range items {
		patterns := float64(int(1) << max(searched, len(item.known)))
		most = max(most, float64(item.takers.count())*(float64(vectors+transposed)+3*patterns)+3*patterns*patterns)
	}
	return c.job.Afford(8*most*float64(min(c.job.Threads, len(items))), "the takers of the new items")
}

// zeros returns n zeros, in old memory if there is enough.
func zeros(old []float64, n int) []float64 { return append(old[:0], make([]float64, n)...) }

func (s *sample) load(t takers) {
	s.persons = append(append(s.persons[:0], t[0]...), t[1]...)
	s.wrong = len(t[0])
	s.transposedFrom = nil
	for _, vector := range []*[]float64{&s.weights, &s.likelihood, &s.first, &s.second, &s.scaled} {
		*vector = zeros(*vector, kernel.Pad(len(s.persons)))
	}
	for i, person := range s.persons {
		s.weights[i] = s.data.Weight(int(person))
	}
	own := response.Data{Weights: s.weights, Sampled: s.data.Sampled}
	s.designEffect = own.DesignEffect(func(int) bool { return true })
	floats.Scale(1/s.designEffect, s.weights)
	s.total = floats.Sum(s.weights)
}

// table returns a table of zeros, in memory that it takes over from the last such table.
func (s *sample) table(memory *[]float64, rows int) engine.Table {
	*memory = zeros(*memory, rows*len(s.weights))
	return engine.Table{Points: len(s.persons), Width: len(s.weights), Values: *memory}
}

// gather returns a row of the takers' moments for each subset. It lasts until the next call.
func (s *sample) gather(m *marginals, subsets []uint32, modal bool) engine.Table {
	moments := m.posterior
	if modal {
		moments = m.modal
	}
	t := s.table(&s.gathered, len(subsets))
	if len(m.subsets) > mostTransposed {
		for r, subset := range subsets {
			row := t.Row(r)
			column := moments[m.column[subset]:]
			for i, person := range s.persons {
				row[i] = column[m.rowOf(i, person)*len(m.subsets)]
			}
		}
		return t
	}
	if s.transposedFrom != &moments[0] {
		s.transpose(m, moments)
	}
	for r, subset := range subsets {
		copy(t.Row(r), s.transposed.Row(m.column[subset]))
	}
	return t
}

// mostTransposed is the number of subsets, all those of 8 attributes, up to which a search reads most of them.
// The takers' moments are then copied once, to where each subset's stand together.
const mostTransposed = 256

func (s *sample) transpose(m *marginals, moments []float64) {
	s.transposedFrom = &moments[0]
	s.transposed = s.table(&s.transposed.Values, len(m.subsets))
	for i, person := range s.persons {
		for column, moment := range moments[m.rowOf(i, person)*len(m.subsets):][:len(m.subsets)] {
			s.transposed.Values[column*s.transposed.Width+i] = moment
		}
	}
}

// patterns returns the takers' probabilities of each pattern of a Q-vector, from
// their moments by inclusion and exclusion. It lasts until the next call.
func (s *sample) patterns(m *marginals, q []int, modal bool) engine.Table {
	t := s.gather(m, m.subsetsOf(q), modal)
	for bit := 1; bit < t.Len(); bit *= 2 {
		for from := 0; from < t.Len(); from += 2 * bit {
			floats.Sub(t.Rows(from, bit).Values, t.Rows(from+bit, bit).Values)
		}
	}
	return t
}

// attributesIn returns the size of the Q-vector whose patterns are a table's rows.
func attributesIn(patterns engine.Table) int { return bits.TrailingZeros(uint(patterns.Len())) }

// pool adds up the patterns that share a cell of the rule.
func (s *sample) pool(patterns engine.Table, r rule.Rule) engine.Table {
	if r.Cells() == patterns.Len() {
		return patterns
	}
	cells := s.table(&s.pooled, r.Cells())
	for pattern := range patterns.Len() {
		floats.Add(cells.Row(r.Cell(pattern)), patterns.Row(pattern))
	}
	return cells
}

// count spreads the right answers and all answers over the cells, by the takers' probabilities before they answered.
func (s *sample) count(cells engine.Table) (right, total []float64) {
	right = make([]float64, cells.Len())
	total = make([]float64, cells.Len())
	copy(s.first, s.weights)
	clear(s.first[:s.wrong])
	dots(right, cells, s.first)
	dots(total, cells, s.weights)
	return right, total
}

// combine sets dst to the sum of the table's rows, each times its coefficient.
func combine(dst []float64, t engine.Table, coefficients []float64) {
	clear(dst)
	kernel.Double.Combine(dst, t.Values, t.Width, everyRow[:len(coefficients)], coefficients)
}

// dots sets dst to the dot products of v with the table's first rows.
func dots(dst []float64, t engine.Table, v []float64) {
	kernel.Double.Dots(dst, t.Values, t.Width, everyRow[:len(dst)], v)
}

// gram sets dst to Σᵢ vᵢ·tᵢ·tᵢᵀ over the table's columns, in both triangles.
func (s *sample) gram(dst *engine.Symmetric, t engine.Table, v []float64) {
	dst.Reset(t.Len())
	for a := range dst.N {
		floats.MulTo(s.scaled, v, t.Rows(a, 1).Values)
		dots(dst.Values[a*dst.N:][:a+1], t, s.scaled)
		for b := range a {
			dst.Values[b*dst.N+a] = dst.Values[a*dst.N+b]
		}
	}
}

// predict sets each answer's likelihood, given each cell's chance of success.
func (s *sample) predict(cells engine.Table, p []float64) {
	combine(s.likelihood, cells, p)
	for i, right := range s.likelihood[:s.wrong] {
		s.likelihood[i] = 1 - right
	}
	// The padding needs a likelihood with a finite logarithm and derivatives.
	for i := len(s.persons); i < len(s.likelihood); i++ {
		s.likelihood[i] = 0.5
	}
}

// logLikelihood adds up the logarithms of the answers' likelihoods.
func (s *sample) logLikelihood() float64 {
	copy(s.scaled, s.likelihood)
	kernel.Double.Log(s.scaled)
	return floats.Dot(s.weights, s.scaled)
}

// expect is the E step: the expected right answers and all answers in each cell.
// A taker with the prior w_c is in cell c with the probability w_c·P(answer | c) / P(answer).
func (s *sample) expect(cells engine.Table, p, right, total []float64) {
	s.predict(cells, p)
	floats.DivTo(s.first, s.weights, s.likelihood)
	clear(s.second)
	copy(s.second, s.first[:s.wrong])
	clear(s.first[:s.wrong])
	dots(right, cells, s.first)
	dots(total, cells, s.second)
	for cell, chance := range p {
		right[cell] = max(0, right[cell]*chance)
		total[cell] = max(0, total[cell]*(1-chance)) + right[cell]
	}
}
