// Package shrink learns from a bank a prior for each item's probabilities (empirical Bayes).
//
// In a cell whose patterns have the share h of the item's attributes,
//
//	logit P = level + gap·(h − ½) + bend·4h(1 − h) + noise.
//
// Level, gap and bend are normal over items, and the noise over cells. Levels
// centre on those of the items with the same Q-vector. A cell's prior is its
// distribution given the bank and the item's other cells, which keeps its own answers from counting twice.
package shrink

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/rule"
)

// Item is an item's present estimates and expected counts, by cell.
type Item struct {
	// Vector numbers its Q-vector, from 0.
	Vector int
	// Shares is h in each cell.
	Shares, P, Right, Total []float64
}

// The terms of an item's shape.
const (
	level = iota
	gap
	bend
	terms
)

type shape [terms]float64

func design(share float64) shape {
	return shape{level: 1, gap: share - 0.5, bend: 4 * share * (1 - share)}
}

// What a bank is taken to be like before its answers are seen: guess and slip
// near 0.22, and between 0.06 and 0.55 in nineteen items of twenty.
var (
	usualMean = shape{level: 0, gap: 2.5, bend: 0}
	usualSD   = shape{level: 0.6, gap: 0.8, bend: 0.5}
)

const (
	usualNoise = 0.4
	// The usual figures weigh as much as this many items, so that a short test cannot learn that its items are all
	// alike.
	usualItems = 4
	// A Q-vector's level leans on the bank's as if on this many items.
	vectorItems = 5
	// Expected counts vary less than observed ones, and so understate the spread. No SD falls below this.
	leastSD = 0.3
	// Steps of EM for the bank's figures. More change predictions in the fourth decimal only.
	passes = 20
)

// bank is the distribution of items' shapes.
type bank struct {
	mean, variance shape
	levels         []float64 // by Q-vector
	noise          float64   // a variance
}

// Learn returns each item's prior, as imaginary answers.
func Learn(items []Item) []rule.Counts {
	b := bank{mean: usualMean, noise: usualNoise * usualNoise}
	for term, sd := range usualSD {
		b.variance[term] = sd * sd
	}
	sites := make([][]site, len(items))
	for i := range items {
		sites[i] = newSites(&items[i])
		for len(b.levels) <= items[i].Vector {
			b.levels = append(b.levels, 0)
		}
	}
	for range passes {
		b.improve(items, sites)
	}
	priors := make([]rule.Counts, len(items))
	for i := range items {
		belief := b.posterior(items[i].Vector, sites[i])
		priors[i] = rule.NewCounts(len(sites[i]))
		for cell, s := range sites[i] {
			mean, variance := belief.without(s, b.noise)
			priors[i].Wrong[cell], priors[i].Right[cell] = matchBeta(mean, variance+b.noise)
		}
	}
	return priors
}

// matchBeta returns the Beta distribution whose logit has this mean and
// variance, by ψ(a) ≈ log(a − ½). Adding its parameters to the counts gives the
// posterior mean of the probability, which is what predicts the next answer.
func matchBeta(mean, variance float64) (wrong, right float64) {
	// No prior calls an answer rarer than about 1 in 400.
	const mostLogit = 6
	odds := math.Exp(min(max(mean, -mostLogit), mostLogit))
	return 0.5 + (1+1/odds)/variance, 0.5 + (1+odds)/variance
}

// improve is one step of EM for the bank's figures.
func (b *bank) improve(items []Item, sites [][]site) {
	var sums, squares, counts shape
	levelSums := make([]float64, len(b.levels))
	levelCounts := make([]float64, len(b.levels))
	noiseSquares := usualItems * usualNoise * usualNoise
	noiseCells := float64(usualItems)
	for i := range items {
		vector := items[i].Vector
		belief := b.posterior(vector, sites[i])
		levelSums[vector] += belief.mean[level]
		levelCounts[vector]++
		// An item with two cells says nothing of bend, and cannot tell noise from level and gap.
		known := terms
		if len(sites[i]) == 2 {
			known = bend
		}
		for term, centre := range b.centre(vector) {
			if term < known {
				deviation := belief.mean[term] - centre
				sums[term] += belief.mean[term]
				squares[term] += deviation*deviation + belief.covariance[term][term]
				counts[term]++
			}
		}
		for cell := 0; known == terms && cell < len(sites[i]); cell++ {
			square, weight := belief.squaredNoise(sites[i][cell], b.noise)
			noiseSquares += weight * square
			noiseCells += weight
		}
	}
	for term, n := range counts {
		b.mean[term] = (sums[term] + usualMean[term]) / (n + 1)
		variance := (squares[term] + usualItems*usualSD[term]*usualSD[term]) / (n + usualItems)
		b.variance[term] = max(variance, leastSD*leastSD)
	}
	for vector := range b.levels {
		b.levels[vector] = (levelSums[vector] + vectorItems*b.mean[level]) / (levelCounts[vector] + vectorItems)
	}
	b.noise = max(noiseSquares/noiseCells, leastSD*leastSD)
}

func (b *bank) centre(vector int) shape {
	centre := b.mean
	centre[level] = b.levels[vector]
	return centre
}
