package fit

import (
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/cdm/internal/propagate"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/work"
)

// propagation is EM with belief propagation for its E step, as an [engine.Step].
type propagation struct {
	*items
	ability    higherorder.Estimator
	network    *propagate.Network
	parameters *propagate.Parameters
	graphs     []propagate.Graph // by person
	// batches cuts the persons into runs whose counts are summed in one go. It
	// depends on the data alone, so results do not depend on the number of threads.
	batches []engine.Span
	workers work.PerWorker[worker]
	counts  *propagate.Counts
	// best is the highest objective up to each step of the present run.
	best []float64
}

type worker struct {
	*propagate.Solver
	counts *propagate.Counts
}

// propagateBeliefs fits the model in time and memory that follow the answers.
func propagateBeliefs(job *work.Job, p *Problem) (*Result, error) {
	b, err := newPropagation(job, p)
	if err != nil {
		return nil, err
	}
	estimate, err := b.explore()
	if err != nil {
		return nil, err
	}
	resume := func(control engine.Control) (err error) {
		b.best = nil
		estimate, err = engine.Resume(job, b, estimate, control)
		return err
	}
	fitRoughly := func() error { return resume(b.rough(toPlaceCounts, estimate.Iterations)) }
	if err := b.settlePriors(fitRoughly); err != nil {
		return nil, err
	}
	for again := true; again; again = b.protect() {
		if err := resume(p.Control); err != nil {
			return nil, err
		}
	}
	if swapped := b.reversed(); slices.Contains(swapped, true) {
		b.swapItems(estimate.X, swapped)
		b.swapAbility(estimate.X, swapped)
		if err := resume(p.Control); err != nil {
			return nil, err
		}
	}
	return b.conclude(estimate)
}

func newPropagation(job *work.Job, p *Problem) (*propagation, error) {
	d := newDesign(p)
	b := &propagation{ability: d.abilityEstimator()}
	steps := make([]propagate.Item, len(p.Items))
	cells := 0
	bytes := 0.0
	for i, item := range p.Items {
		steps[i] = propagate.Item{Kind: item.Kind, Needs: item.Needs}
		cells += d.shapeOf[i].Cells()
		bytes += propagate.Bytes(len(item.Needs)) * float64(min(p.Data.Tallies[i].N, p.Data.Cells))
	}
	// Each cell has its probabilities, counts and priors, and some twenty copies in the history of the acceleration.
	const bytesPerCell = 400
	bytes += bytesPerCell * float64(cells)
	if err := job.Afford(bytes, "the messages between items and attributes"); err != nil {
		return nil, err
	}
	b.items = d.newItems(job, 0)
	b.network = propagate.NewNetwork(steps, p.Hierarchy)
	b.parameters = b.network.NewParameters()
	b.counts = b.network.NewCounts(p.Data.GroupCount())
	b.workers = work.NewPerWorker(job, func() *worker {
		return &worker{Solver: propagate.NewSolver(b.parameters), counts: b.network.NewCounts(p.Data.GroupCount())}
	})
	b.cutBatches()
	b.graphs = make([]propagate.Graph, len(p.Data.Answers))
	return b, job.Each(len(b.batches), func(w, i int) {
		for person := b.batches[i].From; person < b.batches[i].To; person++ {
			b.graphs[person] = b.workers.Get(w).Compile(p.Data.Answers[person])
		}
	})
}

// cutBatches makes up to sixteen batches with equal numbers of answers, each large enough to repay adding up its
// counts.
func (b *propagation) cutBatches() {
	const mostBatches, leastAnswers = 16, 2000
	total := b.Data.Cells + len(b.Data.Answers)
	count := min(max(total/leastAnswers, 1), mostBatches)
	from := 0
	done := 0
	for person, answers := range b.Data.Answers {
		done += len(answers) + 1
		if done*count >= total*(len(b.batches)+1) {
			b.batches = append(b.batches, engine.Span{From: from, To: person + 1})
			from = person + 1
		}
	}
}

// explore returns the start that is highest after a rough fit. There is one unless more are asked for.
func (b *propagation) explore() (best engine.Estimate, _ error) {
	for attempt := range max(1, b.Starts) {
		x := make([]float64, b.itemSize+b.ability.Size())
		b.startItems(x, attempt)
		b.startAbility(b.ability, b.population(x))
		if b.Starts <= 1 {
			return engine.Estimate{X: x}, nil
		}
		b.best = nil
		estimate, err := engine.Iterate(b.job, b, x, b.rough(toCompareStarts, 0))
		if err != nil {
			return best, err
		}
		if attempt == 0 || estimate.Beats(best) {
			best = estimate
		}
	}
	return best, nil
}

// setParameters lays x on the network, and returns the log-prior.
func (b *propagation) setParameters(x []float64) (float64, error) {
	b.parameters.Population = b.ability.Model(b.population(x)).Tables()
	logPrior, err := b.evaluate(x, b.parameters.SetItem)
	return logPrior + b.ability.LogPrior(b.population(x)), err
}

func (b *propagation) Evaluate(x []float64) (float64, error) {
	logPrior, err := b.setParameters(x)
	if err != nil {
		return 0, err
	}
	b.counts.Clear()
	err = b.job.Ordered(len(b.batches), func(w, i int) {
		own := b.workers.Get(w)
		own.counts.Clear()
		for person := b.batches[i].From; person < b.batches[i].To && b.job.Err() == nil; person++ {
			if len(b.Data.Answers[person]) > 0 {
				own.Expect(&b.graphs[person], b.Data.GroupOf(person), b.Data.Weight(person), own.counts)
			}
		}
	}, func(w, _ int) { b.counts.Add(b.workers.Get(w).counts) })
	objective := b.counts.LogLikelihood + logPrior
	best := objective
	if n := len(b.best); n > 0 && !(objective > b.best[n-1]) {
		best = b.best[n-1]
	}
	b.best = append(b.best, best)
	return objective, err
}

func (b *propagation) Update(x, next []float64) error {
	copy(next, x)
	b.ability.Maximise(b.population(next), b.counts.Population)
	return b.maximise(next, func(item int, cells *rule.Cells) {
		counts := b.network.Rows(b.counts.Items, item)
		for cell, right := range counts.Right {
			cells.Right[cell] = right
			cells.Total[cell] = counts.Total(cell)
		}
	})
}

// Noise allows for messages that lag behind the parameters.
func (b *propagation) Noise() float64 { return 1e-6 * float64(b.Data.Responses()) }

func (b *propagation) Confine(x, plain []float64) {
	b.confine(x, plain)
	b.ability.Confine(b.population(x), b.population(plain))
}

// level reports whether the objective has stopped rising. The E step is
// approximate, so along a ridge the parameters can wander for ever. At the usual tolerance the
// allowance is a log-likelihood of 0.2 for every 500 parameters: what each gains over 0.03 of its error.
func (b *propagation) level() bool {
	const steps, tolerances, parameters = 10, 200, 500
	allowance := tolerances * b.Control.OrDefault().Tolerance * max(1, float64(b.itemSize)/parameters)
	n := len(b.best)
	return n > steps && b.best[n-1]-b.best[n-1-steps] < allowance
}

func (b *propagation) Distance(x, y []float64) float64 {
	if b.level() {
		return 0
	}
	return b.distance(x, y, b.ability.Distance(b.population(x), b.population(y)))
}

// Revise changes nothing, since priors are learnt between runs of EM.
func (*propagation) Revise([]float64, float64) (bool, error) { return false, nil }
