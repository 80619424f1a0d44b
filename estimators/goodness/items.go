package goodness

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

const (
	// MisfitAbove is the [Item.Excess] above which an item is flagged: five points in a hundred of a chance.
	MisfitAbove = 0.05
	// misfitSDs is how far RMSD² must also lie above what chance gives. It is high since the upper tail of χ² is long.
	misfitSDs = 3.5
	// leastVariance keeps the outfit finite after an answer that the model calls impossible.
	leastVariance = 1e-9
)

// Item is the fit of one item, to everyone or to one group. An undefined figure is NaN.
type Item struct {
	ID response.ID
	// Group is the zero ID for everyone.
	Group response.ID
	N     int
	// RMSD is the distance between observed and modelled proportions, and
	// ChanceRMSD what sampling alone would make it.
	RMSD, ChanceRMSD float64
	Infit, Outfit    float64
	// SX2 is set, with DF and P, only by [TestItems].
	SX2, P float64
	DF     int
	Flags  response.Flags
	// Counts has the expected number of the item's takers at each score and latent point. Groups have none.
	Counts model.Table

	item, group int // in the data; the group is everyone for all persons
	discrepancy discrepancy
}

// everyone stands in place of a group's index.
const everyone = -1

func newItem(matched *model.Matched, item, group int) Item {
	nan := math.NaN()
	return Item{
		ID: matched.Data.Items[item], item: item, group: group,
		RMSD: nan, ChanceRMSD: nan, Infit: nan, Outfit: nan, SX2: nan, P: nan,
	}
}

// Items returns the fit of each item of the data to everyone.
func Items(job *work.Job, matched *model.Matched) ([]Item, error) {
	if err := check(matched); err != nil {
		return nil, err
	}
	counts, err := countEveryone(job, matched)
	if err != nil {
		return nil, err
	}
	shared := modelFlags(matched.Model)
	items := make([]Item, len(matched.Data.Items))
	const itemsPerTask = 16
	return items, job.Ranges(len(items), itemsPerTask, func(_, from, to int) {
		for item := from; item < to; item++ {
			tally := matched.Data.Tallies[item]
			it := &items[item]
			*it = newItem(matched, item, everyone)
			it.N = tally.N
			it.Flags = shared | tally.Flags() | response.UnknownItems.If(matched.Bank[item] < 0)
			if c := counts[item]; c != nil && tally.Total() > 0 {
				it.Counts = c.takers
				it.measure(probabilities(matched, item), c, tally.DesignEffect)
			}
		}
	})
}

func (it *Item) measure(p engine.Table, counts *itemCounts, designEffect float64) {
	var sums meanSquares
	if counts.rated == nil {
		for score := range p.Len() {
			sums.add(p, score, 1, counts.takers.Row(score))
		}
	} else {
		sums = counts.rated.meanSquares
		p = counts.meanProbabilities()
	}
	it.discrepancy = newDiscrepancy(p, counts, designEffect)
	it.Infit = sums.squares / sums.variances
	it.Outfit = sums.standardised / it.discrepancy.takers
	it.RMSD = math.Sqrt(it.discrepancy.observed / it.discrepancy.takers)
	it.ChanceRMSD = math.Sqrt(it.discrepancy.chance / it.discrepancy.takers)
	it.Flags |= response.Misfit.If(it.discrepancy.misfits())
}

// Excess returns the part of RMSD that sampling does not account for.
func (it *Item) Excess() float64 {
	return math.Sqrt(max(0, it.RMSD*it.RMSD-it.ChanceRMSD*it.ChanceRMSD))
}

// meanSquares averages Wright and Masters' (1982) squared residuals over each
// person's posterior, so that both statistics expect 1 however short the test:
// infit = Σ(x − E)²/ΣV, and outfit is the mean of (x − E)²/V.
type meanSquares struct{ squares, variances, standardised float64 }

// add takes in the takers who have one score x, by point. With the moments m₁ and m₂ of the scores about x,
// (x − E)² = m₁² and V = m₂ − m₁².
func (m *meanSquares) add(p engine.Table, score int, weight float64, takers []float64) {
	categories := p.Len()
	var sum meanSquares
	for point, n := range takers[:p.Points] {
		var first, second float64
		for k := range categories {
			gap := float64(k - score)
			weighted := gap * p.Values[k*p.Width+point]
			first += weighted
			second += gap * weighted
		}
		variance := second - first*first
		if variance < leastVariance {
			variance = leastVariance
		}
		sum.squares += n * first * first
		sum.variances += n * variance
		sum.standardised += n * first * first / variance
	}
	m.merge(sum, weight)
}

func (m *meanSquares) merge(other meanSquares, weight float64) {
	m.squares += weight * other.squares
	m.variances += weight * other.variances
	m.standardised += weight * other.standardised
}

// discrepancy is T = Σ takers·(observed − p)² over the points, averaged over the
// scores; RMSD² is T per taker. Under the model T is a weighted sum of χ² variables,
// with mean Σ concentration·p(1 − p) and no weight above the largest p(1 − p).
type discrepancy struct {
	observed, chance float64
	// variance bounds that of T under the model.
	variance float64
	takers   float64
}

func newDiscrepancy(p engine.Table, counts *itemCounts, designEffect float64) (d discrepancy) {
	scores := float64(p.Len())
	largestSpread := 0.0
	for point, n := range counts.byPoint() {
		if n == 0 {
			continue
		}
		spread := 0.0
		for score := range p.Len() {
			modelled := p.Row(score)[point]
			gap := counts.takers.Row(score)[point]/n - modelled
			d.observed += n * gap * gap / scores
			spread += modelled * (1 - modelled) / scores
		}
		d.chance += min(designEffect*counts.concentration(point, n), n) * spread
		d.takers += n
		largestSpread = max(largestSpread, spread)
	}
	d.variance = 2 * d.chance * largestSpread
	return d
}

// add takes in the discrepancy among other persons.
func (d *discrepancy) add(other discrepancy) {
	d.observed += other.observed
	d.chance += other.chance
	d.variance += other.variance
	d.takers += other.takers
}

// misfits reports whether the discrepancy is both beyond chance and large enough to matter.
func (d discrepancy) misfits() bool {
	excess := d.observed - d.chance
	return excess > misfitSDs*math.Sqrt(d.variance) && excess > MisfitAbove*MisfitAbove*d.takers
}
