package irt

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// moments returns each group's number of persons, and their sums of θ and θ².
func (c *chain) moments() [][3]float64 {
	sums := make([][3]float64, c.layout.Data.GroupCount())
	for person, g := range c.groupOf {
		theta := float64(c.theta[person])
		sums[g] = [3]float64{sums[g][0] + 1, sums[g][1] + theta, sums[g][2] + theta*theta}
	}
	return sums
}

// drawGroups draws the free means and SDs, under flat priors within the SD's bounds, times the weak prior.
func (c *chain) drawGroups() {
	for g, sums := range c.moments() {
		// Imaginary persons from the standard normal add to the number and the squares.
		sums[0], sums[2] = sums[0]+c.groupPriors[g].persons, sums[2]+c.groupPriors[g].persons
		group, n := c.group(c.x, g), sums[0]
		if c.firstFreeMoment(g) == 0 {
			group[0] = sums[1]/n + group[1]/math.Sqrt(n)*c.random.NormFloat64()
		}
		if c.firstFreeMoment(g) <= 1 && n > 1 {
			squares := sums[2] - 2*group[0]*sums[1] + n*group[0]*group[0]
			if sd := math.Sqrt(squares / (distuv.ChiSquared{K: n - 1, Src: c.random}).Rand()); leastSD < sd && sd < mostSD {
				group[1] = sd
			}
		}
	}
}

// moveScale shifts and stretches all abilities and items together, which the
// likelihood cannot see and single moves do slowly (Liu & Sabatti 2000).
func (c *chain) moveScale() {
	sums, sd := c.moments()[c.reference], c.group(c.x, c.reference)[1]
	n, stretch := sums[0], 1.0
	shift := 1.5 * sd / math.Sqrt(n) * c.random.NormFloat64()
	if !c.fixedSlope {
		stretch = math.Exp(1.5 / math.Sqrt(2*n) * c.random.NormFloat64())
	}
	// θ becomes √stretch·(√stretch·θ + shift), a map whose inverse is proposed as often.
	shift *= math.Sqrt(stretch)
	squares := stretch*stretch*sums[2] + 2*stretch*shift*sums[1] + n*shift*shift
	logRatio := (sums[2]-squares)/(2*sd*sd) + (n+2*float64(c.layout.Data.GroupCount()-1))*math.Log(stretch)
	c.trial = append(c.trial[:0], c.x...)
	for item := range c.items {
		if u := &c.items[item]; u.free() > 0 {
			u.curve(c.trial).substitute(-shift/stretch, 1/stretch)
			logRatio += u.logPrior(u.span.Of(c.trial)) - u.logPrior(u.span.Of(c.x)) - math.Log(stretch)
		}
	}
	for g := range c.layout.Data.GroupCount() {
		if group := c.group(c.trial, g); g != c.reference {
			logPrior := func() float64 {
				return -c.groupPriors[g].persons * (math.Log(group[1]) + (1+group[0]*group[0])/(2*group[1]*group[1]))
			}
			logRatio -= logPrior()
			group[0], group[1] = stretch*group[0]+shift, stretch*group[1]
			logRatio += logPrior()
		}
	}
	if c.accept(logRatio) {
		copy(c.x, c.trial)
		for person := range c.groupOf {
			c.theta[person] = float32(stretch*float64(c.theta[person]) + shift)
		}
	}
}
