package fitting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/response"
)

// EM cannot turn a whole booklet round. So where booklets overlap little and some items are reverse-worded, it
// can end with parts of the bank facing opposite ways. The items' correlations show the way that they should face.

const (
	// clearSlope is the number of standard errors from which a slope's sign is known.
	clearSlope = 3
	// The search for signs holds a matrix of the items, and goes through each person's pairs of answers.
	mostSignedItems = 2000
	mostSignedPairs = 5e7
)

// ownSlope reports whether an item has one free slope to itself.
func (f *Fit) ownSlope(item int) bool {
	it := &f.Table.Items[item]
	return it.Model.Slope == itemmodel.Own && !it.Model.Nominal && !f.Table.Parameters[it.Index[0]].Fixed
}

// clearSign returns the sign of an item's estimated slope, or 0 if the data leave it in doubt.
func (f *Fit) clearSign(item int) float64 {
	slope := f.Table.Items[item].Slope(f.Estimate.X)
	if f.ownSlope(item) && math.Abs(slope) < clearSlope*f.Table.SlopeError(item, f.Cohort) {
		return 0
	}
	return math.Copysign(1, slope)
}

// betterSigns returns a sign for each item's slope from the correlations of the answers, or nil if no slope is
// clearly negative or if the estimate already has those signs.
func (f *Fit) betterSigns() []float64 {
	var items []int
	negative := false
	for item, tally := range f.Data.Tallies {
		if tally.N >= response.FewResponsesBelow && !tally.Constant() && !f.Items[item].Model.Nominal {
			items = append(items, item)
			negative = negative || f.ownSlope(item) && f.clearSign(item) < 0
		}
	}
	if !negative {
		return nil
	}
	slices.SortStableFunc(items, func(a, b int) int { return f.Data.Tallies[b].N - f.Data.Tallies[a].N })
	items = items[:min(len(items), mostSignedItems)]
	found := growSigns(f.crossProducts(items))

	// The correlations leave the direction of the whole scale open: fixed slopes decide it, or else the estimate.
	var agree, disagree, fixed float64
	for i, item := range items {
		agreement := found[i] * f.clearSign(item)
		agree += max(0, agreement)
		disagree += max(0, -agreement)
		if !f.ownSlope(item) {
			fixed += agreement
		}
	}
	if agree == 0 || disagree == 0 {
		return nil
	}
	if fixed < 0 || fixed == 0 && floats.Sum(found) < 0 {
		floats.Scale(-1, found)
	}
	signs := slices.Repeat([]float64{1}, len(f.Items))
	for i, item := range items {
		signs[item] = found[i]
	}
	return signs
}

// pairSums is the sum of the products of two items' standardised scores, and the number of its terms.
type pairSums struct{ products, pairs float32 }

// crossProducts returns a matrix with a row and a column for each of some items.
func (f *Fit) crossProducts(items []int) [][]pairSums {
	place := slices.Repeat([]int{-1}, len(f.Items))
	standardised := make([][]float32, len(items))
	matrix := make([][]pairSums, len(items))
	for i, item := range items {
		place[item] = i
		standardised[i] = standardScores(f.Data.Tallies[item])
		matrix[i] = make([]pairSums, len(items))
	}
	pairs := 0.0
	for _, answers := range f.Data.Answers {
		pairs += math.Pow(float64(min(len(answers), len(items))), 2)
	}
	stride := 1 + int(pairs/mostSignedPairs)
	totals := make([]float32, len(items))
	seen := make([]bool, len(items))
	var taken []int
	for person := 0; person < len(f.Data.Answers) && f.job.Err() == nil; person += stride {
		taken = taken[:0]
		for _, cell := range f.Data.Answers[person] {
			if i := place[cell.Item()]; i >= 0 && !seen[i] {
				seen[i] = true
				totals[i] = standardised[i][cell.Score()]
				taken = append(taken, i)
			}
		}
		weight := float32(f.Data.Weight(person))
		for _, i := range taken {
			seen[i] = false
			for _, j := range taken {
				matrix[i][j].products += weight * totals[i] * totals[j]
				matrix[i][j].pairs += weight
			}
		}
	}
	return matrix
}

func standardScores(tally response.Tally) []float32 {
	mean := tally.Mean()
	variance := 0.0
	for score, n := range tally.Scores {
		variance += n * (float64(score) - mean) * (float64(score) - mean) / tally.Total()
	}
	scores := make([]float32, len(tally.Scores))
	for score := range scores {
		scores[score] = float32((float64(score) - mean) / math.Sqrt(variance))
	}
	return scores
}

// growSigns gives the items their signs one at a time, as Prim's algorithm grows a tree. Next is always the item
// whose correlation with those before it, each taken with its sign, is the most significant.
func growSigns(matrix [][]pairSums) []float64 {
	signs := make([]float64, len(matrix))
	evidence := make([]pairSums, len(matrix))
	for range matrix {
		next := 0
		strongest := float32(-1)
		for i, e := range evidence {
			if strength := e.products * e.products / (e.pairs + 1); signs[i] == 0 && strength > strongest {
				next = i
				strongest = strength
			}
		}
		signs[next] = math.Copysign(1, float64(evidence[next].products))
		for i, sums := range matrix[next] {
			evidence[i].products += float32(signs[next]) * sums.products
			evidence[i].pairs += sums.pairs
		}
	}
	return signs
}

func (f *Fit) setSigns(x, signs []float64) {
	for item, sign := range signs {
		if row := f.Table.Items[item].Index[0]; f.ownSlope(item) {
			x[row] = math.Copysign(x[row], sign)
		}
	}
}

// orient turns the scale round if the slopes sum to less than zero and nothing else fixes its direction.
func (f *Fit) orient() error {
	x := f.Estimate.X
	sum := 0.0
	var c itemmodel.Curve
	for item := range f.Table.Items {
		switch it := &f.Table.Items[item]; {
		case f.Items[item].Tally.N == 0:
		case it.Anchor || it.Model.Slope != itemmodel.Own:
			return nil
		case f.Table.OwnFree(item) > 0:
			c = it.Curve(x, c.Parameters)
			sum += c.Rise(f.favoured(item))
		}
	}
	if sum >= 0 {
		return nil
	}
	f.substitute(x, 0, -1)
	f.Table.Orient(x)
	return f.resume(f.Control)
}

// favoured returns the category of an item that able persons should choose: its key, or else the commonest.
func (f *Fit) favoured(item int) int {
	if f.Data.Choices != nil {
		if key := slices.IndexFunc(f.Data.Choices[item], func(c response.Choice) bool { return c.IsKey }); key >= 0 {
			return key
		}
	}
	return floats.MaxIdx(f.Items[item].Tally.Scores)
}
