package multidim

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// start sets the slopes and the axes of the items that have no given values,
// from the principal components of the standardised scores.
//
// In a confirmatory model it takes only the signs, each from the first
// component of one dimension's items. Reverse-worded items would otherwise start
// at a saddle, or with a general and a specific slope that pull against each other.
func (f *Fit) start(x []float64) error {
	c := f.newComponents()
	// A few rounds tell the signs. An exploratory start needs components that are apart, which takes longer.
	rounds := 4
	if f.Exploratory {
		rounds = 20
	}
	for range rounds {
		if err := f.job.Err(); err != nil {
			return err
		}
		c.iterate()
	}
	for item, spec := range f.Items {
		slope := f.Table.Items[item].Index[0]
		if spec.Given != nil || f.Table.Parameters[slope].Fixed {
			continue
		}
		a := f.axes[f.axisOf[item]]
		switch {
		case f.Exploratory:
			f.startExploratory(x, item, c.correlations[item])
		case len(a.items) > 1 || len(a.dimensions) == 1:
			x[slope] *= c.sign(item, 0)
		default:
			for k := range a.dimensions {
				a.weights.Of(x)[k] *= c.sign(item, k)
			}
		}
	}
	return nil
}

// startExploratory takes an item's correlations with the components for its loadings λ, and a = 1.7·λ/√(1 − λᵀ·λ).
func (f *Fit) startExploratory(x []float64, item int, loadings []float64) {
	const leastLoading, mostLoading, normalMetric = 0.2, 0.75, 1.7
	length := floats.Norm(loadings, 2)
	if length == 0 {
		return
	}
	floats.ScaleTo(f.axes[f.axisOf[item]].weights.Of(x), 1/length, loadings)
	length = min(max(length, leastLoading), mostLoading)
	spec := &f.Items[item]
	start := spec.Model.Start(spec.Steps, spec.Tally.Scores, normalMetric*length/math.Sqrt(1-length*length))
	start.Order()
	f.Table.Store(x, item, start.Parameters)
}

// components finds the items' weights in a sum score for each dimension, by the power method.
type components struct {
	*Fit
	// stride thins out the persons, so that the items have about as many answers as a start needs.
	stride int
	// standard gives each item's standardised scores.
	standard [][]float64
	// weights and correlations have an element for each dimension that an item measures. The
	// correlations are with the rest of the sum score, and are of so many answers.
	weights, correlations [][]float64
	answers               []float64
}

func (f *Fit) newComponents() *components {
	const enoughAnswers = 500
	c := &components{Fit: f, stride: max(1, f.data.Cells/(enoughAnswers*len(f.Items)))}
	c.answers = make([]float64, len(f.Items))
	for item, tally := range f.data.Tallies {
		c.standard = append(c.standard, standardScores(tally))
		weights := make([]float64, len(f.Measures[item]))
		random := rand.New(model.ItemSeed(0, 0, tally))
		for k := range weights {
			switch spec := &f.Items[item]; {
			case spec.Given != nil && spec.Model.Slope == itemmodel.Own:
				weights[k] = spec.Given[0] * f.Weights[item][k]
			case f.Exploratory && k > 0:
				weights[k] = random.NormFloat64()
			default:
				weights[k] = 1
			}
		}
		c.weights = append(c.weights, weights)
		c.correlations = append(c.correlations, make([]float64, len(weights)))
	}
	return c
}

func standardScores(tally response.Tally) []float64 {
	standard := make([]float64, len(tally.Scores))
	variance := 0.0
	for score, n := range tally.Scores {
		standard[score] = float64(score) - tally.Mean()
		variance += n * standard[score] * standard[score] / tally.Total()
	}
	if variance > 0 {
		floats.Scale(1/math.Sqrt(variance), standard)
	}
	return standard
}

// iterate correlates each item with the rest of its sums, and makes those correlations the next weights.
func (c *components) iterate() {
	const keep = 0.3
	sums := make([]float64, c.Dimensions())
	squares := make([][]float64, len(c.Items))
	for item := range c.Items {
		clear(c.correlations[item])
		squares[item] = make([]float64, len(c.Measures[item]))
	}
	clear(c.answers)
	for person := 0; person < len(c.data.Answers); person += c.stride {
		answers := c.data.Answers[person]
		weight := c.data.Weight(person)
		for _, cell := range answers {
			for _, d := range c.Measures[cell.Item()] {
				sums[d] = 0
			}
		}
		for _, cell := range answers {
			item := cell.Item()
			for k, d := range c.Measures[item] {
				sums[d] += c.weights[item][k] * c.standard[item][cell.Score()]
			}
		}
		for _, cell := range answers {
			item := cell.Item()
			z := c.standard[item][cell.Score()]
			c.answers[item] += weight
			for k, d := range c.Measures[item] {
				rest := sums[d] - c.weights[item][k]*z
				c.correlations[item][k] += weight * z * rest
				squares[item][k] += weight * rest * rest
			}
		}
	}
	for item, correlations := range c.correlations {
		for k := range correlations {
			if squares[item][k] > 0 {
				correlations[k] /= math.Sqrt(squares[item][k] * c.answers[item])
			}
			// Keeping part of the last weight stands in for the item's own variance, and stops a pair from swapping
			// signs.
			c.weights[item][k] = correlations[k] + c.weights[item][k]*keep
		}
	}
	if c.Exploratory {
		c.orthogonalise()
	}
}

// orthogonalise keeps the components apart, by Gram and Schmidt's method.
func (c *components) orthogonalise() {
	columns := engine.NewTable(c.Dimensions(), len(c.Items))
	for d := range c.Dimensions() {
		column := columns.Row(d)
		for item := range column {
			column[item] = c.weights[item][d]
		}
		for e := range d {
			floats.AddScaled(column, -floats.Dot(column, columns.Row(e)), columns.Row(e))
		}
		if floats.Norm(column, 2) > 0 {
			normalise(column)
		}
		for item := range column {
			c.weights[item][d] = column[item]
		}
	}
}

// sign is −1 where the item runs against a dimension by more than chance would explain.
func (c *components) sign(item, k int) float64 {
	const standardErrors = 2
	if c.correlations[item][k]*math.Sqrt(c.answers[item]) < -standardErrors {
		return -1
	}
	return 1
}
