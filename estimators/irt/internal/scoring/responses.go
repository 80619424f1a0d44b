package scoring

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Responses is a set of responses and the parameters that go with it. Every score must be one that its item has.
type Responses struct {
	Data *response.Data
	// Items is parallel to the data's items.
	Items []Item
	// Severities is parallel to the data's raters, or nil.
	Severities []float64
}

// Estimate is an ability and its standard error. Both are NaN where there is none.
type Estimate struct{ Theta, SE float64 }

var noEstimate = Estimate{math.NaN(), math.NaN()}

// personsPerTask is few enough that a task of long answer lists still ends soon after an interrupt.
const personsPerTask = 64

// Answers returns a person's answers to the items that the model has, in the memory of room.
func (r *Responses) Answers(person int, room []Answer) []Answer {
	answers := room[:0]
	for i := range r.Data.Answers[person] {
		if answer := r.answer(person, i); answer.categories > 0 {
			answers = append(answers, answer)
		}
	}
	return answers
}

// answer returns a person's i-th answer.
func (r *Responses) answer(person, i int) Answer {
	cell := r.Data.Answers[person][i]
	answer := Answer{Item: r.Items[cell.Item()], Score: cell.Score()}
	if r.Severities != nil {
		answer.Severity = r.Severities[r.Data.RatedBy[person][i]]
	}
	return answer
}

// resolution returns what a person's answers ask of a grid.
func (r *Responses) resolution(person int) (res resolution) {
	for _, cell := range r.Data.Answers[person] {
		res.add(&r.Items[cell.Item()])
	}
	return res
}

// term adds one answer's share to a row of sums.
type term func(e *evaluator, sums []float64, a *Answer)

// table holds a term for each score of each item, so that a person's sums are sums of its rows.
type table struct {
	firstRow []uint32 // by item
	values   []float64
}

// tabulate returns nil where a table would not repay its cost, or would take more memory than the answers warrant.
func (r *Responses) tabulate(job *work.Job, width int, add term) (*table, error) {
	if !r.worthTabulating(job, width) {
		return nil, nil
	}
	t := &table{firstRow: make([]uint32, len(r.Items))}
	rows := 1 // the first is zeros, for the items that the model lacks
	for i := range r.Items {
		if r.Items[i].categories > 0 {
			t.firstRow[i] = uint32(rows)
			rows += r.Items[i].categories
		}
	}
	t.values = make([]float64, rows*width)
	const itemsPerTask = 128
	evaluators := work.NewPerWorker(job, func() *evaluator { return &evaluator{} })
	return t, job.Ranges(len(r.Items), itemsPerTask, func(worker, from, to int) {
		for i := from; i < to; i++ {
			for score := range r.Items[i].categories {
				row := t.values[(int(t.firstRow[i])+score)*width:][:width]
				add(evaluators.Get(worker), row, &Answer{Item: r.Items[i], Score: score})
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
	rows := 0
	for i := range r.Items {
		rows += r.Items[i].categories
	}
	bytes := 8 * float64(rows) * float64(width)
	return r.Severities == nil && r.Data.Cells >= leastAnswersPerRow*rows &&
		bytes <= max(smallTable, bytesPerAnswer*float64(r.Data.Cells)) && job.Afford(bytes, "the items' table") == nil
}

// scorer is one goroutine's scratch space for one person at a time.
type scorer struct {
	evaluator
	// stop is asked now and then whether to give up, with the cause in err.
	stop func() error
	err  error
	work int

	denominators, numerators factors

	answers            []Answer
	bends              []bend
	rows               []uint32
	sums, nodes, logs  []float64
	abscissas, weights []float64
}

func newScorers(job *work.Job) work.PerWorker[scorer] {
	return work.NewPerWorker(job, func() *scorer { return &scorer{stop: job.Err} })
}

// sumRows sets the scorer's sums from a table.
func (s *scorer) sumRows(t *table, cells []response.Cell, width int) []float64 {
	rows := resize(&s.rows, len(cells))
	for i, cell := range cells {
		rows[i] = t.firstRow[cell.Item()]
		if rows[i] > 0 {
			rows[i] += uint32(cell.Score())
		}
	}
	if len(rows) == 0 {
		return zeros(&s.sums, width)
	}
	kernel.Double.Sum(resize(&s.sums, width), t.values, rows)
	return s.sums
}

// sumAnswers adds a term for each of the scorer's answers to sums, which it returns.
func (s *scorer) sumAnswers(sums []float64, add term) []float64 {
	for i := 0; i < len(s.answers) && s.goesOn(len(sums)); i++ {
		add(&s.evaluator, sums, &s.answers[i])
	}
	return sums
}

// goesOn counts some work, and asks stop every few milliseconds of it.
func (s *scorer) goesOn(nodes int) bool {
	const nodesBetweenStops = 1 << 20
	s.work += nodes
	if s.work > nodesBetweenStops && s.err == nil {
		s.work = 0
		s.err = s.stop()
	}
	return s.err == nil
}

// eachSum shows see the sum of a term over each person's answers. Workers call see at the same time.
func (r *Responses) eachSum(job *work.Job, width int, add term, see func(worker, person int, sums []float64)) error {
	t, err := r.tabulate(job, width, add)
	if err != nil {
		return err
	}
	scorers := newScorers(job)
	return job.Ranges(len(r.Data.Answers), personsPerTask, func(worker, from, to int) {
		s := scorers.Get(worker)
		for person := from; person < to; person++ {
			if t != nil {
				see(worker, person, s.sumRows(t, r.Data.Answers[person], width))
				continue
			}
			s.answers = r.Answers(person, s.answers)
			see(worker, person, s.sumAnswers(zeros(&s.sums, width), add))
		}
	})
}

// logLikelihoodAt returns the term log P(answer) at some nodes.
func logLikelihoodAt(nodes []float64) term {
	return func(e *evaluator, sums []float64, a *Answer) { e.addLogProbability(sums, nodes, a) }
}

// EachLogLikelihood shows see each person's log-likelihood at the nodes, which rise and are a multiple of
// [kernel.Block] in number. Workers call see at the same time, and it may overwrite the values.
func (r *Responses) EachLogLikelihood(job *work.Job, nodes []float64, see func(worker, person int, _ []float64)) error {
	return r.eachSum(job, len(nodes), logLikelihoodAt(nodes), see)
}

// Likelihood returns a function, for one goroutine, that sets dst to one person's log-likelihood at the nodes.
func (r *Responses) Likelihood(nodes []float64) func(person int, dst []float64) {
	s := &scorer{stop: func() error { return nil }}
	return func(person int, dst []float64) {
		s.answers = r.Answers(person, s.answers)
		clear(dst)
		s.sumAnswers(dst, logLikelihoodAt(nodes))
	}
}
