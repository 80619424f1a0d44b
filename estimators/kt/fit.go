package kt

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Options says how a model is fitted. The zero value has the defaults.
type Options struct {
	// Control's tolerance is DefaultTolerance unless it is set. An iteration is a pass through the log.
	Control model.Control
	// SkipErrors leaves the standard errors unknown.
	SkipErrors bool
	// Hierarchy is kept in the model for the choice of practice.
	Hierarchy []cdm.Prerequisite
}

// The defaults of [Options.Control].
const (
	DefaultTolerance     = 0.05
	DefaultMaxIterations = 500
)

// Fit learns a model from responses whose answers run from first to last. The Q-matrix may be nil.
// Its items that nobody answered are in the model too, predicted from their skills.
func Fit(job *work.Job, data *response.Data, q *cdm.QMatrix, options Options) (*Model, error) {
	if data.Responses() == 0 {
		return nil, model.ErrNoResponses
	}
	m, err := outline(data, q, options.Hierarchy)
	if err != nil {
		return nil, err
	}
	f, err := newFit(job, m, data)
	if err != nil {
		return nil, err
	}
	estimate, err := f.run(model.Control{
		Tolerance:     cmp.Or(options.Control.Tolerance, DefaultTolerance),
		MaxIterations: cmp.Or(options.Control.MaxIterations, DefaultMaxIterations),
	})
	if err != nil {
		return nil, err
	}
	return m, f.report(m, estimate, options.SkipErrors)
}

// fit is the state of [Fit], and its [engine.Step].
type fit struct {
	job      *work.Job
	log      practiceLog
	bank     *bank
	dynamics Dynamics
	priors   priors
	passer   *passer
	system   *system
	tuner    *tuner
	// stale says that the next pass should work out the information afresh.
	stale bool
}

// newFit starts from a model that has its items and skills, with those of the data first.
func newFit(job *work.Job, m *Model, data *response.Data) (*fit, error) {
	f := &fit{job: job, bank: &m.bank, priors: usualPriors}
	f.log = newPracticeLog(data, make([]int, len(data.Items)))
	f.dynamics = usualDynamics(f.log.times != nil)
	if !data.Repeats {
		f.dynamics.PairSD = 0 // without a second try it cannot be told from chance
	}
	answered := make([]bool, len(m.Items))
	for item := range data.Items {
		f.log.inBank[item] = item
		answered[item] = data.Tallies[item].Scores != nil
	}
	if err := f.log.check(); err != nil {
		return nil, err
	}
	// Each item has its equations, and its parameters in the two dozen vectors of the accelerated iteration.
	const bytesPerItem, bytesPerSet = 8 * itemEffects * (itemEffects + effectCount + 26), 8 * effectCount * 40
	size := bytesPerItem*len(m.Items) + bytesPerSet*(len(m.bank.sets)+len(m.Skills))
	if err := job.Hold(float64(size), "the items' equations"); err != nil {
		return nil, err
	}
	passer, err := newPasser(job, f.log, f.bank)
	if err != nil {
		return nil, err
	}
	f.passer = passer
	f.bank.switchShare = switchShare(f.log, f.bank)
	f.priors.slopes = slices.Repeat([]float64{usualPriors.item[slope]}, len(m.Items))
	f.system = newSystem(f.bank, &f.priors, answered)
	f.tuner = newTuner(job, f.log, f.bank)
	return f, nil
}

func switchShare(log practiceLog, b *bank) float64 {
	var switches, total float64
	for person, answers := range log.Answers {
		last := -1
		for _, cell := range answers {
			set := b.items[cell.Item()].set
			if set != last {
				switches += log.Weight(person)
			}
			last = set
		}
		total += log.Weight(person) * float64(len(answers))
	}
	return switches / total
}

// The fit goes in rounds: a few steps in the effects, and then one in the priors and the dynamics.
// Once those have settled they are held, with the loadings, and the other effects are taken to their fixed point.
const (
	passesPerRound = 2
	leastRounds    = 4
	mostRounds     = 8
	// settledGain is a gain in log-likelihood from the dynamics that is well within their sampling error.
	settledGain = 2.0
)

func (f *fit) run(control model.Control) (engine.Estimate, error) {
	estimate := engine.Estimate{X: f.start()}
	for round := 1; round <= mostRounds && estimate.Iterations < control.MaxIterations; round++ {
		brief := control
		brief.MaxIterations = min(control.MaxIterations, estimate.Iterations+passesPerRound)
		f.stale = true
		var err error
		estimate, err = engine.Resume(f.job, f, estimate, brief)
		if err != nil {
			return estimate, err
		}
		f.system.learnPriors(f.view(estimate.X))
		f.setBank(estimate.X)
		gain, err := f.tuner.improve(&f.dynamics)
		if err != nil {
			return estimate, err
		}
		if round >= leastRounds && gain < settledGain {
			break
		}
	}
	f.stale = true
	f.system.holding = true
	estimate, err := engine.Resume(f.job, f, estimate, control)
	f.system.holding = false
	f.system.factorise(f.passer.total.information)
	f.setBank(estimate.X)
	return estimate, err
}

// start gives each item the log-odds of its answers, drawn towards those of all answers.
func (f *fit) start() []float64 {
	// An item's own answers are joined by this many at the overall share.
	const pooled = 5
	p := f.view(make([]float64, parameterCount(len(f.bank.skills), len(f.bank.items))))
	right := 0.5
	total := 1.0
	for _, tally := range f.log.Tallies {
		if tally.Scores != nil {
			right += tally.Scores[1]
			total += tally.Total()
		}
	}
	logit := func(share float64) float64 { return math.Log(share / (1 - share)) }
	*p.overall() = overallMeans
	p.overall()[easiness] = logit(right / total)
	for item, tally := range f.log.Tallies {
		if tally.Scores != nil {
			share := (tally.Scores[1] + pooled*right/total) / (tally.Total() + pooled)
			p.item(item)[easiness] = logit(share) - p.overall()[easiness]
		}
	}
	return p.x
}

func (f *fit) view(x []float64) parameters { return parameters{x: x, skills: len(f.bank.skills)} }

func (f *fit) setBank(x []float64) {
	f.view(x).setBank(f.bank)
	f.bank.rates = f.dynamics.rates()
}

// Evaluate returns the log-likelihood of each answer given the earlier ones, with each left out of its own item.
func (f *fit) Evaluate(x []float64) (float64, error) {
	f.setBank(x)
	if err := f.passer.pass(f.stale); err != nil {
		return 0, err
	}
	if f.stale {
		f.system.factorise(f.passer.total.information)
		f.stale = false
	}
	return f.passer.total.loglik, nil
}

// longestStep bounds the change in any parameter, in logits, since Fisher scoring can overshoot from afar.
const longestStep = 1.0

// Update takes a Fisher-scoring step.
func (f *fit) Update(x, next []float64) error {
	f.passer.total.centre()
	f.system.step(f.passer.total.scores, f.view(x), f.view(next))
	f.Confine(next, x)
	return nil
}

// Noise is large, since the fixed point is that of estimating equations and not quite the likelihood's maximum.
// Only an extrapolation that goes badly wrong is undone.
func (f *fit) Noise() float64 {
	const perAnswer = 0.002
	return 10 + perAnswer*float64(f.log.Responses())
}

// Confine keeps x near plain.
func (f *fit) Confine(x, plain []float64) {
	for i := range x {
		x[i] = max(plain[i]-longestStep, min(plain[i]+longestStep, x[i]))
	}
}

// Distance returns the largest difference in a parameter.
func (f *fit) Distance(x, y []float64) float64 { return floats.Distance(x, y, math.Inf(1)) }

// Revise changes nothing: the priors and the dynamics change between runs of the iteration.
func (f *fit) Revise([]float64, float64) (bool, error) { return false, nil }
