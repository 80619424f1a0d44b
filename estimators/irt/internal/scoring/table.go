package scoring

import (
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// term adds one answer's share to a row of sums.
type term func(e *evaluator, sums []float64, a *Answer)

// table holds a term for each score of each item, so that a person's sums are sums of its rows. With raters, a score
// has a row for each of the lattice's severities.
type table struct {
	*Responses
	lattice  *lattice
	firstRow []uint32 // by item
	width    int
	values   []float64
}

// tabulate returns nil where a table would not repay its cost, or would take more memory than the answers warrant.
func (r *Responses) tabulate(job *work.Job, width int, add term) (*table, error) {
	if !r.worthTabulating(job, width) {
		return nil, nil
	}
	t := &table{Responses: r, lattice: r.lattice(), firstRow: make([]uint32, len(r.Items)), width: width}
	rows := 1 // the first is zeros, for the items that the model lacks
	for i := range r.Items {
		if r.Items[i].categories > 0 {
			t.firstRow[i] = uint32(rows)
			rows += r.Items[i].categories * t.lattice.size
		}
	}
	t.values = make([]float64, rows*width)
	itemsPerTask := max(1, 128/t.lattice.size)
	evaluators := work.NewPerWorker(job, func() *evaluator { return &evaluator{} })
	return t, job.Ranges(len(r.Items), itemsPerTask, func(worker, from, to int) {
		for i := from; i < to; i++ {
			for k := range r.Items[i].categories * t.lattice.size {
				severity := t.lattice.at(k % t.lattice.size)
				answer := Answer{Item: r.Items[i], Score: k / t.lattice.size, Severity: severity}
				add(evaluators.Get(worker), t.values[(int(t.firstRow[i])+k)*width:][:width], &answer)
			}
		}
	})
}

func (r *Responses) worthTabulating(job *work.Job, width int) bool {
	const (
		// A row costs as much as evaluating about two answers, since a person's own nodes are fewer.
		leastAnswersPerRow = 4
		// A table of this size stays in the processor's cache. A larger one may take as much as the answers do twice.
		smallTable     = 8 << 20
		bytesPerAnswer = 8
	)
	rows := 0.0
	for i := range r.Items {
		rows += float64(r.Items[i].categories)
	}
	rows *= float64(r.lattice().size)
	answers := float64(r.Data.Cells)
	bytes := 8 * rows * float64(width)
	return answers >= leastAnswersPerRow*rows && bytes <= max(smallTable, bytesPerAnswer*answers) &&
		job.Afford(bytes, "the items' table") == nil
}

// sumRows sets the scorer's sums to a person's, and returns them.
func (s *scorer) sumRows(t *table, person int) []float64 {
	cells := t.Data.Answers[person]
	if t.Severities != nil || len(cells) == 0 {
		return s.blendRows(t, person)
	}
	rows := resize(&s.rows, len(cells))
	for i, cell := range cells {
		rows[i] = t.firstRow[cell.Item()]
		if rows[i] > 0 {
			rows[i] += uint32(cell.Score())
		}
	}
	kernel.Double.Sum(resize(&s.sums, t.width), t.values, rows)
	return s.sums
}

// blendRows is sumRows for answers with raters, each of which is a weighted sum of rows.
func (s *scorer) blendRows(t *table, person int) []float64 {
	s.rows = s.rows[:0]
	s.blend = s.blend[:0]
	for i, cell := range t.Data.Answers[person] {
		if t.firstRow[cell.Item()] == 0 {
			continue
		}
		first, weights := t.lattice.around(int(t.Data.RatedBy[person][i]))
		first += int(t.firstRow[cell.Item()]) + cell.Score()*t.lattice.size
		for k := range weights {
			s.rows = append(s.rows, uint32(first+k))
		}
		s.blend = append(s.blend, weights...)
	}
	sums := zeros(&s.sums, t.width)
	if len(s.rows) > 0 {
		kernel.Double.Combine(sums, t.values, t.width, s.rows, s.blend)
	}
	return sums
}
