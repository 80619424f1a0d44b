package sampling

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

const (
	// A random walk does best with steps of 2.4 SDs/√dimensions, of which it then accepts 44% in one dimension and
	// 35% in two (Gelman, Roberts & Gilks 1996).
	bestStep                         = 2.4
	personAcceptance, itemAcceptance = 0.44, 0.35
	// answerInformation is about that of an ordinary answer, for the first size of a person's steps.
	answerInformation = 0.2
	// R-hat needs chains that start further apart than the posterior is wide: by this many standard errors.
	dispersion = 4
	// settlingSweeps move the abilities from the population to their posteriors before any item moves.
	settlingSweeps = 30
	// longestItemStep, in standard errors, bounds the tuning.
	longestItemStep = 10
)

// chain is the state of one Markov chain.
type chain struct {
	*sampler
	random *rand.Rand
	x      []float64

	theta, loglik            []float32 // by person
	proposed, proposedLoglik []float32
	gathered, kept, offered  []float32 // by taker of one item
	personSteps, itemSteps   []float64
	// present and trial are an item's curve and a proposal for it, and recorded a standardised x.
	present, trial itemmodel.Curve
	recorded       []float64
}

func (s *sampler) newChain(number int) *chain {
	// The constant, 2⁶⁴ over the golden ratio, spreads the chains' streams apart.
	source := rand.NewPCG(s.Seed, uint64(number+1)*0x9e3779b97f4a7c15)
	c := &chain{sampler: s, random: rand.New(source), x: slices.Clone(s.Estimate.X)}
	longest := 0
	for _, column := range s.columns {
		longest = max(longest, len(column.signs))
	}
	for _, byPerson := range []*[]float32{&c.theta, &c.loglik, &c.proposed, &c.proposedLoglik} {
		*byPerson = make([]float32, kernel.Pad(len(s.groupOf)))
	}
	for _, byTaker := range []*[]float32{&c.gathered, &c.kept, &c.offered} {
		*byTaker = make([]float32, longest)
	}
	for person, g := range s.groupOf {
		mean, sd := s.Population.Moments(c.x, g)
		c.theta[person] = float32(mean + sd*c.random.NormFloat64())
		c.personSteps = append(c.personSteps, bestStep/math.Sqrt(1/(sd*sd)+answerInformation*s.answers[person]))
	}
	for item, column := range s.columns {
		c.itemSteps = append(c.itemSteps, bestStep/math.Sqrt(float64(max(1, len(column.free)))))
		if c.propose(item, dispersion) {
			s.Table.Store(c.x, item, c.trial.Parameters)
		}
	}
	c.likelihoods(c.theta, c.loglik)
	for sweep := 0; sweep < settlingSweeps && s.job.Err() == nil; sweep++ {
		c.movePersons(0)
	}
	return c
}

// sweep updates everything once. Rate is how fast the step sizes adapt.
func (c *chain) sweep(rate float64) {
	c.movePersons(rate)
	c.moveItems(rate)
	c.drawGroups()
}

func (c *chain) accept(logRatio float64) bool { return logRatio > -c.random.ExpFloat64() }

// tuned moves a step size towards a rate of acceptance, by Robbins–Monro.
func tuned(step float64, accepted bool, target, rate float64) float64 {
	if accepted {
		return step * (1 + rate*(1-target))
	}
	return step * (1 - rate*target)
}

// likelihoods sets each person's log-likelihood at some abilities.
func (c *chain) likelihoods(theta, dst []float32) {
	clear(dst)
	for item := range c.columns {
		column := &c.columns[item]
		c.present = c.Table.Items[item].Curve(c.x, c.present.Parameters)
		if column.persons == nil {
			column.logChances(c.present, theta, dst)
			continue
		}
		clear(c.kept[:len(column.signs)])
		column.logChances(c.present, column.gather(theta, c.gathered), c.kept)
		column.scatter(dst, c.kept)
	}
}

func (c *chain) movePersons(rate float64) {
	for person, step := range c.personSteps {
		c.proposed[person] = c.theta[person] + float32(step*c.random.NormFloat64())
	}
	c.likelihoods(c.proposed, c.proposedLoglik)
	for person, g := range c.groupOf {
		mean, sd := c.Population.Moments(c.x, g)
		from := float64(c.theta[person]) - mean
		to := float64(c.proposed[person]) - mean
		accepted := c.accept(float64(c.proposedLoglik[person]-c.loglik[person]) + (from*from-to*to)/(2*sd*sd))
		if accepted {
			c.theta[person] = c.proposed[person]
			c.loglik[person] = c.proposedLoglik[person]
		}
		if rate > 0 {
			c.personSteps[person] = tuned(c.personSteps[person], accepted, personAcceptance, rate)
		}
	}
}

// propose sets trial to a random step from an item's parameters, and reports whether there is one within their
// bounds. Clamping it instead would bias the posterior.
func (c *chain) propose(item int, step float64) bool {
	it := &c.Table.Items[item]
	column := &c.columns[item]
	c.trial = it.Curve(c.x, c.trial.Parameters)
	for j := range column.free {
		z := step * c.random.NormFloat64()
		for i, k := range column.free[:j+1] {
			c.trial.Parameters[k] += column.root.At(i, j) * z
		}
	}
	for _, k := range column.free {
		if value := c.trial.Parameters[k]; c.Table.Parameters[it.Index[k]].Clamp(value) != value {
			return false
		}
	}
	return column.free != nil
}

// moveItems also adds up each person's log-likelihood afresh, for their next move.
func (c *chain) moveItems(rate float64) {
	clear(c.loglik)
	for item := range c.columns {
		column := &c.columns[item]
		theta := column.gather(c.theta, c.gathered)
		kept := c.kept[:len(column.signs)]
		offered := c.offered[:len(column.signs)]
		c.present = c.Table.Items[item].Curve(c.x, c.present.Parameters)
		clear(kept)
		before := column.logChances(c.present, theta, kept) + c.Table.LogPrior(item, c.present.Parameters)
		accepted := false
		if c.propose(item, c.itemSteps[item]) {
			clear(offered)
			after := column.logChances(c.trial, theta, offered) + c.Table.LogPrior(item, c.trial.Parameters)
			accepted = c.accept(after - before)
		}
		if accepted {
			c.Table.Store(c.x, item, c.trial.Parameters)
			kept = offered
		}
		column.scatter(c.loglik, kept)
		c.itemSteps[item] = min(longestItemStep, tuned(c.itemSteps[item], accepted, itemAcceptance, rate))
	}
}
