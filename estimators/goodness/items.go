// Package goodness measures how well a model of either family fits responses.
// It sees only latent points and the probabilities of scores at them.
package goodness

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// MisfitAbove is the [Item.Excess] above which an item is flagged.
const MisfitAbove = 0.05

// Item is the fit of one item. An undefined figure is NaN.
type Item struct {
	ID response.ID
	N  int
	// RMSD is the distance between observed and modelled proportions, and
	// ChanceRMSD what sampling alone would make it.
	RMSD, ChanceRMSD float64
	Infit, Outfit    float64
	// SX2 is set, with DF and P, only by [TestItems].
	SX2, P float64
	DF     int
	Flags  response.Flags
	// Counts has the expected number of the item's takers at each score and latent point.
	Counts engine.Table
}

// Items returns the fit of each item of the data, from one E step.
func Items(job *work.Job, matched *model.Matched) ([]Item, error) {
	if respondents(matched) == 0 {
		return nil, model.ErrNoResponses
	}
	data, nan := matched.Data, math.NaN()
	items := make([]Item, len(data.Items))
	for i, tally := range data.Tallies {
		items[i] = Item{
			ID: data.Items[i], N: tally.N, RMSD: nan, ChanceRMSD: nan, Infit: nan, Outfit: nan, SX2: nan, P: nan,
			Flags: tally.Flags() | response.UnknownItems.If(matched.Bank[i] < 0),
		}
	}
	for _, block := range matched.Blocks {
		if err := measureBlock(job, block, items); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// respondents returns the weighted number of persons who answered an item of the model.
func respondents(matched *model.Matched) (persons float64) {
	for person, n := range matched.N {
		if n > 0 {
			persons += matched.Data.Weight(person)
		}
	}
	return persons
}

func measureBlock(job *work.Job, block *model.Block, items []Item) error {
	if err := job.Hold(8*float64(len(block.LogP.Values)), "the expected counts"); err != nil {
		return err
	}
	counts, _, err := block.Layout.Expect(job, block.LogP)
	if err != nil {
		return err
	}
	noise, err := block.Layout.Concentration(job, block.LogP)
	if err != nil {
		return err
	}
	return job.Ranges(len(block.Item), 16, func(_, from, to int) {
		for item := from; item < to; item++ {
			if it := &items[block.Item[item]]; block.Tallies[item].Total() > 0 {
				it.Counts = block.Layout.Item(counts, item)
				it.measure(probabilities(block, item), floats.ScaleTo(make([]float64, len(noise)), block.Tallies[item].DesignEffect, noise))
			}
		}
	})
}

// probabilities returns a row for each score of an item of a block.
func probabilities(block *model.Block, item int) engine.Table {
	p := engine.NewTable(block.Layout.Item(block.LogP, item).Len(), block.LogP.Points)
	block.Space.Probabilities(block.Bank[item], p)
	return p
}

// moments returns the mean and variance of an item's score at one point.
func moments(p engine.Table, point int) (mean, variance float64) {
	for score := range p.Len() {
		mean += float64(score) * p.Row(score)[point]
	}
	for score := range p.Len() {
		variance += (float64(score) - mean) * (float64(score) - mean) * p.Row(score)[point]
	}
	return mean, variance
}

func (it *Item) measure(p engine.Table, noise []float64) {
	takers := make([]float64, p.Points)
	for score := range p.Len() {
		floats.Add(takers, it.Counts.Row(score))
	}
	it.setMeanSquares(p, takers)
	it.setRMSD(p, takers, noise)
}

// setMeanSquares averages Wright and Masters' (1982) squared residuals over each
// person's posterior, so that both statistics expect 1 however short the test.
func (it *Item) setMeanSquares(p engine.Table, takers []float64) {
	// An answer that the model calls impossible gives a huge outfit, but a finite one.
	const leastVariance = 1e-9
	var squares, variances, standardised float64
	for q, n := range takers {
		mean, variance := moments(p, q)
		variance = max(variance, leastVariance)
		variances += n * variance
		for score := range p.Len() {
			square := it.Counts.Row(score)[q] * (float64(score) - mean) * (float64(score) - mean)
			squares, standardised = squares+square, standardised+square/variance
		}
	}
	it.Infit, it.Outfit = squares/variances, standardised/floats.Sum(takers)
}

// setRMSD takes T = Σ takers·(observed − p)² over points, averaged over scores;
// RMSD² is T per taker. Under the model T is a weighted sum of χ² variables, with
// mean Σ noise·p(1 − p) and no weight above the largest p(1 − p).
func (it *Item) setRMSD(p engine.Table, takers, noise []float64) {
	var t, chance, largest float64
	scores, total := float64(p.Len()), floats.Sum(takers)
	for q, n := range takers {
		if n == 0 {
			continue
		}
		spread := 0.0
		for score := range p.Len() {
			modelled := p.Row(score)[q]
			gap := it.Counts.Row(score)[q]/n - modelled
			t, spread = t+n*gap*gap/scores, spread+modelled*(1-modelled)/scores
		}
		chance, largest = chance+min(noise[q], n)*spread, max(largest, spread)
	}
	it.RMSD, it.ChanceRMSD = math.Sqrt(t/total), math.Sqrt(chance/total)
	// Three and a half SDs, since the upper tail of χ² is long.
	beyondChance := t-chance > 3.5*math.Sqrt(2*chance*largest)
	it.Flags |= response.Misfit.If(beyondChance && it.Excess() > MisfitAbove)
}

// Excess returns the part of RMSD that sampling does not account for.
func (it *Item) Excess() float64 {
	return math.Sqrt(max(0, it.RMSD*it.RMSD-it.ChanceRMSD*it.ChanceRMSD))
}
