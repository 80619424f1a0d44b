package cdm

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// startCount gives small data, whose likelihood has local maxima, as many
// starts as are cheap.
func (s *structure) startCount() int {
	if s.Starts > 0 || s.Start != nil {
		return max(1, s.Starts)
	}
	const (
		largeData = 300_000 // answers
		budget    = 1e8     // answers × classes, over all starts
	)
	data, most := s.layout.Data, 1
	switch perParameter := data.Respondents() / float64(s.parameters()); {
	case perParameter > 100 || data.Cells > largeData || s.lattice.attributes == 1:
	case s.Model.Gated() || perParameter > 10:
		most = 4
	default:
		most = 24
	}
	return max(1, min(most, int(budget/float64(data.Cells*max(16, len(s.lattice.first))))))
}

// seededStart is monotone: each item rises from below its mean to above it.
// Later attempts vary both ends, and the way in between.
func (s *structure) seededStart(attempt int) []float64 {
	type rise struct {
		low, high float64
		effects   []float64
		power     float64
	}
	rises := make([]rise, len(s.items))
	for item, tally := range s.layout.Data.Tallies {
		random := rand.New(model.ItemSeed(s.Seed, attempt, tally))
		around := func(middle, reach float64) float64 {
			return middle + reach*(2*random.Float64()-1)*float64(min(attempt, 1))
		}
		mean := tally.Mean()
		r := rise{low: mean * around(0.4, 0.3), high: 1 - (1-mean)*around(0.35, 0.3), power: math.Exp(around(0.4, 1))}
		for range s.items[item].bits {
			r.effects = append(r.effects, around(1, 0.9))
		}
		rises[item] = r
	}
	return s.start(func(item, pattern int) float64 {
		r, held, all := rises[item], 0.0, 0.0
		for i, effect := range r.effects {
			held, all = held+effect*float64(pattern>>i&1), all+effect
		}
		return r.low + (r.high-r.low)*math.Pow(held/all, r.power)
	}, func(uint32) float64 { return 1 })
}

// givenStart takes from the model of start= the items that it has with the same
// attributes, and its population if that has the same block.
func (s *structure) givenStart() []float64 {
	x, given := s.seededStart(0), s.Start
	for item, id := range s.layout.Data.Items {
		i, shape := given.catalog.Find(id), s.items[item]
		if i < 0 || len(given.Items[i].Attributes) != len(shape.bits) {
			continue
		}
		var order Bits
		for _, name := range given.Items[i].Attributes {
			order = append(order, slices.Index(shape.bits, slices.Index(s.names, name)))
		}
		if !slices.Contains(order, -1) {
			shape.Start(s.spans[item].Of(x), func(pattern int) float64 { return given.Items[i].Chance(order.Pattern(uint32(pattern))) })
		}
	}
	for _, block := range given.Population.Blocks {
		if slices.Equal(block.Attributes, s.names) {
			// A little of the uniform lets an empty class grow.
			share := func(profile uint32) float64 { return block.Proportions[profile] + 1e-3/float64(len(block.Proportions)) }
			copy(s.population(x), s.population(s.start(func(int, int) float64 { return 0.5 }, share)))
		}
	}
	return x
}

// explore returns the most promising start. Several are compared after a rough
// fit under one prior, since prior=auto would give each a different objective.
func (s *structure) explore(job *work.Job) (engine.Estimate, error) {
	estimates := make([]engine.Estimate, s.startCount())
	start := func(attempt int) []float64 {
		if attempt == 0 && s.Start != nil {
			return s.givenStart()
		}
		return s.seededStart(attempt)
	}
	if len(estimates) == 1 {
		return engine.Estimate{X: start(0)}, nil
	}
	prior := model.Weak
	if s.Prior == model.None {
		prior = model.None
	}
	share, rough := job.Share(len(estimates)), engine.Control{Tolerance: 0.01, MaxIterations: min(100, s.OrDefault().MaxIterations/2+1)}
	err := job.Try(len(estimates), func(_, attempt int) (err error) {
		estimates[attempt], err = s.layout.EM(share, s.newFit(share, prior), start(attempt), rough)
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

// reorient swaps mastered and not mastered on each attribute whose mean effect
// is negative, where that leaves the likelihood as it is. It returns nil if none is.
func (f *fit) reorient(x []float64) []float64 {
	if f.Monotone || len(f.Hierarchy) > 0 {
		return nil
	}
	effects := make([]float64, f.lattice.attributes)
	for item, s := range f.items {
		if f.Model.Gated() && len(s.bits) > 1 {
			for _, bit := range s.bits {
				effects[bit] = math.Inf(1)
			}
			continue
		}
		p, n := f.p[item], f.cells[item].Total
		for cell := range p {
			for rest := uint(cell); rest != 0; rest &= rest - 1 {
				i := bits.TrailingZeros(rest)
				lower := cell &^ (1 << i)
				// Each contrast counts by its precision, so that empty patterns have no say.
				effects[s.bits[i]] += (p[cell] - p[lower]) * n[cell] * n[lower] / (n[cell] + n[lower] + 1e-9)
			}
		}
	}
	var flip uint32
	for bit, effect := range effects {
		if effect < 0 {
			flip |= 1 << bit
		}
	}
	if flip == 0 {
		return nil
	}
	shares := f.lattice.spread(f.weights(x))
	return f.start(func(item, pattern int) float64 {
		s := f.items[item]
		return f.p[item][s.Cell(pattern^s.bits.Pattern(flip))]
	}, func(profile uint32) float64 { return shares[profile^flip] })
}
