// Package propagation computes persons' posteriors over several normal
// dimensions by expectation propagation (Minka 2001).
//
// Each item depends on θ only through one weighted sum z = w·θ, its axis. A
// person's likelihood is therefore a product of one-dimensional factors, one for
// each axis on which they answered. Each factor is stood in for by a site,
// exp(ν·z − τ·z²/2), which makes the posterior normal. A site is right when the
// normal has the same mean and variance of z as the tilted distribution: the
// normal without that site (the cavity) times the true factor. Tilted
// distributions are summed on a one-dimensional grid, so the cost does not grow
// exponentially with the dimensions.
//
// Dimensions are numbered with the core first and the testlets after it. The
// core may be correlated. A testlet is uncorrelated with every other dimension,
// and no axis involves two of them, so that they can be integrated out one at a
// time (Gibbons & Hedeker 1992) and their number does not matter.
package propagation

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Axis is a weighted sum of dimensions. They are in rising order, so a testlet comes last.
type Axis struct {
	Dimensions []int
	Weights    []float64
}

// At returns the axis's value at theta.
func (a Axis) At(theta []float64) (z float64) {
	for k, d := range a.Dimensions {
		z += a.Weights[k] * theta[d]
	}
	return z
}

// between returns the axis's range when each dimension lies between two values.
func (a Axis) between(least, most []float64) (low, high float64) {
	for k, d := range a.Dimensions {
		low += min(a.Weights[k]*least[d], a.Weights[k]*most[d])
		high += max(a.Weights[k]*least[d], a.Weights[k]*most[d])
	}
	return low, high
}

// Normal is a population's distribution.
type Normal struct {
	// Mean has an element for every dimension.
	Mean []float64
	// Core is the covariance of the core, and Testlets the variance of each testlet.
	Core     engine.Symmetric
	Testlets []float64
}

// Covariance returns the covariance of two dimensions.
func (n Normal) Covariance(d, e int) float64 {
	switch {
	case d < n.Core.N && e < n.Core.N:
		return *n.Core.At(d, e)
	case d == e:
		return n.Testlets[d-n.Core.N]
	}
	return 0
}

// SD returns the standard deviation along an axis.
func (n Normal) SD(a Axis) float64 {
	variance := 0.0
	for j, d := range a.Dimensions {
		for k, e := range a.Dimensions {
			variance += a.Weights[j] * a.Weights[k] * n.Covariance(d, e)
		}
	}
	return math.Sqrt(variance)
}

// Clone returns a copy that shares no memory.
func (n Normal) Clone() Normal {
	return Normal{
		Mean:     slices.Clone(n.Mean),
		Core:     engine.Symmetric{N: n.Core.N, Values: slices.Clone(n.Core.Values)},
		Testlets: slices.Clone(n.Testlets),
	}
}

// Model is everything that the posteriors depend on, but for the items' curves.
type Model struct {
	Axes []Axis
	// Groups is the prior of each group of the data.
	Groups []Normal
	// Means, unless nil, gives each person a prior mean of their own in place of their group's.
	Means [][]float64
}
