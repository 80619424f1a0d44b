package calibrate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// No old item measures a new attribute, so the items that need it must measure
// the takers themselves. Such items are calibrated together, as a latent class
// model over the profiles a of their new attributes:
//
//	P(a person's answers) = Σ_a P(a) · Π_items Σ_c w_c · P(answer | c, a),
//
// where c is a pattern of the item's old attributes, and w_c its posterior from
// the old items. The new attributes are independent, each with its prevalence.

const (
	// mostNewAttributes is how many new attributes may be linked by items, since all their profiles are listed.
	mostNewAttributes = 10
	// identifyingItems is how many items it takes to tell an attribute's prevalence from their guesses and slips.
	identifyingItems = 3
	// typicalAnswers is the weight of the pull of each probability towards that
	// of a typical item. It settles what too few items leave undetermined.
	typicalAnswers = 4
)

// bringsAttributes reports whether an item that can be calibrated needs an attribute that the bank lacks.
func (c *calibration) bringsAttributes(item *newItem) bool {
	return item.leftOut == 0 && len(c.newAttributesOf(item)) > 0
}

func (c *calibration) newAttributesOf(item *newItem) []int {
	first, _ := slices.BinarySearch(item.known, len(c.bank.Catalog().Dimensions))
	return item.known[first:]
}

// calibrateNewAttributes fills in the items that bring new attributes, and returns those.
func (c *calibration) calibrateNewAttributes(items []*newItem, calibrated []cdm.Item) (added []cdm.Attribute, _ error) {
	var waiting []int
	for i, item := range items {
		if c.bringsAttributes(item) {
			waiting = append(waiting, i)
		}
	}
	for len(waiting) > 0 {
		linked := &linkedItems{calibration: c, person: map[int32]int{}}
		var members []int
		members, waiting = linked.link(items, waiting)
		if len(linked.attributes) > mostNewAttributes {
			return nil, fmt.Errorf("qmatrix=: item %s and others link %d new attributes and the limit is %d; "+
				"fit the bank again with the new items", items[members[0]].id, len(linked.attributes),
				mostNewAttributes)
		}
		for _, i := range members {
			linked.add(items[i])
		}
		attributes, err := linked.estimate()
		if err != nil {
			return nil, err
		}
		for k, i := range members {
			calibrated[i] = linked.describeMember(linked.members[k], attributes)
		}
		added = append(added, attributes...)
	}
	return added, nil
}

// linkedItems is some items that share new attributes. It is the EM step for
// their parameters, which are followed in x by the attributes' prevalences.
type linkedItems struct {
	*calibration
	attributes []int
	members    []*member
	parameters int // of all the items

	// posterior has a row for each taker, with a column for each profile. Person gives the rows.
	posterior engine.Table
	person    map[int32]int
	weights   []float64
}

// member is one of some linked items.
type member struct {
	*fit
	item *newItem
	span engine.Span // its parameters in x
	// old has the takers' probabilities of the patterns of its old attributes, and
	// given the likelihood of their answers under each pattern of its new ones.
	old, given engine.Table
	// pattern turns a profile of all the new attributes into that of its own.
	pattern []int
}

// link takes the first waiting item, and every other that a chain of shared new attributes ties to it.
func (l *linkedItems) link(items []*newItem, waiting []int) (members, others []int) {
	l.attributes = slices.Clone(l.newAttributesOf(items[waiting[0]]))
	shares := func(i int) bool {
		return slices.ContainsFunc(l.newAttributesOf(items[i]), func(a int) bool {
			return slices.Contains(l.attributes, a)
		})
	}
	for at := 0; at >= 0; at = slices.IndexFunc(waiting, shares) {
		members = append(members, waiting[at])
		l.attributes = append(l.attributes, l.newAttributesOf(items[waiting[at]])...)
		waiting = slices.Delete(waiting, at, at+1)
	}
	slices.Sort(l.attributes)
	l.attributes = slices.Compact(l.attributes)
	return members, waiting
}

func (l *linkedItems) add(item *newItem) {
	s := l.newSample()
	s.load(item.takers)
	own := l.newAttributesOf(item)
	old := item.known[:len(item.known)-len(own)]
	m := &member{fit: l.newFit(s, len(item.known)), item: item, pattern: make([]int, 1<<len(l.attributes))}
	m.old = s.patterns(l.marginalsOf(s, old), old, false)
	m.given = engine.NewTable(1<<len(own), len(s.persons))
	m.patterns = engine.NewTable(1<<len(item.known), len(s.persons))
	for profile := range m.pattern {
		m.pattern[profile] = project(profile, l.attributes, own)
	}
	m.Cells.Learnt = rule.NewCounts(len(m.p))
	for cell, angle := range typicalAngles(broad, len(m.p)) {
		m.Cells.Prior[cell] = true
		m.Cells.Learnt.Right[cell] = typicalAnswers * chance(angle)
		m.Cells.Learnt.Wrong[cell] = typicalAnswers * (1 - chance(angle))
	}
	m.span = engine.Span{From: l.parameters, To: l.parameters + len(m.X)}
	l.parameters = m.span.To
	l.members = append(l.members, m)
	for _, person := range s.persons {
		if _, listed := l.person[person]; !listed {
			l.person[person] = len(l.weights)
			l.weights = append(l.weights, s.data.Weight(int(person)))
		}
	}
}

func (m *member) own(x []float64) []float64 { return x[m.span.From:m.span.To] }

func (l *linkedItems) estimate() (attributes []cdm.Attribute, _ error) {
	if err := l.job.Afford(8*float64(len(l.weights)<<len(l.attributes)), "the takers' new attributes"); err != nil {
		return nil, err
	}
	l.posterior = engine.NewTable(len(l.weights), 1<<len(l.attributes))
	var start []float64
	for _, m := range l.members {
		start = append(start, m.X...)
	}
	start = append(start, slices.Repeat([]float64{0.5}, len(l.attributes))...)
	estimate, err := engine.Iterate(l.job, l, start, l.Control)
	if err != nil {
		return nil, err
	}
	for _, m := range l.members {
		m.settle(m.own(estimate.X), estimate.Termination)
	}
	for k, attribute := range l.attributes {
		needing := 0
		for _, m := range l.members {
			if slices.Contains(m.item.known, attribute) {
				needing++
			}
		}
		attributes = append(attributes, cdm.Attribute{
			Name:       l.calibration.attributes[attribute],
			Prevalence: model.Number(estimate.X[l.parameters+k]),
			Flags:      response.NotIdentified.If(needing < identifyingItems),
		})
	}
	return attributes, nil
}

// describeMember flags the standard errors, which take the other items and the prevalences as known.
func (l *linkedItems) describeMember(m *member, attributes []cdm.Attribute) cdm.Item {
	it := l.describe(m.item, m.item.known, m.fit)
	flags := response.Approximate
	for _, attribute := range attributes {
		if slices.Contains(it.Attributes, attribute.Name) {
			flags |= attribute.Flags
		}
	}
	it.Flags |= flags
	for pattern := range it.Patterns {
		it.Patterns[pattern].Flags |= flags
	}
	return it
}

// Evaluate is the E step. Each prevalence has a Beta(2, 2) prior.
func (l *linkedItems) Evaluate(x []float64) (objective float64, _ error) {
	logPrior := make([]float64, 1, l.posterior.Points)
	for _, prevalence := range x[l.parameters:] {
		logPrior = append(logPrior, logPrior...)
		floats.AddConst(math.Log(1-prevalence), logPrior[:len(logPrior)/2])
		floats.AddConst(math.Log(prevalence), logPrior[len(logPrior)/2:])
		objective += math.Log(prevalence * (1 - prevalence))
	}
	for row := range l.weights {
		copy(l.posterior.Row(row), logPrior)
	}
	for _, m := range l.members {
		l.addAnswers(m, m.own(x))
		objective += m.Cells.LogPrior(m.p)
	}
	for row, weight := range l.weights {
		posterior := l.posterior.Row(row)
		logLikelihood := floats.LogSumExp(posterior)
		for profile, logJoint := range posterior {
			posterior[profile] = math.Exp(logJoint - logLikelihood)
		}
		objective += weight * logLikelihood
	}
	for _, m := range l.members {
		l.setPatternsBefore(m)
		m.expect(m.cells, m.p, m.Cells.Right, m.Cells.Total)
	}
	return objective, nil
}

// addAnswers adds the log-likelihood of one item's answers to the takers' rows.
func (l *linkedItems) addAnswers(m *member, x []float64) {
	m.Rule.Probabilities(x, m.p)
	p := make([]float64, m.old.Len())
	for own := range m.given.Len() {
		for old := range p {
			p[old] = m.p[m.Rule.Cell(own*len(p)+old)]
		}
		m.predict(m.old, p)
		copy(m.given.Row(own), m.likelihood)
	}
	for i, person := range m.persons {
		row := l.posterior.Row(l.person[person])
		for profile, own := range m.pattern {
			row[profile] += math.Log(m.given.Row(own)[i])
		}
	}
}

// setPatternsBefore gives an item its takers' patterns as all their other answers have them.
func (l *linkedItems) setPatternsBefore(m *member) {
	before := make([]float64, m.given.Len())
	for i, person := range m.persons {
		clear(before)
		for profile, p := range l.posterior.Row(l.person[person]) {
			own := m.pattern[profile]
			before[own] += p / m.given.Row(own)[i]
		}
		floats.Scale(1/floats.Sum(before), before)
		for own, p := range before {
			for old := range m.old.Len() {
				m.patterns.Row(own*m.old.Len() + old)[i] = p * m.old.Row(old)[i]
			}
		}
	}
	m.setPatterns(m.patterns)
}

// Update is the M step.
func (l *linkedItems) Update(x, next []float64) error {
	for _, m := range l.members {
		if err := m.Update(m.own(x), m.own(next)); err != nil {
			return err
		}
	}
	for k := range l.attributes {
		masters := 1.0
		for row, weight := range l.weights {
			for profile, p := range l.posterior.Row(row) {
				masters += weight * p * float64(profile>>k&1)
			}
		}
		next[l.parameters+k] = masters / (floats.Sum(l.weights) + 2)
	}
	return nil
}

// Noise is the rounding error of a sum over the takers.
func (l *linkedItems) Noise() float64 { return 1e-10 * floats.Sum(l.weights) }

// Confine lets an extrapolated prevalence go at most halfway from the plain step's to 0 or 1.
func (l *linkedItems) Confine(x, plain []float64) {
	for _, m := range l.members {
		m.Confine(m.own(x), m.own(plain))
	}
	for k := l.parameters; k < len(x); k++ {
		x[k] = max(plain[k]/2, min((1+plain[k])/2, x[k]))
	}
}

// Distance is the largest change in a prevalence or a chance of success.
func (l *linkedItems) Distance(x, y []float64) float64 {
	distance := floats.Distance(x[l.parameters:], y[l.parameters:], math.Inf(1))
	for _, m := range l.members {
		distance = max(distance, m.Distance(m.own(x), m.own(y)))
	}
	return distance
}

// Revise changes nothing.
func (l *linkedItems) Revise([]float64, float64) (bool, error) { return false, nil }
