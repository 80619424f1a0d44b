package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// shape is what items with the same rule and the same Q-vector share.
type shape struct {
	rule.Rule
	kind  rule.Kind
	needs []int
	index int // among the distinct shapes
	// reached marks the cells that the hierarchy allows, and shares is the share of the attributes held in each.
	reached []bool
	shares  []float64
}

// design is the items' rules, and where their parameters stand at the head of the vector x.
type design struct {
	*Problem
	shapes   []*shape // the distinct ones
	shapeOf  []*shape
	spans    []engine.Span
	itemSize int
}

func newDesign(p *Problem) *design {
	d := &design{Problem: p}
	known := map[string]*shape{}
	for _, item := range p.Items {
		key := fmt.Sprint(item.Kind, item.Needs)
		if known[key] == nil {
			known[key] = d.addShape(item)
		}
		s := known[key]
		d.shapeOf = append(d.shapeOf, s)
		d.spans = append(d.spans, engine.Span{From: d.itemSize, To: d.itemSize + s.Size()})
		d.itemSize += s.Size()
	}
	return d
}

func (d *design) addShape(item Item) *shape {
	k := len(item.Needs)
	s := &shape{Rule: rule.New(item.Kind, k, d.Monotone), kind: item.Kind, needs: item.Needs, index: len(d.shapes)}
	d.shapes = append(d.shapes, s)
	if item.Kind.Gated() {
		s.reached = []bool{true, true}
		s.shares = []float64{0, 1}
		return s
	}
	s.shares = make([]float64, s.Cells())
	for pattern := range s.shares {
		s.reached = append(s.reached, d.Hierarchy.Allows(item.Needs, pattern))
		s.shares[pattern] = s.shares[pattern>>1] + float64(pattern&1)/float64(k)
	}
	return s
}

// population returns the part of x that follows the items' parameters.
func (d *design) population(x []float64) []float64 { return x[d.itemSize:] }

// itemParameters returns the items' degrees of freedom, without the cells that the hierarchy leaves empty.
func (d *design) itemParameters() (n int) {
	for _, s := range d.shapeOf {
		reached := 0
		for _, allowed := range s.reached {
			if allowed {
				reached++
			}
		}
		n += min(reached, s.Size())
	}
	return n
}

// items is the items' side of EM on either route: their probabilities, counts and priors in one run.
type items struct {
	*design
	job     *work.Job
	cells   []rule.Cells
	p       [][]float64 // by cell, at the last evaluation
	perTask int         // the items that repay handing them to a worker
}

// newItems prepares a run in which each item's table is so many points wide.
func (d *design) newItems(job *work.Job, points int) *items {
	all := &items{design: d, job: job, perTask: 1 + 16_000/(200+points)}
	for _, s := range d.shapeOf {
		cells := rule.NewCells(s)
		if d.Prior == model.Weak && !d.FixedItems {
			copy(cells.Prior, s.reached)
		}
		all.cells = append(all.cells, cells)
		all.p = append(all.p, make([]float64, s.Cells()))
	}
	if d.learnsPriors() {
		all.setFirstPriors()
	}
	return all
}

func (all *items) each(visit func(item int, s *shape)) error {
	return all.job.Ranges(len(all.cells), all.perTask, func(_, from, to int) {
		for item := from; item < to; item++ {
			visit(item, all.shapeOf[item])
		}
	})
}

// evaluate sets the probabilities at x, shows each item's to use, and returns the log-prior.
func (all *items) evaluate(x []float64, use func(item int, p []float64)) (logPrior float64, err error) {
	err = all.each(func(item int, s *shape) {
		s.Probabilities(all.spans[item].Of(x), all.p[item])
		use(item, all.p[item])
	})
	for item := range all.cells {
		logPrior += all.cells[item].LogPrior(all.p[item])
	}
	return logPrior, err
}

// maximise is the items' M step, once collect has set each one's counts.
func (all *items) maximise(x []float64, collect func(item int, cells *rule.Cells)) error {
	return all.each(func(item int, s *shape) {
		collect(item, &all.cells[item])
		if !all.FixedItems {
			all.cells[item].Maximise(s, all.spans[item].Of(x))
		}
	})
}

func (all *items) confine(x, plain []float64) {
	for item, s := range all.shapeOf {
		s.Confine(all.spans[item].Of(x), all.spans[item].Of(plain))
	}
}

// distance returns the largest change in a probability, given that in the population.
//
// A probability whose error is far above the tolerance counts for less: in proportion
// if under a hundred persons determine it, and a tenth as much if its item
// needs a learnt prior. The population is known as well as the best item is.
func (all *items) distance(x, y []float64, inPopulation float64) (distance float64) {
	const wellDetermined, withLearntPrior = 100, 0.1
	var before, after []float64
	for item, s := range all.shapeOf {
		before = slices.Grow(before[:0], s.Cells())[:s.Cells()]
		after = slices.Grow(after[:0], s.Cells())[:s.Cells()]
		s.Probabilities(all.spans[item].Of(x), before)
		s.Probabilities(all.spans[item].Of(y), after)
		change := inPopulation
		for cell, persons := range all.cells[item].Total {
			change = max(change, math.Abs(before[cell]-after[cell])*min(1, persons/wellDetermined))
		}
		if all.cells[item].Learnt.Right != nil {
			change *= withLearntPrior
		}
		distance = max(distance, change)
	}
	return distance
}

// results describes the items at x, from the counts that were last collected.
func (all *items) results(x []float64) []ItemResult {
	results := make([]ItemResult, len(all.cells))
	for item, s := range all.shapeOf {
		cells := all.cells[item]
		tally := all.Data.Tallies[item]
		for cell, takers := range cells.Total {
			thin := rule.NeedsPrior(all.Prior, takers/tally.DesignEffect, tally.Constant())
			cells.Prior[cell] = thin && s.reached[cell]
		}
		results[item] = ItemResult{
			Rule:    s.Rule,
			X:       slices.Clone(all.spans[item].Of(x)),
			Cells:   cells,
			Reached: s.reached,
		}
	}
	return results
}
