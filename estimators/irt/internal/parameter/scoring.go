package parameter

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Maximise is the items' M step. It moves x, at which [Table.Weigh] has just run, towards the maximum of the expected
// log-posterior: first each item's own parameters, and then those that items share.
func (t *Table) Maximise(x []float64, expected Counts) error {
	t.eachItem(func(s *scorer, item int) {
		if t.OwnFree(item) > 0 {
			s.one[0] = item
			s.maximise(x, &block{items: s.one[:], expected: expected})
		}
	})
	for _, items := range t.sharers {
		t.scorers.Get(0).maximise(x, &block{items: items, shared: true, expected: expected})
	}
	return t.job.Err()
}

// block is the parameters that one step moves: an item's own, or those that some items of one shape share.
type block struct {
	items    []int
	shared   bool
	expected Counts
}

// scorer takes steps of Fisher scoring, for one goroutine.
type scorer struct {
	itemmodel.Evaluator
	table *Table

	one                          [1]int
	curve                        itemmodel.Curve
	step, from, itemGradient     []float64
	values                       []float64
	information, itemInformation engine.Symmetric
}

const (
	// A step shorter than safeStep cannot lose, and near the maximum one is as good as many (Lange 1995).
	safeStep = 0.1
	// safeThinStep takes its place in a thin bank, where the priors bound the curvature from below.
	safeThinStep = 0.75
	// A longer step is cut to longestStep, and halved until it gains.
	longestStep             = 2.0
	mostSteps, mostHalvings = 4, 12
	// ridge keeps the information invertible along directions that the counts do not determine.
	ridge = 1e-9
)

func (s *scorer) maximise(x []float64, b *block) {
	safe := safeStep
	if s.table.Thin {
		safe = safeThinStep
	}
	for step := range mostSteps {
		// The first step on an item's own parameters is from where its evidence was weighed.
		s.differentiate(x, b, step == 0 && !b.shared)
		length := s.solve(x, b)
		s.from = s.table.Items[b.items[0]].values(x, s.from)
		if length < safe {
			s.move(x, b, 1)
			return
		}
		if !s.search(x, b) {
			return
		}
	}
}

// search moves along the step as far as that gains, and reports whether it did.
func (s *scorer) search(x []float64, b *block) bool {
	before := s.objective(x, b)
	share := min(1, longestStep/floats.Norm(s.step, math.Inf(1)))
	for range mostHalvings {
		s.move(x, b, share)
		if s.objective(x, b) >= before {
			return true
		}
		share /= 2
	}
	s.move(x, b, 0)
	return false
}

// differentiate sets step to the gradient of the block's expected log-posterior, and sets information.
func (s *scorer) differentiate(x []float64, b *block, weighed bool) {
	first := &s.table.Items[b.items[0]]
	s.step = append(s.step[:0], first.Evidence.Gradient...)
	s.information.N = len(s.step)
	s.information.Values = append(s.information.Values[:0], first.Evidence.Information.Values...)
	if !weighed {
		clear(s.step)
		clear(s.information.Values)
		s.itemGradient = append(s.itemGradient[:0], s.step...)
		s.itemInformation.Reset(len(s.step))
	}
	for _, item := range b.items {
		s.values = s.table.Items[item].values(x, s.values)
		if !weighed {
			s.curve = s.table.Items[item].Curve(x, s.curve.Parameters)
			var counts engine.Table
			s.Nodes, _, counts = b.expected(item)
			s.Spread = s.table.Items[item].Spread
			s.Derivatives(s.curve, s.Probabilities(s.curve), counts, s.itemGradient, s.itemInformation)
			floats.Add(s.step, s.itemGradient)
			floats.Add(s.information.Values, s.itemInformation.Values)
		}
		s.table.AddPrior(item, s.values, s.step, s.information)
	}
}

// solve turns the gradient into the step, and returns its length. It leaves alone what is outside the block, fixed,
// or pushed against a bound.
func (s *scorer) solve(x []float64, b *block) (length float64) {
	it := &s.table.Items[b.items[0]]
	for k, i := range it.Index {
		p := &s.table.Parameters[i]
		diagonal := s.information.At(k, k)
		*diagonal += ridge * (1 + math.Abs(*diagonal))
		outwards := (s.step[k] > 0) == (x[i] > (p.Low+p.High)/2)
		if !b.moves(p) || outwards && p.AtBound(x[i]) {
			s.information.Hold(k)
			s.step[k] = 0
		}
	}
	if !s.information.Solve(s.step) {
		clear(s.step)
	}
	for _, change := range s.step {
		if math.Abs(change) > length {
			length = math.Abs(change)
		}
	}
	if last := len(s.step) - 1; it.Model.Guessing && s.step[last] != 0 {
		// A change in guessing matters in proportion to its size, and at least five times as much as one in a logit.
		length = max(length, math.Abs(s.step[last])/min(0.2, 2*x[it.Index[last]]))
	}
	return length
}

func (b *block) moves(p *Parameter) bool { return !p.Fixed && p.Shared == b.shared }

// move sets the block's parameters to from + share·step, within their bounds.
func (s *scorer) move(x []float64, b *block, share float64) {
	it := &s.table.Items[b.items[0]]
	for k, i := range it.Index {
		if p := &s.table.Parameters[i]; b.moves(p) {
			x[i] = p.Clamp(s.from[k] + share*s.step[k])
		}
	}
	if it.Model.OrderedIntercepts {
		s.curve = it.Curve(x, s.curve.Parameters)
		s.curve.Order()
		s.table.Store(x, b.items[0], s.curve.Parameters)
	}
}

func (s *scorer) objective(x []float64, b *block) (sum float64) {
	for _, item := range b.items {
		var counts engine.Table
		s.Nodes, _, counts = b.expected(item)
		s.Spread = s.table.Items[item].Spread
		s.curve = s.table.Items[item].Curve(x, s.curve.Parameters)
		sum += s.LogLikelihood(s.curve, counts) + s.table.LogPrior(item, s.curve.Parameters)
	}
	return sum
}
