package calibrate

import (
	"math"
	"math/bits"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/response"
)

// fit is an item's parameters under one Q-vector. It is also the EM step that finds them.
type fit struct {
	cdm.Estimate
	*sample
	// patterns and cells are the takers' probabilities before they answered the item.
	patterns, cells engine.Table
	p, other        []float64 // each cell's chance of success, and room for a second such
	converged       bool
}

// newFit starts from an additive item whose chance of success runs from 0.3 to 0.7.
func (c *calibration) newFit(s *sample, attributes int) *fit {
	r := rule.New(c.Model, attributes, c.Monotone)
	f := &fit{
		Estimate: cdm.Estimate{Rule: r, X: make([]float64, r.Size()), Cells: rule.NewCells(r)},
		sample:   s,
		p:        make([]float64, r.Cells()),
		other:    make([]float64, r.Cells()),
	}
	r.Start(f.X, func(pattern int) float64 {
		return 0.3 + 0.4*float64(bits.OnesCount(uint(pattern)))/float64(attributes)
	})
	return f
}

func (f *fit) setPatterns(patterns engine.Table) {
	f.patterns = patterns
	f.cells = f.pool(patterns, f.Rule)
}

// estimate runs EM on one item, with each taker's posterior from the old items as their prior.
func (c *calibration) estimate(s *sample, patterns engine.Table, tolerance float64) *fit {
	f := c.newFit(s, attributesIn(patterns))
	f.setPatterns(patterns)
	dots(f.Cells.Total, f.cells, s.weights)
	constant := s.wrong == 0 || s.wrong == len(s.persons)
	for cell, takers := range f.Cells.Total {
		f.Cells.Prior[cell] = takers > rule.Empty && rule.NeedsPrior(c.Prior, takers, constant)
	}
	// The step cannot fail, and the caller's loop reports a cancelled job.
	control := engine.Control{Tolerance: tolerance, MaxIterations: c.MaxIterations}
	estimate, _ := engine.Iterate(c.job.Quiet(), f, f.X, control)
	f.settle(estimate.X, estimate.Termination)
	return f
}

func (f *fit) settle(x []float64, termination engine.Termination) {
	f.X = x
	f.converged = termination.Converged()
	f.Rule.Probabilities(f.X, f.p)
}

// Evaluate is the E step.
func (f *fit) Evaluate(x []float64) (float64, error) {
	f.Rule.Probabilities(x, f.p)
	f.expect(f.cells, f.p, f.Cells.Right, f.Cells.Total)
	return f.logLikelihood() + f.Cells.LogPrior(f.p), nil
}

// Update is the M step.
func (f *fit) Update(x, next []float64) error {
	copy(next, x)
	f.Cells.Maximise(f.Rule, next)
	return nil
}

// Noise is the rounding error of a sum over the answers.
func (f *fit) Noise() float64 { return 1e-12 * f.total }

// Confine makes extrapolated parameters valid.
func (f *fit) Confine(x, plain []float64) { f.Rule.Confine(x, plain) }

// Distance is the largest change in a chance of success, scaled down for the cells that hold too few takers to fix it.
func (f *fit) Distance(x, y []float64) (distance float64) {
	const enoughTakers = 10
	f.Rule.Probabilities(x, f.p)
	f.Rule.Probabilities(y, f.other)
	for cell, takers := range f.Cells.Total {
		distance = max(distance, math.Abs(f.p[cell]-f.other[cell])*min(1, takers/enoughTakers))
	}
	return distance
}

// Revise changes nothing.
func (f *fit) Revise([]float64, float64) (bool, error) { return false, nil }

// describe returns the item with its estimates.
func (c *calibration) describe(item *newItem, q []int, f *fit) cdm.Item {
	names := make([]string, len(q))
	for i, attribute := range q {
		names[i] = c.attributes[attribute]
	}
	it := cdm.NewItem(item.id, c.Model, c.link, names)
	if !c.SkipErrors {
		f.Covariance = f.covariance()
	}
	f.Persons = f.expectedTakers()
	reached := make([]bool, len(f.Persons))
	for pattern, takers := range f.Persons {
		reached[pattern] = takers > rule.Empty
	}
	filled := c.Model == cdm.GDINA && rule.FillUnreached(f.X, reached)
	it.Flags = response.NotConverged.If(!f.converged)
	f.Describe(&it, item.tally)
	for pattern := 0; filled && pattern < len(reached); pattern++ {
		it.Patterns[pattern].Flags |= response.NotIdentified.If(!reached[pattern])
	}
	it.Flags |= response.NotIdentified.If(filled)
	return it
}

// expectedTakers returns the expected number of takers with each pattern.
func (f *fit) expectedTakers() []float64 {
	p := make([]float64, f.patterns.Len())
	for pattern := range p {
		p[pattern] = f.p[f.Rule.Cell(pattern)]
	}
	right := make([]float64, len(p))
	takers := make([]float64, len(p))
	f.expect(f.patterns, p, right, takers)
	for pattern := range takers {
		takers[pattern] *= f.designEffect
	}
	return takers
}

// covariance inverts the information Σ ∇L·∇Lᵀ/L² over the answers' likelihoods
// L, plus the prior's. It takes the bank and the Q-vector as known.
func (f *fit) covariance() *engine.Symmetric {
	f.predict(f.cells, f.p)
	for i, l := range f.likelihood {
		f.first[i] = f.weights[i] / (l * l)
	}
	// Both tables have a row for each parameter: the derivatives of the cells' and of the takers' chances of success.
	byCell := engine.NewTable(len(f.X), len(f.p))
	gradient := make([]float64, len(f.X))
	for cell, p := range f.p {
		if rule.AtBoundary(p) || f.Cells.Total[cell] <= rule.Empty {
			continue
		}
		f.Rule.Gradient(f.X, cell, gradient)
		for k, g := range gradient {
			byCell.Row(k)[cell] = g
		}
	}
	byTaker := engine.NewTable(len(f.X), len(f.persons))
	for k := range f.X {
		combine(byTaker.Rows(k, 1).Values, f.cells, byCell.Row(k))
	}
	var fromAnswers engine.Symmetric
	f.gram(&fromAnswers, byTaker, f.first)
	information := f.Cells.PriorInformation(f.Rule, f.X)
	information.AddBlock(engine.Span{To: len(f.X)}, fromAnswers)
	information.Invert()
	return &information
}
