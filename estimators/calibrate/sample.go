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

// sample is one item's answers, the wrong ones first, and a worker's room to
// compute on them. Its tables have a column for each answer. Its vectors are
// padded for the kernels with answers of no weight.
type sample struct {
	persons []int32
	wrong   int
	// weights are divided by the takers' design effect, so that total is the effective number of answers.
	weights       []float64
	total, effect float64

	likelihood, first, second, scaled []float64
	gathered, pooled, room            []float64
}

// everyRow lists the rows of any table here: the patterns of a known Q-vector, or the pairs of a candidate's.
var everyRow = kernel.Sequence(max(1<<cdm.MaxItemAttributes, 1<<(2*mostAttributes)))

func affordSamples(job *work.Job, blocks []*block, targets []*target) error {
	const vectors = 10 + cdm.MaxAttributes
	largest, most := 0, 0.0
	for _, b := range blocks {
		largest = max(largest, b.largest)
	}
	for _, t := range targets {
		patterns := float64(int(1) << max(largest, t.known.size()))
		most = max(most, float64(t.answers())*(vectors+2*patterns)+3*patterns*patterns)
	}
	return job.Afford(8*most*float64(min(job.Threads, len(targets))), "the takers of the new items")
}

func (q vector) size() int { return bits.OnesCount32(q.mask) }

func zeros(room []float64, n int) []float64 { return append(room[:0], make([]float64, n)...) }

func (s *sample) load(takers [2][]int32, data *response.Data) {
	s.persons, s.wrong = append(append(s.persons[:0], takers[0]...), takers[1]...), len(takers[0])
	for _, v := range []*[]float64{&s.weights, &s.likelihood, &s.first, &s.second, &s.scaled} {
		*v = zeros(*v, kernel.Pad(len(s.persons)))
	}
	for i, person := range s.persons {
		s.weights[i] = data.Weight(int(person))
	}
	s.effect = (&response.Data{Weights: s.weights, Sampled: data.Sampled}).DesignEffect(func(int) bool { return true })
	floats.Scale(1/s.effect, s.weights)
	s.total = floats.Sum(s.weights)
}

func (s *sample) table(room *[]float64, rows int) engine.Table {
	*room = zeros(*room, rows*len(s.weights))
	return engine.Table{Points: len(s.persons), Width: len(s.weights), Values: *room}
}

// gather returns a row of the takers' moments for each set. It lasts until the next call.
func (s *sample) gather(b *block, moments []float64, sets []uint32) engine.Table {
	t := s.table(&s.gathered, len(sets))
	for r, set := range sets {
		row, column, width := t.Row(r), moments[b.column[set]:], len(b.sets)
		for i, person := range s.persons {
			row[i] = column[int(b.row[person])*width]
		}
	}
	return t
}

// patterns returns the takers' probabilities of each pattern of a Q-vector, by inclusion and exclusion.
func (s *sample) patterns(b *block, moments []float64, mask uint32) engine.Table {
	t := s.gather(b, moments, subsets(mask))
	for bit := 1; bit < t.Len(); bit *= 2 {
		for from := 0; from < t.Len(); from += 2 * bit {
			floats.Sub(t.Rows(from, bit).Values, t.Rows(from+bit, bit).Values)
		}
	}
	return t
}

// pool adds up the patterns that share a cell of the form.
func (s *sample) pool(patterns engine.Table, form rule.Rule) engine.Table {
	if form.Cells() == patterns.Len() {
		return patterns
	}
	cells := s.table(&s.pooled, form.Cells())
	for pattern := range patterns.Len() {
		floats.Add(cells.Row(form.Cell(pattern)), patterns.Row(pattern))
	}
	return cells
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
