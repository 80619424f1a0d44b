// Package calibrate finds the Q-vectors and parameters of new items, from
// persons who also answered the fixed items of a diagnosis bank.
//
// The old items give each taker a posterior over the attributes ([marginals]).
// A method then chooses each new item's Q-vector, and EM estimates its
// parameters with those posteriors as the takers' priors.
//
// A Q-vector is a list of indices into the population's attributes, in rising
// order. Bit i of a pattern says whether its i-th attribute is mastered.
package calibrate

import (
	"cmp"
	"sync/atomic"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Method is the way to choose a Q-vector.
type Method string

// The methods.
const (
	SCAD   Method = "scad"   // penalised logistic regression on the probabilities of mastery
	Bayes  Method = "bayes"  // the highest posterior probability
	SIE    Method = "sie"    // the lowest BIC, given each person's posterior
	JEA    Method = "jea"    // the lowest BIC, given each person's most probable profile
	IGEOCM Method = "igeocm" // the largest fall in entropy, given each person's most probable profile
	Gini   Method = "gini"   // the same for the Gini index
)

// Methods lists every method, the default first.
var Methods = []Method{SCAD, Bayes, SIE, JEA, IGEOCM, Gini}

// classifies reports whether the method takes each person's most probable profile as true.
func (m Method) classifies() bool { return m == JEA || m == IGEOCM || m == Gini }

// Options says which items to calibrate, and how. The zero value is the default
// method, with the bank's kind of item and the weak prior.
type Options struct {
	engine.Control
	Method   Method
	Model    cdm.Kind
	Monotone bool
	Prior    model.Prior
	// Known holds Q-vectors that need no search, and may name attributes that the bank lacks. It may be nil.
	Known *cdm.QMatrix
	// Redo lists items of the bank to calibrate as if they were new.
	Redo []response.ID
	// MinAnswers is the number of answers under which an item is left out.
	MinAnswers int
	Seed       uint64
	// FixedPrior keeps the posterior of a Q-vector from learning anything from the bank's items.
	FixedPrior bool
	// SkipErrors and SkipQProb leave out those figures.
	SkipErrors, SkipQProb bool
}

// Result is the grown bank, which is also its JSON.
type Result struct {
	*cdm.Model
	// New has every item that was to be calibrated. One that was left out has
	// no attributes, and flags that say why.
	New []cdm.Item `json:"-"`
}

// calibration is what all the new items share.
type calibration struct {
	Options
	job *work.Job
	// bank is the fixed items, and matched the answers to them.
	bank    *cdm.Model
	matched *model.Matched
	link    cdm.Link
	// attributes names the bank's, and then the new ones.
	attributes []string

	// A bank that lists its profiles has marginals for each block. Any other has
	// the persons' moments, from which each new item picks its likely attributes.
	blocks  []*marginals
	moments model.Moments

	// These three are set where the probability of a Q-vector is needed.
	qPrior    *qPrior
	itemPrior *itemPrior
	allowance allowance
}

// Run calibrates the items of the data that the bank lacks. The bank needs a population.
func Run(job *work.Job, bank *cdm.Model, data *response.Data, options Options) (*Result, error) {
	c, items, err := prepare(job, bank, data, options)
	if err != nil {
		return nil, err
	}
	calibrated := make([]cdm.Item, len(items))
	samples := c.newSamples()
	var done atomic.Int64
	err = job.Each(len(items), func(worker, i int) {
		if !c.bringsAttributes(items[i]) {
			calibrated[i] = c.calibrate(items[i], samples.Get(worker))
		}
		job.Report("calibrating", int(done.Add(1)), len(items))
	})
	if err != nil {
		return nil, err
	}
	added, err := c.calibrateNewAttributes(items, calibrated)
	if err != nil {
		return nil, err
	}
	grown, err := grow(bank, calibrated, added, data.Reading)
	return &Result{Model: grown, New: calibrated}, err
}

// prepare finds the new items, and works out all that they share.
func prepare(job *work.Job, bank *cdm.Model, data *response.Data, options Options) (*calibration, []*newItem, error) {
	options.Method = cmp.Or(options.Method, Methods[0])
	options.Prior = cmp.Or(options.Prior, model.Weak)
	options.Model = cmp.Or(options.Model, kindOf(bank))
	options.Control = options.OrDefault()
	if data.Responses() == 0 {
		return nil, nil, model.ErrNoResponses
	}
	fixed, err := without(bank, options.Redo)
	if err != nil {
		return nil, nil, err
	}
	matched, err := model.Match(job, fixed, data)
	if err != nil {
		return nil, nil, err
	}
	c := &calibration{Options: options, job: job, bank: fixed, matched: matched, link: linkOf(bank)}
	items, err := c.findNewItems()
	if err != nil {
		return nil, nil, err
	}
	if err := c.measureTakers(items); err != nil {
		return nil, nil, err
	}
	if searched(items) && (c.Method == Bayes || !c.SkipQProb) {
		err = c.learnFromBank(items)
	}
	return c, items, err
}

func (c *calibration) calibrate(item *newItem, s *sample) cdm.Item {
	if item.leftOut != 0 {
		return item.describeLeftOut(c.Model)
	}
	s.load(item.takers)
	q := item.known
	probability := model.Unknown
	var m *marginals
	if q != nil {
		m = c.marginalsOf(s, q)
	} else {
		space := c.searchSpace(s, nil)
		if space.sets == nil {
			item.leftOut = response.NotConnected
			return item.describeLeftOut(c.Model)
		}
		q, probability = c.choose(s, space)
		m = space.holder[q[0]]
	}
	// Of the methods that classify, only JEA keeps to the classes for its estimates too.
	f := c.estimate(s, s.patterns(m, q, c.Method == JEA), c.Tolerance)
	it := c.describe(item, q, f)
	it.QProb = probability
	it.Flags |= response.NotConnected.If(!m.measures(s.persons))
	return it
}

// choose returns the method's Q-vector and its posterior probability.
func (c *calibration) choose(s *sample, space searchSpace) (q []int, probability model.Number) {
	switch c.Method {
	case SCAD:
		q = c.bySCAD(s, space)
	case SIE, JEA:
		q = c.byBIC(s, space)
	case IGEOCM:
		q = c.bySplit(s, space, informationGain)
	case Gini:
		q = c.bySplit(s, space, giniGain)
	}
	if c.qPrior == nil {
		return q, model.Unknown
	}
	return c.byPosterior(s, space, q)
}
