package goodness

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// ratedAnswers gives the chances of each answer under its own rater, for one goroutine.
type ratedAnswers struct {
	matched *model.Matched
	rated   model.Rated
	p       engine.Table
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

// probabilities returns a row for each score, valid until the next call.
func (r *ratedAnswers) probabilities(person, answer int) engine.Table {
	item := r.inBank(person, answer)
	categories := r.matched.Model.Catalog().Categories[item]
	points := r.matched.Posterior.Points(r.matched.Posterior.Variable(item))
	if r.p.Points != points || r.p.Len() != categories {
		r.p = engine.NewTable(categories, points)
	}
	r.rated.RatedProbabilities(person, answer, r.p)
	return r.p
}

// expected returns the posterior mean of the score.
func (r *ratedAnswers) expected(view model.View, person, answer int) (mean float64) {
	p := r.probabilities(person, answer)
	posterior := view.Marginal(person, r.matched.Posterior.Variable(r.inBank(person, answer)))
	for score := 1; score < p.Len(); score++ {
		mean += float64(score) * floats.Dot(p.Row(score), posterior[:p.Points])
	}
	return mean
}

// ratedCounts is what the model expects of an item's answers, each under its own rater.
type ratedCounts struct {
	// expected has the number of them at each score and point.
	expected    engine.Table
	meanSquares meanSquares
}

func (c *itemCounts) addRated(score int, weight float64, posterior []float64, p engine.Table) {
	if c.rated == nil {
		c.rated = &ratedCounts{expected: engine.NewTable(p.Len(), p.Points)}
	}
	c.rated.meanSquares.add(p, score, weight, posterior)
	for k := range p.Len() {
		expected := c.rated.expected.Row(k)
		for point, chance := range p.Row(k) {
			expected[point] += weight * posterior[point] * chance
		}
	}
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
