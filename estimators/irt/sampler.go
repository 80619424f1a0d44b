package irt

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// sampler is what the chains share: the answers item by item, and the shape of each item's proposals.
type sampler struct {
	*fit
	groupOf []int     // for each person with an answer
	answers []float64 // how many they gave
	columns []column
}

type column struct {
	// Persons lists the takers. It is nil where most persons are, and signs then has a place for everyone.
	persons []int32
	signs   []float32 // +1 right, −1 wrong, 0 none
	// Root times standard normals has the item's covariance given the abilities.
	root mat.TriDense
}

func (f *fit) newSampler(mode []float64) (*sampler, error) {
	data := f.layout.Data
	s, respondents := &sampler{fit: f, columns: make([]column, len(f.items))}, int(data.Respondents())
	for item, tally := range data.Tallies {
		if c := &s.columns[item]; 3*tally.N > respondents && !data.Repeats {
			c.signs = make([]float32, kernel.Pad(respondents))
		} else {
			c.persons, c.signs = make([]int32, 0, tally.N), make([]float32, kernel.Pad(tally.N))
		}
	}
	for person, answers := range data.Answers {
		for _, cell := range answers {
			c, place := &s.columns[cell.Item()], len(s.groupOf)
			if c.persons != nil {
				place, c.persons = len(c.persons), append(c.persons, int32(place))
			}
			c.signs[place] = float32(2*cell.Score() - 1)
		}
		if len(answers) > 0 {
			s.groupOf, s.answers = append(s.groupOf, data.GroupOf(person)), append(s.answers, float64(len(answers)))
		}
	}
	counts, err := f.expect(mode)
	if err != nil {
		return nil, err
	}
	return s, f.eachItem(func(w *climber, item int, u *unknown) {
		if u.free() == 0 {
			return
		}
		c, p, own := u.curve(mode), f.layout.Item(f.probabilities, item), f.layout.Item(counts, item)
		w.slopes(u, c, p, own)
		w.inform(u, c, p, own)
		// The priors keep this positive definite.
		precision := mat.NewSymDense(u.free(), nil)
		for i := range u.free() {
			for j := range i + 1 {
				precision.SetSym(i, j, *w.fisher.At(u.first+i, u.first+j))
			}
		}
		var factor mat.Cholesky
		factor.Factorize(precision)
		factor.UTo(&s.columns[item].root)
		_ = s.columns[item].root.InverseTri(&s.columns[item].root) // only ever a warning of lost digits
	})
}

// logChances adds each taker's log-likelihood on an item to acc, and returns their sum.
func (c *column) logChances(item curve, theta, acc []float32) (sum float64) {
	const run = 1024 // a longer float32 sum would blur the ratio of two likelihoods
	for from := 0; from < len(c.signs); from += run {
		signs := c.signs[from:min(from+run, len(c.signs))]
		sum += float64(kernel.Single.LogChance(acc[from:], theta[from:], signs, float32(item.slope()), float32(item.parameters[1]), float32(item.floor()), 1))
	}
	return sum
}

// gather returns the takers' values in the order of signs, using room if it must.
func (c *column) gather(values, room []float32) []float32 {
	if c.persons == nil {
		return values
	}
	for i, person := range c.persons {
		room[i] = values[person]
	}
	return room
}

// scatter adds the takers' values to the persons' totals.
func (c *column) scatter(totals, values []float32) {
	if c.persons == nil {
		kernel.Single.Combine(totals, values, len(totals), parameterRows[:1], unitWeight)
	}
	for i, person := range c.persons {
		totals[person] += values[i]
	}
}

var unitWeight = []float32{1}

// tuned moves a step size towards a rate of acceptance, by Robbins–Monro.
func tuned(step float64, accepted bool, target, rate float64) float64 {
	if accepted {
		return step * (1 + rate*(1-target))
	}
	return step * math.Max(0.5, 1-rate*target)
}
