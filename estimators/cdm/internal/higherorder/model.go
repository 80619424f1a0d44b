// Package higherorder is the population of de la Torre & Douglas (2004). A
// normal ability θ with SD 1 explains why attributes go together:
//
//	P(αₖ = 1 | θ) = logistic(slopeₖ·θ + interceptₖ),
//
// for a person who has all that the attribute requires, and 0 for any other.
package higherorder

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Nodes is the number of values that θ takes. Their spacing resolves a slope
// of 8, and the posterior of a person who has met some tens of attributes.
const (
	Nodes   = 24
	spacing = 0.4
)

// Row holds a number for each node.
type Row [Nodes]float64

func theta(node int) float64 { return spacing * (float64(node) - (Nodes-1)/2.0) }

// Normal returns the nodes' weights under a normal distribution with SD 1.
func Normal(mean float64) (weights Row) {
	for node := range weights {
		z := theta(node) - mean
		weights[node] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(weights[:]), weights[:])
	return weights
}

// Model is the population's parameters.
type Model struct {
	Slopes, Intercepts []float64
	// Means is each group's mean of θ.
	Means []float64
}

// Tables is a model laid on the nodes.
type Tables struct {
	// Mastery is P(αₖ = 1 | θ) for each attribute, given what it requires, and Odds its odds.
	Mastery, Odds []Row
	// Weights is each group's distribution of θ.
	Weights []Row
}

// margin keeps 1 − P to seven digits, and products of a few probabilities far from underflow.
const margin = 1e-9

func logistic(z float64) float64 { return min(max(1/(1+math.Exp(-z)), margin), 1-margin) }

// Tables lays the model on the nodes.
func (m Model) Tables() *Tables {
	n := len(m.Slopes)
	t := &Tables{Mastery: make([]Row, n), Odds: make([]Row, n), Weights: make([]Row, len(m.Means))}
	for k := range t.Mastery {
		for node := range Nodes {
			p := logistic(m.Slopes[k]*theta(node) + m.Intercepts[k])
			t.Mastery[k][node] = p
			t.Odds[k][node] = p / (1 - p)
		}
	}
	for group, mean := range m.Means {
		t.Weights[group] = Normal(mean)
	}
	return t
}

// Prevalence returns the share of persons with an attribute, given their
// distribution of θ and all that the attribute requires, directly or not.
func (t *Tables) Prevalence(weights *Row, attribute int, ancestors []int) float64 {
	held := t.Mastery[attribute]
	for _, ancestor := range ancestors {
		floats.Mul(held[:], t.Mastery[ancestor][:])
	}
	return floats.Dot(held[:], weights[:])
}

// Counts is the expected number of persons at each node.
type Counts struct {
	// Held and Lacking count, for each attribute, only the persons who have what it requires.
	Held, Lacking []Row
	Groups        []Row
}

// NewCounts returns zeros.
func NewCounts(attributes, groups int) Counts {
	return Counts{Held: make([]Row, attributes), Lacking: make([]Row, attributes), Groups: make([]Row, groups)}
}

// Clear sets the counts to zero.
func (c Counts) Clear() {
	clear(c.Held)
	clear(c.Lacking)
	clear(c.Groups)
}

// Add adds other counts to these.
func (c Counts) Add(other Counts) {
	for k := range c.Held {
		floats.Add(c.Held[k][:], other.Held[k][:])
		floats.Add(c.Lacking[k][:], other.Lacking[k][:])
	}
	for group := range c.Groups {
		floats.Add(c.Groups[group][:], other.Groups[group][:])
	}
}

// Intercept returns the one that gives an attribute this prevalence where θ has mean 0, by bisection.
func Intercept(slope, prevalence float64) float64 {
	weights := Normal(0)
	low := -float64(largestIntercept)
	high := float64(largestIntercept)
	for high-low > 1e-12 {
		middle := (low + high) / 2
		tables := Model{Slopes: []float64{slope}, Intercepts: []float64{middle}}.Tables()
		if tables.Prevalence(&weights, 0, nil) < prevalence {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
