package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// An item starts with a guess of this share of its mean, and a slip of this share of 1 − its mean.
const usualLow, usualHigh = 0.4, 0.35

// ends returns chances of success below and above the item's mean, which one right and one wrong answer keep off 0 and
// 1.
func (d *design) ends(item int, lowShare, highShare float64) (low, high float64) {
	tally := d.Data.Tallies[item]
	mean := 0.5
	if total := tally.Total(); total > 0 {
		mean = (tally.Mean()*total + 1) / (total + 2)
	}
	return mean * lowShare, 1 - (1-mean)*highShare
}

// startItems sets the items' parameters for one attempt. The first takes any given values.
func (d *design) startItems(x []float64, attempt int) {
	for item, s := range d.shapeOf {
		given := d.Items[item].Start
		own := d.spans[item].Of(x)
		switch {
		case d.FixedItems:
			// Fixed items are gated or saturated, and Start would move their probabilities off the edges.
			for cell := range own {
				pattern := cell
				if s.kind.Gated() {
					pattern = cell * (1<<len(s.needs) - 1)
				}
				own[cell] = min(max(given(pattern), rule.Margin), 1-rule.Margin)
			}
		case given != nil && attempt == 0:
			s.Start(own, given)
		default:
			s.Start(own, d.seededChances(item, attempt))
		}
	}
}

// seededChances rise from below the item's mean to above it, as a power of the
// share of attributes held. Later attempts vary both ends, the power and the attributes' weights.
func (d *design) seededChances(item, attempt int) func(pattern int) float64 {
	random := rand.New(model.ItemSeed(d.Seed, attempt, d.Data.Tallies[item]))
	around := func(middle, reach float64) float64 {
		if attempt == 0 {
			return middle
		}
		return middle + reach*(2*random.Float64()-1)
	}
	low, high := d.ends(item, around(usualLow, 0.3), around(usualHigh, 0.3))
	power := math.Exp(around(0.4, 1))
	weights := make([]float64, len(d.Items[item].Needs))
	for i := range weights {
		weights[i] = around(1, 0.9)
	}
	return func(pattern int) float64 {
		var held, all float64
		for i, weight := range weights {
			held += weight * float64(pattern>>i&1)
			all += weight
		}
		return low + (high-low)*math.Pow(held/all, power)
	}
}

// startCount gives several starts to small data, whose likelihood has local maxima
// unless the items are gates or a learnt prior ties their patterns.
func (l *listing) startCount() int {
	const (
		// With more answers, or more persons for each parameter, every start reaches the same maximum.
		largeData, manyPersons = 300_000, 100
		// With fewer persons for each parameter, the maxima are many.
		fewPersons = 10
		// All starts together look at no more than this many answers × classes in an E step.
		budget = 1e8
	)
	if l.Starts > 0 || l.hasStart() {
		return max(1, l.Starts)
	}
	perParameter := l.Data.Respondents() / float64(l.itemParameters()+l.form.Free())
	gated := !slices.ContainsFunc(l.shapes, func(s *shape) bool { return !s.kind.Gated() })
	starts := 24
	switch {
	case gated || l.learnsPriors() || l.attributes() == 1:
		return 1
	case perParameter > manyPersons || l.Data.Cells > largeData:
		return 1
	case perParameter > fewPersons:
		starts = 4
	}
	affordable := budget / float64(l.Data.Cells*max(16, l.lattice.Classes()))
	return max(1, min(starts, int(affordable)))
}

func (p *Problem) hasStart() bool {
	return slices.ContainsFunc(p.Items, func(item Item) bool { return item.Start != nil })
}

// start returns the parameters from which an attempt begins.
func (l *listing) start(attempt int) []float64 {
	x := make([]float64, l.itemSize+l.form.Size())
	l.startItems(x, attempt)
	share := func(uint32) float64 { return 1 }
	if l.StartShares != nil && attempt == 0 {
		// A little of the uniform lets an empty class grow.
		share = func(profile uint32) float64 { return l.StartShares[profile] + 1e-3/float64(len(l.StartShares)) }
	}
	l.form.Start(l.population(x), share)
	if l.hasAbility() {
		l.startAbility(l.abilityEstimator(), l.population(x))
	}
	return x
}

// explore returns the start that is highest after a rough fit.
func (l *listing) explore(job *work.Job) (engine.Estimate, error) {
	estimates := make([]engine.Estimate, l.startCount())
	if len(estimates) == 1 {
		return engine.Estimate{X: l.start(0)}, nil
	}
	share := job.Share(len(estimates))
	err := job.Try(len(estimates), func(_, attempt int) (err error) {
		estimates[attempt], err = l.layout.EM(share, l.newEM(share), l.start(attempt), l.rough(toCompareStarts, 0))
		return err
	})
	best := estimates[0]
	for _, estimate := range estimates {
		if estimate.Beats(best) {
			best = estimate
		}
	}
	return best, err
}
