// Package assess predicts answers, holds the predictions against hidden answers, chooses
// items and simulates persons. It sees a model of any family through [model.Posterior].
package assess

import (
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// feature is some functions of an item's latent variable. Predictions and the
// rules of selection are made of their posterior means.
type feature struct {
	// rows returns the number of functions for an item with that many categories.
	rows func(categories int) int
	// fill tabulates them in a table of zeros, given a row of probabilities for each score.
	fill func(probabilities, dst model.Table)
}

// expectedScore is Σ k·P(k).
var expectedScore = feature{
	rows: func(int) int { return 1 },
	fill: func(probabilities, dst model.Table) {
		for score := 1; score < probabilities.Len(); score++ {
			floats.AddScaled(dst.Row(0), float64(score), probabilities.Row(score))
		}
	},
}

// scoreProbabilities is P(k) for each score k.
var scoreProbabilities = feature{
	rows: func(categories int) int { return categories },
	fill: func(probabilities, dst model.Table) { copy(dst.Values, probabilities.Values) },
}

// featureTables tabulates a feature for each item when it is first asked for. Any goroutine may use it.
type featureTables struct {
	feature
	posterior  model.Posterior
	categories []int
	items      []atomic.Pointer[itemTable]
	// once says that no table is asked for twice, so none need be kept.
	once bool
}

type itemTable struct {
	model.Table
	variable int
}

// newFeatureTables holds the memory for the tables of some items.
func newFeatureTables(job *work.Job, matched *model.Matched, items []int, f feature) (*featureTables, error) {
	t := &featureTables{feature: f, posterior: matched.Posterior, categories: matched.Model.Catalog().Categories}
	t.items = make([]atomic.Pointer[itemTable], len(t.categories))
	cells := 0
	for _, item := range items {
		cells += f.rows(t.categories[item]) * paddedPoints(t.posterior, t.posterior.Variable(item))
	}
	return t, job.Hold(8*float64(cells), "the items' tables")
}

// paddedPoints returns the length of a variable's marginals, and the width of its tables.
func paddedPoints(posterior model.Posterior, variable int) int {
	return kernel.Pad(posterior.Points(variable))
}

// featureView is the features as one goroutine sees them.
type featureView struct {
	model.View
	tables *featureTables
	// Scratch space.
	probabilities model.Table
	unkept        itemTable
	means         []float64
	rows          []uint32
}

func (t *featureTables) newView() *featureView {
	return &featureView{View: t.posterior.NewView(), tables: t}
}

// table returns an item's table, which is valid until the next call. Two workers may both make it, alike.
func (v *featureView) table(item int) *itemTable {
	t := v.tables
	if known := t.items[item].Load(); known != nil {
		return known
	}
	variable := t.posterior.Variable(item)
	points := t.posterior.Points(variable)
	categories := t.categories[item]
	resize(&v.probabilities, categories, points)
	t.posterior.Probabilities(item, v.probabilities)
	made := &v.unkept
	if !t.once {
		made = &itemTable{}
	}
	made.variable = variable
	resize(&made.Table, t.rows(categories), points)
	t.fill(v.probabilities, made.Table)
	if !t.once {
		t.items[item].Store(made)
	}
	return made
}

// resize makes a table of zeros, in the same memory where there is room.
func resize(t *model.Table, rows, points int) {
	t.Points = points
	t.Width = kernel.Pad(points)
	t.Values = append(t.Values[:0], make([]float64, rows*t.Width)...)
}

// of returns the posterior means of an item's features. They are valid until the next call.
func (v *featureView) of(person, item int) []float64 {
	table := v.table(item)
	return v.under(v.Marginal(person, table.variable), table)
}

// under returns the means of a table's rows under a distribution of its variable.
func (v *featureView) under(marginal []float64, table *itemTable) []float64 {
	n := table.Len()
	if n > len(v.rows) {
		v.rows = kernel.Sequence(n)
		v.means = make([]float64, n)
	}
	kernel.Double.Dots(v.means[:n], table.Values, table.Width, v.rows[:n], marginal)
	return v.means[:n]
}

// expected returns the posterior mean of the score, for a view of [expectedScore].
func (v *featureView) expected(person, item int) float64 {
	if forecaster, ok := v.View.(model.Forecaster); ok {
		chance, _ := forecaster.Forecast(person, item)
		return chance
	}
	return v.of(person, item)[0]
}
