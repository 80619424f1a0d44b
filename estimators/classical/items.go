package classical

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// The thresholds of the flags, by the usual rules of thumb. The first two are shares of an item's highest mark.
const (
	tooEasyAbove        = 0.95
	tooHardBelow        = 0.15
	leastDiscrimination = 0.15
)

// oneSided is the normal deviate that chance exceeds one time in twenty.
const oneSided = 1.645

// Analysis describes a test and its items, in the data's order. An undefined figure is NaN.
type Analysis struct {
	Test  Test
	Items []Item
}

// Test describes the total score.
type Test struct {
	Persons, Items, Forms int
	Mean, SD, Alpha, SEM  float64
	Flags                 response.Flags
}

// SameItems reports whether everyone took the same items, but for a few skipped answers. Only then is there a mean.
func (t Test) SameItems() bool { return !math.IsNaN(t.Mean) }

// Item describes one item.
type Item struct {
	ID       response.ID
	N        int
	Mean, SD float64
	// RRest is the correlation with the total of the other items.
	RRest, AlphaWithout float64
	Flags               response.Flags
}

// Analyse computes the classical statistics of a set of scores.
func Analyse(job *work.Job, data *response.Data) (*Analysis, error) {
	p, err := pool(job, data)
	if err != nil {
		return nil, err
	}
	if p.forms == 0 {
		return nil, model.ErrNoResponses
	}
	test := Test{Persons: int(math.Round(p.persons)), Forms: int(p.forms), Mean: math.NaN()}
	means := meanMarks(data)
	switch {
	case test.Forms == 1:
		test.Mean = p.total / p.weight
	case isOneTest(data):
		test.Mean = sumOfKnown(means)
		if p.thin() && len(data.Items) <= mostPairwise {
			p, err = poolPairwise(job, data, p.persons)
			if err != nil {
				return nil, err
			}
		}
	}
	a := &Analysis{Test: p.complete(test), Items: make([]Item, len(data.Items))}
	for item := range a.Items {
		a.Items[item] = p.item(data, item, means[item])
	}
	return a, nil
}

// meanMarks returns each item's mean, which is NaN if nobody answered it.
func meanMarks(data *response.Data) []float64 {
	means := make([]float64, len(data.Items))
	for item, tally := range data.Tallies {
		for score, weight := range tally.Scores {
			means[item] += weight * data.Mark(item, score)
		}
		means[item] /= tally.Total()
	}
	return means
}

func sumOfKnown(figures []float64) (sum float64) {
	for _, x := range figures {
		if !math.IsNaN(x) {
			sum += x
		}
	}
	return sum
}

// complete adds to a test's counts and mean what rests on the spread of its totals.
func (p *pooled) complete(t Test) Test {
	for _, item := range p.items {
		if item.forms > 0 {
			t.Items++
		}
	}
	t.SD, _ = p.vet(math.Sqrt(p.squares / p.weightFreedom))
	t.Alpha, _ = p.vet(p.alpha())
	t.SEM = t.SD * math.Sqrt(1-t.Alpha)
	t.Flags = response.Incomplete.If(t.Forms > 1) | response.Constant.If(t.SD == 0) |
		response.FewResponses.If(t.Persons < response.FewResponsesBelow) | response.FewItems.If(t.Items < 2)
	return t
}

func (p *pooled) item(data *response.Data, item int, mean float64) Item {
	own := p.items[item]
	tally := data.Tallies[item]
	it := Item{ID: data.Items[item], N: tally.N, Mean: mean, SD: deviation(data, item, mean), AlphaWithout: math.NaN()}
	it.RRest, it.Flags = own.vet(own.correlation())
	if tally.N > 0 {
		it.AlphaWithout, _ = p.vet(p.plus(1, own.dropping).alpha())
		it.Flags |= Extreme(mean / data.Mark(item, len(tally.Scores)-1))
	}
	// Student's t of a correlation: r·√(df / (1 − r²)).
	t := it.RRest * math.Sqrt((own.freedom()-1)/(1-it.RRest*it.RRest))
	it.Flags |= tally.Flags() | response.LowDiscrimination.If(it.RRest < leastDiscrimination) |
		response.CheckKey.If(t < -oneSided)
	explained := it.Flags.Has(response.NoResponses | response.Constant | response.Incomplete)
	it.Flags |= response.FewItems.If(!explained && math.IsNaN(it.RRest+it.AlphaWithout))
	return it
}

// Extreme flags an item by its mean score, as a share of its highest.
func Extreme(share float64) response.Flags {
	return response.TooEasy.If(share > tooEasyAbove) | response.TooHard.If(share < tooHardBelow)
}

// deviation returns the sample SD of an item's marks.
func deviation(data *response.Data, item int, mean float64) float64 {
	tally := data.Tallies[item]
	switch {
	case tally.N < 2:
		return math.NaN()
	case tally.Constant():
		return 0
	}
	squares := 0.0
	for score, weight := range tally.Scores {
		distance := data.Mark(item, score) - mean
		squares += weight * distance * distance
	}
	n := float64(tally.N)
	return math.Sqrt(squares / tally.Total() * n / (n - 1))
}
