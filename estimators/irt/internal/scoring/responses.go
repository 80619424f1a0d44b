package scoring

import (
	"math"
	"sync"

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

	latticeOnce sync.Once
	madeLattice *lattice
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
	blend              []float64
}

func newScorers(job *work.Job) work.PerWorker[scorer] {
	return work.NewPerWorker(job, func() *scorer { return &scorer{stop: job.Err} })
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
		for person := from; person < to; person++ {
			see(worker, person, r.sum(scorers.Get(worker), t, person, width, add))
		}
	})
}

// sum returns the sum of a term over a person's answers, from its table unless that is nil.
func (r *Responses) sum(s *scorer, t *table, person, width int, add term) []float64 {
	if t != nil {
		return s.sumRows(t, person)
	}
	s.answers = r.Answers(person, s.answers)
	return s.sumAnswers(zeros(&s.sums, width), add)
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

// LogLikelihoods gives one person's log-likelihood at a time, in any order. It is valid until the next call, and
// may be overwritten.
type LogLikelihoods func(person int) []float64

// Likelihoods prepares the log-likelihood at the nodes, and returns a way to get it for each goroutine.
func (r *Responses) Likelihoods(job *work.Job, nodes []float64) (func() LogLikelihoods, error) {
	add := logLikelihoodAt(nodes)
	t, err := r.tabulate(job, len(nodes), add)
	return func() LogLikelihoods {
		s := &scorer{stop: func() error { return nil }}
		return func(person int) []float64 { return r.sum(s, t, person, len(nodes), add) }
	}, err
}
