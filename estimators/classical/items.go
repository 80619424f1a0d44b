package classical

import (
	"math"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// The thresholds of the flags. The first two are shares of an item's highest score.
const (
	TooEasyAbove        = 0.95
	TooHardBelow        = 0.15
	LeastDiscrimination = 0.15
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
	a := &Analysis{Test: p.test(), Items: make([]Item, len(data.Items))}
	for i, id := range data.Items {
		a.Items[i] = p.item(i, data.Tallies[i])
		a.Items[i].ID = id
	}
	return a, nil
}

func (p *pooled) test() Test {
	t := Test{Persons: int(math.Round(p.persons)), Forms: int(p.forms), Mean: math.NaN()}
	for _, item := range p.items {
		if item.forms > 0 {
			t.Items++
		}
	}
	if t.Forms == 1 {
		t.Mean = p.total / p.weight
	}
	t.SD, _ = p.vet(math.Sqrt(p.squares / p.weightFreedom))
	t.Alpha, _ = p.vet(p.alpha())
	t.SEM = t.SD * math.Sqrt(1-t.Alpha)
	t.Flags = response.Incomplete.If(t.Forms > 1) | response.Constant.If(t.SD == 0) |
		response.FewResponses.If(t.Persons < response.FewResponsesBelow) | response.FewItems.If(t.Items < 2)
	return t
}

func (p *pooled) item(i int, tally response.Tally) Item {
	own := p.items[i]
	it := Item{N: tally.N, Mean: tally.Mean(), SD: deviation(tally), AlphaWithout: math.NaN()}
	it.RRest, it.Flags = own.vet(own.correlation())
	if tally.N > 0 {
		it.AlphaWithout, _ = p.vet(p.plus(1, own.dropping).alpha())
	}
	// Student's t of a correlation.
	t := it.RRest * math.Sqrt((own.freedom()-1)/(1-it.RRest*it.RRest))
	it.Flags |= tally.Flags() | Extreme(it.Mean/float64(len(tally.Scores)-1)) |
		response.LowDiscrimination.If(it.RRest < LeastDiscrimination) | response.CheckKey.If(t < -oneSided)
	if it.Flags.Has(response.NoResponses | response.Constant | response.Incomplete) {
		return it
	}
	it.Flags |= response.FewItems.If(math.IsNaN(it.RRest + it.AlphaWithout))
	return it
}

// Extreme flags an item by its mean score, as a share of its highest.
func Extreme(share float64) response.Flags {
	return response.TooEasy.If(share > TooEasyAbove) | response.TooHard.If(share < TooHardBelow)
}

// deviation returns the sample SD of an item's scores.
func deviation(tally response.Tally) float64 {
	if tally.N < 2 {
		return math.NaN()
	}
	mean, squares, n := tally.Mean(), 0.0, float64(tally.N)
	for score, weight := range tally.Scores {
		squares += weight * (float64(score) - mean) * (float64(score) - mean)
	}
	return math.Sqrt(squares / tally.Total() * n / (n - 1))
}
