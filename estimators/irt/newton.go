package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// climber takes Fisher scoring steps on one item's expected counts.
type climber struct {
	sheet
	gradient, step, trial, weights, weighted []float64
	fisher                                   engine.Symmetric
}

// parameterRows lists the rows of a table with one for each parameter of the largest item.
var parameterRows = kernel.Sequence(64)

// slopes sets s to the complete-data scores, from the probabilities p, and
// gradient to that of the expected log-posterior.
func (w *climber) slopes(u *unknown, c curve, p, counts engine.Table) {
	w.differentiate(c, p)
	for score := range c.steps + 1 {
		floats.Mul(w.s.Row(score), w.nodes)
	}
	n := len(c.parameters)
	w.gradient = append(w.gradient[:0], c.parameters...)
	kernel.Double.Dots(w.gradient, w.s.Values, len(counts.Values), parameterRows[:n], counts.Values)
	for k, value := range c.parameters {
		_, gradient, _ := u.prior(k, value)
		w.gradient[k] += gradient
	}
}

// inform sets fisher to the expected complete-data information, after slopes.
func (w *climber) inform(u *unknown, c curve, p, counts engine.Table) {
	size := len(counts.Values)
	w.weights, w.weighted = append(w.weights[:0], p.Values...), append(w.weighted[:0], p.Values...)
	persons := w.weighted[:p.Width]
	kernel.Double.Sum(persons, counts.Values, parameterRows[:c.steps+1])
	for from := 0; from < size; from += p.Width {
		floats.Mul(w.weights[from:from+p.Width], persons)
	}
	w.fisher.Reset(len(c.parameters))
	for k, value := range c.parameters {
		floats.MulTo(w.weighted, w.weights, w.s.Values[k*size:][:size])
		kernel.Double.Dots(w.fisher.Values[k*w.fisher.N:], w.s.Values, size, parameterRows[:k+1], w.weighted)
		_, _, curvature := u.prior(k, value)
		*w.fisher.At(k, k) += curvature
	}
}

// direction sets step, leaving alone what is fixed or is pushed against its bound.
func (w *climber) direction(u *unknown, c curve, p, counts engine.Table) (size float64) {
	w.slopes(u, c, p, counts)
	w.inform(u, c, p, counts)
	u.slopeFirmness, u.stepFirmness = *w.fisher.At(0, 0), math.Inf(1)
	w.step = append(w.step[:0], w.gradient...)
	for k, value := range c.parameters {
		if 1 <= k && k <= c.steps {
			u.stepFirmness = min(u.stepFirmness, *w.fisher.At(k, k))
		}
		*w.fisher.At(k, k) = *w.fisher.At(k, k)*(1+1e-9) + 1e-9
		if k < u.first || u.atBound(k, value) && (w.step[k] > 0) == (value > 0.5) {
			w.fisher.Hold(k)
			w.step[k] = 0
		}
	}
	if !w.fisher.Solve(w.step) {
		clear(w.step)
	}
	for k, change := range w.step {
		if k > c.steps {
			change /= min(0.2, 2*c.floor()) // a floor matters in proportion to its size
		}
		size = max(size, math.Abs(change))
	}
	return size
}

func (w *climber) objective(u *unknown, c curve, counts engine.Table) float64 {
	w.evaluate(c)
	w.p.Log()
	return floats.Dot(w.p.Values, counts.Values) + u.logPrior(c.parameters)
}

// climb moves the curve, whose probabilities are p, towards the maximum of its
// expected log-posterior. Near there one step is as good as many (Lange 1995);
// a long step is halved until it gains.
func (w *climber) climb(u *unknown, c curve, p, counts engine.Table) {
	const (
		safeStep, longestStep   = 0.1, 2.0
		mostSteps, mostHalvings = 4, 12
	)
	w.trial = append(w.trial[:0], c.parameters...)
	trial := curve{c.kind, c.steps, w.trial}
	for range mostSteps {
		if w.direction(u, c, p, counts) < safeStep {
			floats.Add(c.parameters, w.step)
			u.confine(c.parameters)
			return
		}
		before, length := w.objective(u, c, counts), min(1, longestStep/floats.Norm(w.step, math.Inf(1)))
		for halvings := 0; ; halvings, length = halvings+1, length/2 {
			if halvings == mostHalvings {
				return
			}
			floats.AddScaledTo(trial.parameters, c.parameters, length, w.step)
			u.confine(trial.parameters)
			if w.objective(u, trial, counts) >= before {
				break
			}
		}
		copy(c.parameters, trial.parameters)
		w.evaluate(c)
		p = w.p
	}
}
