package calibrate

import (
	"math"
	"math/bits"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// fit is an item's parameters under one Q-vector.
type fit struct {
	cdm.Estimate
	patterns, cells engine.Table // the takers' probabilities
	p               []float64    // each cell's chance of success
	converged       bool
}

// estimate runs EM on one item, with each taker's posterior from the old items as their prior.
func (c *calibration) estimate(s *sample, q vector, tolerance float64) *fit {
	form, b := rule.New(c.Model, q.size(), c.Monotone), c.blocks[q.block]
	f := &fit{Estimate: cdm.Estimate{Rule: form, X: make([]float64, form.Size()), Cells: rule.NewCells(form)}, p: make([]float64, form.Cells())}
	f.patterns = s.patterns(b, b.assumed, q.mask)
	f.cells = s.pool(f.patterns, form)
	dots(f.Cells.Total, f.cells, s.weights)
	constant := s.wrong == 0 || s.wrong == len(s.persons)
	for cell, persons := range f.Cells.Total {
		f.Cells.Prior[cell] = persons > unreached && (c.Prior == model.Weak || c.Prior == model.Auto && (constant || persons < rule.ThinCell))
	}
	form.Start(f.X, func(pattern int) float64 { return 0.3 + 0.4*float64(bits.OnesCount(uint(pattern)))/float64(q.size()) })
	form.Probabilities(f.X, f.p)
	next, last := make([]float64, len(f.p)), 0.0
	for i := 0; i < c.MaxIterations && !f.converged && c.job.Err() == nil; i++ {
		s.expect(f.cells, f.p, f.Cells.Right, f.Cells.Total)
		f.Cells.Maximise(form, f.X)
		form.Probabilities(f.X, next)
		step := f.distance(next)
		// Steps that shrink by the ratio r add up to step/(1 − r). The margin covers a rising r.
		f.converged = step < 1e-13 || i > 1 && step < tolerance/10*(1-step/last)
		f.p, next, last = next, f.p, step
	}
	return f
}

// unreached is the expected number of takers under which a cell counts as empty.
const unreached = 1e-9

// distance is the largest change in a chance of success, scaled down for cells of under ten persons.
func (f *fit) distance(p []float64) (distance float64) {
	for cell, persons := range f.Cells.Total {
		distance = max(distance, math.Abs(p[cell]-f.p[cell])*min(1, persons/10))
	}
	return distance
}

// describe estimates the parameters under the chosen Q-vector and fills in the item.
func (c *calibration) describe(it *cdm.Item, s *sample, q vector, tally response.Tally) {
	f := c.estimate(s, q, c.Tolerance)
	if !c.SkipErrors {
		f.Covariance = f.covariance(s)
	}
	f.Persons = f.takers(s)
	reached := make([]bool, len(f.Persons))
	for pattern, persons := range f.Persons {
		reached[pattern] = persons > unreached
	}
	gaps := c.Model == cdm.GDINA && rule.FillUnreached(f.X, reached)
	it.Flags = response.NotConverged.If(!f.converged) | response.NotConnected.If(!c.blocks[q.block].measures(s.persons))
	f.Describe(it, tally)
	for pattern := 0; gaps && pattern < len(reached); pattern++ {
		it.Patterns[pattern].Flags |= response.NotIdentified.If(!reached[pattern])
		it.Flags |= response.NotIdentified
	}
}

// takers returns the expected number of takers with each pattern.
func (f *fit) takers(s *sample) []float64 {
	n := f.patterns.Len()
	p, right, persons := make([]float64, n), make([]float64, n), make([]float64, n)
	for pattern := range p {
		p[pattern] = f.p[f.Rule.Cell(pattern)]
	}
	s.expect(f.patterns, p, right, persons)
	for pattern := range persons {
		persons[pattern] *= s.effect
	}
	return persons
}

// covariance inverts the information Σ ∇L·∇Lᵀ/L² over the answers' likelihoods
// L, plus the prior's. It takes the bank and the Q-vector as known.
func (f *fit) covariance(s *sample) *engine.Symmetric {
	s.predict(f.cells, f.p)
	for i, l := range s.likelihood {
		s.first[i] = s.weights[i] / (l * l)
	}
	// A row for each parameter: the derivatives of the takers' chances of success.
	byCell, gradient := engine.NewTable(len(f.X), len(f.p)), make([]float64, len(f.X))
	for cell, p := range f.p {
		if rule.AtBoundary(p) || f.Cells.Total[cell] <= unreached {
			continue
		}
		f.Rule.Gradient(f.X, cell, gradient)
		for k, g := range gradient {
			byCell.Row(k)[cell] = g
		}
	}
	var crossed engine.Symmetric
	byTaker := engine.NewTable(len(f.X), len(s.persons))
	for k := range f.X {
		combine(byTaker.Rows(k, 1).Values, f.cells, byCell.Row(k))
	}
	s.gram(&crossed, byTaker, s.first)
	information := f.Cells.PriorInformation(f.Rule, f.X)
	information.AddBlock(engine.Span{To: len(f.X)}, crossed)
	information.Invert()
	return &information
}
