// Package calibrate finds the Q-vectors and parameters of new items, from
// persons who also answered the fixed items of a diagnosis bank.
package calibrate

import (
	"cmp"
	"slices"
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
	SCAD  Method = "scad"  // penalised logistic regression on the probabilities of mastery
	Bayes Method = "bayes" // the highest posterior probability
	SIE   Method = "sie"   // the lowest BIC, given each person's posterior
	JEA   Method = "jea"   // the lowest BIC, given each person's most probable profile
)

// Methods lists every method, the default first.
var Methods = []Method{SCAD, Bayes, SIE, JEA}

// Options says which items to calibrate, and how. The zero value is SCAD, with
// the bank's kind of item and the weak prior.
type Options struct {
	engine.Control
	Method   Method
	Model    cdm.Kind
	Monotone bool
	Prior    model.Prior
	// Known holds Q-vectors that need no search. It may be nil.
	Known *cdm.QMatrix
	// Redo lists items of the bank to calibrate as if they were new.
	Redo []response.ID
	// MinAnswers is the number of answers under which an item is left out.
	MinAnswers int
	Seed       uint64
	// FixedPrior keeps the prior on Q-vectors and items from learning from the bank.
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
	job    *work.Job
	link   cdm.Link
	blocks []*block
	belief *belief // nil where no Q-vector's probability is needed
}

// Run calibrates the items of the data that the bank lacks. The bank needs a population.
func Run(job *work.Job, bank *cdm.Model, data *response.Data, options Options) (*Result, error) {
	options.Method, options.Prior = cmp.Or(options.Method, SCAD), cmp.Or(options.Prior, model.Weak)
	options.Model, options.Control = cmp.Or(options.Model, cdm.Kind(bank.Model)), options.OrDefault()
	if err := checkData(data); err != nil {
		return nil, err
	}
	fixed, err := without(bank, options.Redo)
	if err != nil {
		return nil, err
	}
	matched, err := model.Match(job, fixed, data)
	if err != nil {
		return nil, err
	}
	targets, err := findTargets(job, matched, options)
	if err != nil {
		return nil, err
	}
	c := &calibration{Options: options, job: job, link: linkOf(bank)}
	items, err := c.run(matched, targets)
	if err != nil {
		return nil, err
	}
	grown, err := with(bank, items)
	return &Result{grown, items}, err
}

func (c *calibration) run(matched *model.Matched, targets []*target) (items []cdm.Item, err error) {
	if c.blocks, err = newBlocks(c.job, matched, targets, c.Method == JEA); err != nil {
		return nil, err
	}
	if c.Method == Bayes || !c.SkipQProb {
		if c.belief, err = c.newBelief(matched.Model.(*cdm.Model)); err != nil {
			return nil, err
		}
	}
	var done atomic.Int64
	items = make([]cdm.Item, len(targets))
	samples := work.NewPerWorker(c.job, func() *sample { return new(sample) })
	return items, c.job.Each(len(targets), func(worker, i int) {
		items[i] = c.calibrate(targets[i], samples.Get(worker), matched.Data)
		c.job.Report("calibrating", int(done.Add(1)), len(targets))
	})
}

func (c *calibration) calibrate(t *target, s *sample, data *response.Data) cdm.Item {
	if t.obstacle != 0 {
		return t.leftOut(c.Model)
	}
	s.load(t.takers, data)
	q, probability := t.known, model.Unknown
	if q.mask == 0 {
		q, probability = c.choose(s)
	}
	if q.mask == 0 {
		t.obstacle = response.NotConnected
		return t.leftOut(c.Model)
	}
	it := cdm.NewItem(t.id, c.Model, c.link, c.blocks[q.block].Names(int(q.mask)))
	it.QProb = probability
	c.describe(&it, s, q, t.tally)
	return it
}

// choose returns the method's Q-vector, which is empty if the old items tell
// nothing about the takers, and its posterior probability.
func (c *calibration) choose(s *sample) (q vector, probability model.Number) {
	blocks := slices.DeleteFunc(slices.Clone(c.blocks), func(b *block) bool { return !b.measures(s.persons) })
	if len(blocks) == 0 {
		return vector{}, model.Unknown
	}
	switch c.Method {
	case SCAD:
		q = c.bySCAD(s, blocks)
	case SIE, JEA:
		q = c.byBIC(s, blocks)
	}
	if c.belief == nil {
		return q, model.Unknown
	}
	return c.byPosterior(s, blocks, q)
}
