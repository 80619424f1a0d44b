package irt

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// chain is Metropolis within Gibbs (Patz & Junker 1999).
type chain struct {
	*sampler
	random *rand.Rand
	x      []float64

	theta, loglik           []float32 // by person
	proposed, proposedLik   []float32
	gathered, kept, offered []float32 // by taker of one item
	personSteps, itemSteps  []float64
	trial                   []float64
}

func (s *sampler) newChain(mode []float64, number int) *chain {
	c := &chain{sampler: s, random: rand.New(rand.NewPCG(s.Seed, uint64(number+1)*0x9e3779b97f4a7c15)), x: slices.Clone(mode)}
	width, longest := kernel.Pad(len(s.groupOf)), 0
	for _, column := range s.columns {
		longest = max(longest, len(column.signs))
	}
	c.theta, c.loglik, c.proposed, c.proposedLik = make([]float32, width), make([]float32, width), make([]float32, width), make([]float32, width)
	c.gathered, c.kept, c.offered = make([]float32, longest), make([]float32, longest), make([]float32, longest)
	for person, g := range s.groupOf {
		group := s.group(c.x, g)
		c.theta[person] = float32(group[0] + group[1]*c.random.NormFloat64())
		c.personSteps = append(c.personSteps, 2.4/math.Sqrt(1/(group[1]*group[1])+0.2*s.answers[person]))
	}
	// R-hat needs chains that start further apart than the posterior is wide.
	const dispersion, settling = 4, 30
	for item := range s.items {
		u := &s.items[item]
		c.itemSteps = append(c.itemSteps, 2.4/math.Sqrt(float64(max(1, u.free()))))
		if u.free() > 0 && c.propose(item, dispersion) {
			copy(u.span.Of(c.x), c.trial)
		}
	}
	c.likelihoods(c.theta, c.loglik)
	for sweep := 0; sweep < settling && s.job.Err() == nil; sweep++ {
		c.movePersons(0)
	}
	return c
}

// sweep updates everything once. Rate is how fast the step sizes adapt.
func (c *chain) sweep(rate float64) {
	c.movePersons(rate)
	c.moveItems(rate)
	c.drawGroups()
	if !c.anchored {
		c.moveScale()
	}
	// The likelihood has a mirror image, in which a chain could stay for ever.
	if c.reversed(c.x) {
		for person := range c.theta {
			c.theta[person] *= -1
		}
	}
}

func (c *chain) accept(logRatio float64) bool { return logRatio > -c.random.ExpFloat64() }

func (c *chain) likelihoods(theta, dst []float32) {
	clear(dst)
	for item := range c.items {
		if column, curve := &c.columns[item], c.items[item].curve(c.x); column.persons == nil {
			column.logChances(curve, theta, dst)
		} else {
			clear(c.kept[:len(column.signs)])
			column.logChances(curve, column.gather(theta, c.gathered), c.kept)
			column.scatter(dst, c.kept)
		}
	}
}

func (c *chain) movePersons(rate float64) {
	for person, step := range c.personSteps {
		c.proposed[person] = c.theta[person] + float32(step*c.random.NormFloat64())
	}
	c.likelihoods(c.proposed, c.proposedLik)
	groups := c.x[c.itemParameters():]
	for person, g := range c.groupOf {
		mean, sd := groups[2*g], groups[2*g+1]
		from, to := float64(c.theta[person])-mean, float64(c.proposed[person])-mean
		accepted := c.accept(float64(c.proposedLik[person]-c.loglik[person]) + (from*from-to*to)/(2*sd*sd))
		if accepted {
			c.theta[person], c.loglik[person] = c.proposed[person], c.proposedLik[person]
		}
		if rate > 0 {
			c.personSteps[person] = tuned(c.personSteps[person], accepted, 0.44, rate)
		}
	}
}

// propose sets trial to a random step from an item's parameters, and reports
// whether it is in range. Clamping it instead would bias the posterior.
func (c *chain) propose(item int, step float64) bool {
	u, root := &c.items[item], &c.columns[item].root
	c.trial = append(c.trial[:0], u.span.Of(c.x)...)
	for j := range u.free() {
		z := step * c.random.NormFloat64()
		for i := range j + 1 {
			c.trial[u.first+i] += root.At(i, j) * z
		}
	}
	return u.kind != ThreePL || leastFloor < c.trial[2] && c.trial[2] < mostFloor
}

// moveItems also adds up each person's log-likelihood afresh, for their next move.
func (c *chain) moveItems(rate float64) {
	clear(c.loglik)
	for item := range c.items {
		u, column := &c.items[item], &c.columns[item]
		theta, kept, offered, now := column.gather(c.theta, c.gathered), c.kept[:len(column.signs)], c.offered[:len(column.signs)], u.curve(c.x)
		clear(kept)
		before, accepted := column.logChances(now, theta, kept)+u.logPrior(now.parameters), false
		if u.free() > 0 && c.propose(item, c.itemSteps[item]) {
			clear(offered)
			accepted = c.accept(column.logChances(curve{u.kind, 1, c.trial}, theta, offered) + u.logPrior(c.trial) - before)
		}
		if accepted {
			copy(now.parameters, c.trial)
			kept = offered
		}
		column.scatter(c.loglik, kept)
		c.itemSteps[item] = min(10, tuned(c.itemSteps[item], accepted, 0.35, rate))
	}
}
