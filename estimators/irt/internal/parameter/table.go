// Package parameter holds the table of an item response model's parameters, their
// priors, and the M step of its items. It knows nothing of the population.
//
// The values are a vector x with an element for each row of the table. Items
// refer to rows by index, so a slope or a step that items share, and one that
// an anchor fixes, need no code of their own. Populations and raters add their
// rows after the items'.
package parameter

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

// Parameter is one row of a [Table].
type Parameter struct {
	Low, High float64
	Prior     Prior
	Fixed     bool
	// Shared says that several items refer to it.
	Shared bool
}

// AtBound reports whether a free parameter has reached one of its bounds, to a thousandth of that bound.
func (p *Parameter) AtBound(value float64) bool {
	const near = 1e-3
	return !p.Fixed && (value <= p.Low+near*math.Abs(p.Low) || value >= p.High-near*math.Abs(p.High))
}

// Clamp returns the nearest value within a free parameter's bounds.
func (p *Parameter) Clamp(value float64) float64 {
	switch {
	case p.Fixed:
		return value
	case value < p.Low:
		return p.Low
	case value > p.High:
		return p.High
	}
	return value
}

// Table is the parameters of one fit.
type Table struct {
	Parameters []Parameter
	Items      []Item
	// Thin says that the bank is large and most of its items have too few answers to stand alone.
	Thin bool

	// sharers lists, for each set of shared parameters, the items that refer to it.
	sharers [][]int
	// runaways lists the items that have run away at some time.
	runaways   []int
	anyNominal bool
	averaging  bool
	priors     *itemPriors // nil under maximum likelihood
	job        *work.Job
	scorers    work.PerWorker[scorer]
}

// Add appends a row to the table and its value to x. It returns the row's index.
func (t *Table) Add(x *[]float64, p Parameter, value float64) int {
	t.Parameters = append(t.Parameters, p)
	*x = append(*x, value)
	return len(t.Parameters) - 1
}

// Free returns the number of parameters that are estimated.
func (t *Table) Free() (n int) {
	for i := range t.Parameters {
		if !t.Parameters[i].Fixed {
			n++
		}
	}
	return n
}

// Item is an item's references into the table, and what the last M step found of it.
type Item struct {
	Model *itemmodel.Model
	Steps int
	// Index gives the row of each of the curve's parameters.
	Index []int32
	// Anchor says that the item's parameters were given.
	Anchor bool
	// Regularised says that the item has the learnt prior.
	Regularised bool
	// Evidence is of the expected counts at the last M step.
	Evidence Evidence
	// Spread is the posterior covariance of a thin item, if the table is told to [Table.Average].
	Spread itemmodel.Spread

	answered bool
	// needsPrior says that the item is regularised whenever it is estimated.
	needsPrior bool
	// runaway marks an item that got its prior on the way to a step function.
	runaway bool
	// reversed marks an item whose slope's prior is on the negative side.
	reversed bool
	// changes counts how often it has changed sides.
	changes uint8
}

// Curve returns the item at x. Its parameters are a copy, in room if that is large enough.
func (it *Item) Curve(x, room []float64) itemmodel.Curve {
	return itemmodel.Curve{Model: it.Model, Steps: it.Steps, Parameters: it.values(x, room)}
}

// values returns the parameters of [Item.Curve].
func (it *Item) values(x, room []float64) []float64 {
	room = room[:0]
	for _, i := range it.Index {
		room = append(room, x[i])
	}
	return room
}

// TwoParameter reports whether the item is σ(a·θ + d).
func (it *Item) TwoParameter() bool { return len(it.Index) == 2 }

// Slope returns the item's first slope at x.
func (it *Item) Slope(x []float64) float64 { return x[it.Index[0]] }

// Store writes an item's parameters into x, but for those that are fixed.
func (t *Table) Store(x []float64, item int, parameters []float64) {
	for k, i := range t.Items[item].Index {
		if !t.Parameters[i].Fixed {
			x[i] = parameters[k]
		}
	}
}

// OwnFree returns the number of free parameters that an item has to itself.
func (t *Table) OwnFree(item int) (n int) {
	for _, i := range t.Items[item].Index {
		if p := &t.Parameters[i]; !p.Fixed && !p.Shared {
			n++
		}
	}
	return n
}

// Sharers lists, for each set of free shared parameters, the items that refer to it.
func (t *Table) Sharers() [][]int { return t.sharers }

// itemsPerTask is enough items to repay handing them to a worker.
const itemsPerTask = 256

// eachItem visits every item with the worker's own scorer. If the job is cancelled it may stop short, which the
// iteration then finds from the job.
func (t *Table) eachItem(visit func(s *scorer, item int)) {
	_ = t.job.Ranges(len(t.Items), itemsPerTask, func(worker, from, to int) {
		s := t.scorers.Get(worker)
		for item := from; item < to; item++ {
			visit(s, item)
		}
	})
}

// sumItems is eachItem for a sum, which does not depend on the threads.
func (t *Table) sumItems(term func(s *scorer, item int) float64) float64 {
	sums := make([]float64, len(t.Items)/itemsPerTask+1)
	_ = t.job.Ranges(len(t.Items), itemsPerTask, func(worker, from, to int) {
		s := t.scorers.Get(worker)
		sum := 0.0
		for item := from; item < to; item++ {
			sum += term(s, item)
		}
		sums[from/itemsPerTask] = sum
	})
	return floats.Sum(sums)
}
