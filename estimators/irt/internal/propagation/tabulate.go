package propagation

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

// Curves gives the curve of each item of the data along its axis. Workers call it at the same time.
type Curves func(item int) itemmodel.Curve

// Tables is a model on a grid, in the precision T. It is not changed by use.
type Tables[T kernel.Float] struct {
	layout *Layout
	model  Model
	grid   *Grid
	axes   []standardAxis
	priors []prior
	logP   []T
	// steepness is what the items' slopes ask of the grid.
	steepness Demand
	// guessing says that some item has a lower asymptote. Without one, every posterior is log-concave.
	guessing bool
}

// ErrCovariance is the error for a population that is not a proper distribution.
var ErrCovariance = errors.New("the correlations between the dimensions are not positive definite")

// itemsPerTask is enough items to repay handing them to a worker.
const itemsPerTask = 128

// Tabulate lays a model and its items' log-probabilities on a grid.
func Tabulate[T kernel.Float](job *work.Job, l *Layout, m Model, g *Grid, curves Curves) (*Tables[T], error) {
	if err := l.afford(job, g.Points); err != nil {
		return nil, err
	}
	t := &Tables[T]{layout: l, model: m, grid: g, logP: make([]T, l.Rows()*g.Points)}
	for _, group := range m.Groups {
		p, proper := newPrior(group)
		if !proper {
			return nil, ErrCovariance
		}
		t.priors = append(t.priors, p)
	}
	t.axes = make([]standardAxis, len(m.Axes))
	for i, axis := range m.Axes {
		t.axes[i] = newStandardAxis(axis, m.Groups[0].Core.N, g.centres[i], g.radiuses[i])
	}
	evaluators := work.NewPerWorker(job, func() *itemmodel.Evaluator {
		return &itemmodel.Evaluator{Nodes: make([]float64, g.Points)}
	})
	slopes := make([]float64, len(l.AxisOf))
	var guessing atomic.Bool
	err := job.Ranges(len(l.AxisOf), itemsPerTask, func(worker, from, to int) {
		e := evaluators.Get(worker)
		for item := from; item < to; item++ {
			curve := curves(item)
			slopes[item] = curve.Slope()
			if curve.Guessing() > 0 {
				guessing.Store(true)
			}
			g.Nodes(l.AxisOf[item], e.Nodes)
			e.Probabilities(curve).Log()
			kernel.For[T]().Round(t.logP[int(l.first[item])*g.Points:], e.P.Values)
		}
	})
	t.guessing = guessing.Load()
	for item, slope := range slopes {
		t.steepness.addSlope(g, l.AxisOf[item], slope)
	}
	return t, err
}

// Grid returns the grid.
func (t *Tables[T]) Grid() *Grid { return t.grid }

// scoringSpacing is in SDs of the narrowest posterior. It keeps the grid's error in a mean below 1e-7 SDs, so that
// a score does not depend on who else is scored.
const scoringSpacing = 1.0

// Resolve is [Tabulate] on a grid that contains and resolves every person's posterior.
func Resolve(job *work.Job, l *Layout, m Model, curves Curves) (*Tables[float64], error) {
	// The demands of the posteriors are known well before they have converged.
	rough := Accuracy{Absolute: 0.2}
	resolution := Resolution{Points: 5 * kernel.Block, Reach: 7}
	for {
		grid := NewGrid(m, resolution)
		t, err := Tabulate[float64](job, l, m, grid, curves)
		if err != nil {
			return nil, err
		}
		demand, err := t.EachPerson(job, nil, rough, func(int, int, *Solver[float64]) {}, func(int) {})
		if err != nil {
			return nil, err
		}
		resolution = grid.Widen(demand, grid.Refine(demand, scoringSpacing))
		if resolution == grid.Resolution {
			return t, nil
		}
	}
}

// EachPerson shows see the posterior of each person. Workers call see at the same time. After each
// block of persons its worker calls commit, one at a time and in the order of the blocks.
// It returns what the posteriors ask of the grid.
func (t *Tables[T]) EachPerson(
	job *work.Job, sites *Sites, accuracy Accuracy, see func(worker, person int, s *Solver[T]), commit func(worker int),
) (Demand, error) {
	solvers := work.NewPerWorker(job, t.NewSolver)
	demand := t.steepness
	err := job.Ordered(len(t.layout.blocks), func(worker, i int) {
		s := solvers.Get(worker)
		b := &t.layout.blocks[i]
		for person := b.from; person < b.to && job.Err() == nil; person++ {
			s.Solve(person, sites, accuracy)
			see(worker, person, s)
		}
	}, func(worker, _ int) {
		demand.add(solvers.Get(worker).demand)
		commit(worker)
	})
	return demand, err
}

// LogLikelihood returns the marginal log-likelihood of all the answers. It
// brings the sites, which may be nil, to their plain fixed point and corrects the result.
func (t *Tables[T]) LogLikelihood(job *work.Job, sites *Sites) (float64, error) {
	// The log-likelihood is stationary in the sites, so its error is the square of theirs.
	accuracy := Accuracy{Absolute: 1e-3}
	sum := 0.0
	parts := work.NewPerWorker(job, func() *float64 { return new(0.0) })
	_, err := t.EachPerson(job, sites, accuracy, func(worker, person int, s *Solver[T]) {
		*parts.Get(worker) += t.layout.Data.Weight(person) * (s.LogLikelihood() + s.leadingError())
	}, func(worker int) {
		sum += *parts.Get(worker)
		*parts.Get(worker) = 0
	})
	return sum, err
}

// Corrections returns the [Accuracy.Corrections] that estimates from these answers need. That is none if the bias
// without them would not matter. It also returns about the size of the uncorrected log-likelihood's error.
func (t *Tables[T]) Corrections(job *work.Job) (sweeps int, size float64) {
	const (
		// A slope's bias is about this many times the log-likelihood's error for each answer.
		biasPerError = 50
		// A bias matters from 0.002, or from 3% of a slope's usual standard error of 3/√n.
		mostBias, mostBiasTimesRoot = 0.002, 0.09
	)
	perAnswer := t.errorPerAnswer(job)
	answers := float64(t.layout.Data.Responses())
	takers := answers / float64(len(t.layout.AxisOf))
	if biasPerError*perAnswer > min(mostBias, mostBiasTimesRoot/math.Sqrt(takers)) {
		sweeps = EnoughCorrections
	}
	return sweeps, perAnswer * answers
}

// errorPerAnswer returns the mean size of the uncorrected log-likelihood's error, over a sample of the persons.
func (t *Tables[T]) errorPerAnswer(job *work.Job) float64 {
	const sample = 200
	data := t.layout.Data
	s := t.NewSolver()
	var size, answers float64
	for person := 0; person < len(data.Answers) && job.Err() == nil; person += 1 + len(data.Answers)/sample {
		s.Solve(person, nil, Accuracy{Absolute: 1e-2})
		size += data.Weight(person) * math.Abs(s.leadingError())
		answers += data.Weight(person) * float64(len(data.Answers[person]))
	}
	return size / max(answers, 1)
}
