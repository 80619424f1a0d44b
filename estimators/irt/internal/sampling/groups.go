package sampling

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/irt/internal/fitting"
)

// abilitySums is a group's number of persons, and their sums of θ and θ².
type abilitySums struct{ n, first, second float64 }

// drawGroups draws every group's mean and SD given the abilities.
func (c *chain) drawGroups() {
	sums := make([]abilitySums, len(c.Population.Sizes))
	for person, g := range c.groupOf {
		theta := float64(c.theta[person])
		sums[g].n++
		sums[g].first += theta
		sums[g].second += theta * theta
	}
	for g, s := range sums {
		meanRow, sdRow := c.Population.Rows(g)
		prior := c.Table.Parameters[meanRow].Prior
		variance := c.x[sdRow] * c.x[sdRow]
		precision := s.n/variance + prior.Precision
		mean := (s.first/variance+prior.Precision*prior.Mean)/precision + c.random.NormFloat64()/math.Sqrt(precision)
		c.x[meanRow] = mean

		// Under a flat prior on log σ, σ² is the sum of squares over χ²(n). That is the proposal, and the ratio of
		// the priors accepts it.
		squares := s.second - 2*mean*s.first + s.n*mean*mean
		sd := math.Sqrt(squares / distuv.ChiSquared{K: s.n, Src: c.random}.Rand())
		prior = c.Table.Parameters[sdRow].Prior
		before, _, _ := prior.LogDensity(c.x[sdRow])
		after, _, _ := prior.LogDensity(sd)
		if fitting.LeastSD < sd && sd < fitting.MostSD && c.accept(after-before) {
			c.x[sdRow] = sd
		}
	}
}

// standardised returns the chain's parameters on the scale that the reference group sets, unless anchors do.
func (c *chain) standardised() []float64 {
	if c.Population.Anchored {
		return c.x
	}
	origin, unit := c.Population.Standard(c.x)
	c.recorded = append(c.recorded[:0], c.x...)
	for item := range c.columns {
		c.trial = c.Table.Items[item].Curve(c.x, c.trial.Parameters)
		c.trial.Substitute(origin, unit)
		c.Table.Store(c.recorded, item, c.trial.Parameters)
	}
	for g := range c.Population.Sizes {
		meanRow, sdRow := c.Population.Rows(g)
		c.recorded[meanRow] = (c.x[meanRow] - origin) / unit
		c.recorded[sdRow] = c.x[sdRow] / unit
	}
	return c.recorded
}
