package classical

import (
	"math"

	"github.com/psyql/psyql/estimators/response"
)

// wholeTest stands for the form of every person whose total a [prorater] gives.
const wholeTest = -1

// prorater gives a total on the whole test to those who skipped a few of its items.
// Scattered skips give most persons a form of their own, on which they would match nobody.
type prorater struct {
	data  *response.Data
	items []int // those that anyone answered
	// Each item's mean and highest mark.
	means, tops []float64
}

func newProrater(data *response.Data) *prorater {
	p := &prorater{data: data, means: meanMarks(data), tops: make([]float64, len(data.Items))}
	for item, tally := range data.Tallies {
		if tally.N > 0 {
			p.items = append(p.items, item)
			p.tops[item] = data.Mark(item, len(tally.Scores)-1)
		}
	}
	return p
}

// covers reports whether a person answered enough of the test for a total on all of it.
func (p *prorater) covers(person int) bool {
	return float64(len(p.data.Answers[person])) >= leastFilled*float64(len(p.items))
}

// credit returns the whole points that a person would have earned on the items that they skipped, of those
// that are not excluded. It is those items' means, plus the person's surplus over the means of the answered
// items in proportion to the points at stake.
func (p *prorater) credit(person int, total float64, excluded []bool) float64 {
	var answeredMean, answeredTop, wholeMean, wholeTop float64
	for _, cell := range p.data.Answers[person] {
		if !excluded[cell.Item()] {
			answeredMean += p.means[cell.Item()]
			answeredTop += p.tops[cell.Item()]
		}
	}
	for _, item := range p.items {
		if !excluded[item] {
			wholeMean += p.means[item]
			wholeTop += p.tops[item]
		}
	}
	skippedTop := wholeTop - answeredTop
	expected := wholeMean - answeredMean
	if answeredTop > 0 {
		expected += (total - answeredMean) * skippedTop / answeredTop
	}
	return math.Round(max(0, min(skippedTop, expected)))
}
