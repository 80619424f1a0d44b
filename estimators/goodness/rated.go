package goodness

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
)

// ratedAnswers gives the chances of each answer under its own rater, for one goroutine.
type ratedAnswers struct {
	matched *model.Matched
	rated   model.Rated
	values  []float64
}

// newRatedAnswers returns nil where the chances depend on the item alone.
func newRatedAnswers(matched *model.Matched) *ratedAnswers {
	if rated, ok := matched.Posterior.(model.Rated); ok {
		return &ratedAnswers{matched: matched, rated: rated}
	}
	return nil
}

func (r *ratedAnswers) inBank(person, answer int) int {
	return r.matched.Bank[r.matched.Data.Answers[person][answer].Item()]
}

// probabilities returns a row for each score, valid until the next call. It has only the points, from the one
// returned on, where the person's posterior is not zero: with many ratings, a small part of all.
func (r *ratedAnswers) probabilities(person, answer int, posterior []float64) (from int, p engine.Table) {
	from = slices.IndexFunc(posterior, func(share float64) bool { return share != 0 })
	from -= from % kernel.Block
	to := len(posterior)
	for posterior[to-1] == 0 {
		to--
	}
	to = kernel.Pad(to)
	size := (to - from) * r.matched.Model.Catalog().Categories[r.inBank(person, answer)]
	r.values = slices.Grow(r.values[:0], size)
	p = engine.Table{Points: to - from, Width: to - from, Values: r.values[:size]}
	r.rated.RatedProbabilities(person, answer, from, p)
	return from, p
}

// expected returns the posterior mean of the score.
func (r *ratedAnswers) expected(view model.View, person, answer int) (mean float64) {
	posterior := view.Marginal(person, r.matched.Posterior.Variable(r.inBank(person, answer)))
	from, p := r.probabilities(person, answer, posterior)
	for score := 1; score < p.Len(); score++ {
		mean += float64(score) * floats.Dot(p.Row(score), posterior[from:][:p.Points])
	}
	return mean
}

// ratedCounts is what the model expects of an item's answers, each under its own rater.
type ratedCounts struct {
	// expected has the number of them at each score and point.
	expected    engine.Table
	meanSquares meanSquares
}

// add takes in one of a person's answers.
func (r *ratedAnswers) add(c *itemCounts, person, answer int, posterior []float64) {
	if c.rated == nil {
		c.rated = &ratedCounts{expected: engine.NewTable(c.takers.Len(), c.takers.Points)}
	}
	from, p := r.probabilities(person, answer, posterior)
	posterior = posterior[from:][:p.Points]
	weight := r.matched.Data.Weight(person)
	c.rated.meanSquares.add(p, r.matched.Data.Answers[person][answer].Score(), weight, posterior)
	for score := range p.Len() {
		floats.Mul(p.Row(score), posterior)
		floats.AddScaled(c.rated.expected.Row(score)[from:][:p.Points], weight, p.Row(score))
	}
}

func (c *ratedCounts) merge(other *ratedCounts) {
	floats.Add(c.expected.Values, other.expected.Values)
	c.meanSquares.merge(other.meanSquares, 1)
}

// meanProbabilities returns the chances at each point, averaged over the raters of the takers there.
func (c *itemCounts) meanProbabilities() engine.Table {
	p := engine.NewTable(c.takers.Len(), c.takers.Points)
	takers := c.byPoint()
	for score := range p.Len() {
		floats.DivTo(p.Row(score), c.rated.expected.Row(score), takers)
	}
	return p
}
