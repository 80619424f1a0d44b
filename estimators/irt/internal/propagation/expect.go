package propagation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Expectations are the results of an E step: weighted sums over the persons who answered.
type Expectations struct {
	LogLikelihood float64
	// Counts is the expected number of persons at each score of each item, and each node of its axis.
	Counts engine.Table
	Sums
	Demand Demand
}

// Sums are the expectations on which the axes and the populations depend. They are of η, θ less its prior mean.
type Sums struct {
	Groups   []CoreSums
	Testlets []TestletSums
	Axes     []AxisSums
	// all holds every sum above, so that they are cleared and added up in one go.
	all []float64
}

// CoreSums is for the core in one group.
type CoreSums struct {
	Persons *float64
	// First is Σ E[η] and Second is Σ E[η·ηᵀ].
	First  []float64
	Second engine.Symmetric
	// Precision is Σ τ·w·wᵀ over the sites: what the answers would say of θ, were they normal.
	Precision engine.Symmetric
}

// TestletSums is as [CoreSums], over the persons of all groups who met one testlet.
type TestletSums struct{ Persons, First, Second, Precision *float64 }

// AxisSums is for one axis.
type AxisSums struct {
	// Gradient is that of the log-likelihood by the axis's weights. It is nil for an axis on one dimension.
	Gradient []float64
	// Precision is Σ τ over the axis's sites.
	Precision *float64
}

func newSums(m Model) Sums {
	core := m.Groups[0].Core.N
	testlets := len(m.Groups[0].Testlets)
	size := len(m.Groups)*(1+core+2*core*core) + 4*testlets
	for _, axis := range m.Axes {
		size += 1 + len(axis.Weights)
	}
	s := Sums{all: make([]float64, size)}
	rest := s.all
	take := func(n int) (taken []float64) {
		taken = rest[:n]
		rest = rest[n:]
		return taken
	}
	one := func() *float64 { return &take(1)[0] }
	matrix := func() engine.Symmetric { return engine.Symmetric{N: core, Values: take(core * core)} }
	for range m.Groups {
		s.Groups = append(s.Groups, CoreSums{Persons: one(), First: take(core), Second: matrix(), Precision: matrix()})
	}
	for range testlets {
		s.Testlets = append(s.Testlets, TestletSums{Persons: one(), First: one(), Second: one(), Precision: one()})
	}
	for _, axis := range m.Axes {
		sums := AxisSums{Precision: one()}
		if len(axis.Weights) > 1 {
			sums.Gradient = take(len(axis.Weights))
		}
		s.Axes = append(s.Axes, sums)
	}
	return s
}

// expecter is one worker's share of an E step.
type expecter[T kernel.Float] struct {
	*Solver[T]
	sums   Sums
	counts []T
	loglik float64
}

// Expect is the E step. It brings the sites up to date.
func (t *Tables[T]) Expect(job *work.Job, sites *Sites, accuracy Accuracy) (*Expectations, error) {
	e := &Expectations{
		Counts: engine.NewTable(t.layout.Rows(), t.grid.Points),
		Sums:   newSums(t.model),
		Demand: t.steepness,
	}
	workers := work.NewPerWorker(job, func() *expecter[T] {
		return &expecter[T]{Solver: t.NewSolver(), sums: newSums(t.model), counts: make([]T, len(t.logP))}
	})
	data := t.layout.Data
	return e, job.Ordered(len(t.layout.blocks), func(worker, i int) {
		w := workers.Get(worker)
		b := &t.layout.blocks[i]
		clear(w.counts)
		clear(w.sums.all)
		w.loglik = 0
		for person := b.from; person < b.to && (person%16 != 0 || job.Err() == nil); person++ {
			if len(data.Answers[person]) > 0 && data.Weight(person) > 0 {
				w.Solve(person, sites, accuracy)
				w.add(data.GroupOf(person), data.Weight(person))
			}
		}
	}, func(worker, _ int) {
		w := workers.Get(worker)
		e.LogLikelihood += w.loglik
		e.Demand.add(w.demand)
		floats.Add(e.all, w.sums.all)
		w.kernels.Accumulate(e.Counts.Values, w.counts)
	})
}

// add takes in the person whose posterior has just been found.
func (w *expecter[T]) add(group int, weight float64) {
	w.loglik += weight * w.LogLikelihood()
	points := w.grid.Points
	core := &w.sums.Groups[group]
	for i, f := range w.factors {
		t := &w.tilts[i]
		live := w.live[i*points/kernel.Block:][:t.live]
		w.kernels.Scatter(w.counts, w.rows[f.from:f.to], w.weights[i*points:][:points], T(weight/t.reshapedTotal), live)
		w.addSite(i, core, weight)
	}
	*core.Persons += weight
	for d, mean := range w.mean[:w.n] {
		core.First[d] += weight * mean
		second := core.Second.Values[d*w.n:][:d+1]
		for e, covariance := range w.row(d)[:d+1] {
			second[e] += weight * (covariance + mean*w.mean[e])
		}
	}
	for i := range w.testlets {
		t := &w.testlets[i]
		sums := &w.sums.Testlets[t.index]
		*sums.Persons += weight
		*sums.First += weight * t.mean
		*sums.Second += weight * (t.variance + t.mean*t.mean)
		*sums.Precision += weight * (t.precision - 1/w.prior.Testlets[t.index])
	}
}

func (w *expecter[T]) addSite(i int, core *CoreSums, weight float64) {
	index := int(w.factors[i].axis)
	axis := &w.axes[index]
	precision := weight * w.sites[i].precision
	for j, d := range axis.core {
		for k, e := range axis.core[:j+1] {
			core.Precision.Values[int(d)*w.n+int(e)] += precision * axis.weights[j] * axis.weights[k]
		}
	}
	if sums := &w.sums.Axes[index]; sums.Gradient != nil {
		radius := w.grid.radiuses[index]
		*sums.Precision += precision / (radius * radius)
		w.addAxisGradient(i, weight, sums.Gradient)
	}
}

// addAxisGradient adds the derivative of the person's log-likelihood by the
// weights of a factor's axis. The sites are stationary, so it is that of the
// normal integral alone: E[(ν − τ·z)·θ] = (ν − τ·E[z])·E[θ] − τ·Cov(θ, z).
func (s *Solver[T]) addAxisGradient(i int, weight float64, gradient []float64) {
	index := s.factors[i].axis
	axis := &s.axes[index]
	latest := s.sites[i]
	weight /= s.grid.radiuses[index]
	residual := weight * (latest.shift - latest.precision*s.tilts[i].mean)
	precision := weight * latest.precision
	if s.corrected {
		s.correction.addAxisGradient(&s.gaussian, axis, i, weight/math.Sqrt(s.tilts[i].variance), gradient)
	}
	var t *testlet
	if axis.testlet >= 0 {
		t = s.met(s.n + axis.testlet)
		withZ := axis.testletWeight * t.variance
		for k, e := range axis.core {
			withZ += axis.weights[k] * t.covariance[e]
		}
		gradient[len(axis.core)] += residual*(s.priorMean[s.n+axis.testlet]+t.mean) - precision*withZ
	}
	for j, d := range axis.core {
		row := s.row(int(d))
		withZ := 0.0
		for k, e := range axis.core {
			withZ += axis.weights[k] * row[e]
		}
		if t != nil {
			withZ += axis.testletWeight * t.covariance[d]
		}
		gradient[j] += residual*(s.priorMean[d]+s.mean[d]) - precision*withZ
	}
}
