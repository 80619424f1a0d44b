package irt

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// FitOptions chooses the model and how it is estimated. The zero value is the 2PL by EM.
type FitOptions struct {
	engine.Control
	Models Models
	// Scale multiplies every slope in the formula: 1, or 1.7 for the normal metric.
	Scale float64
	Prior model.Prior
	// Histogram estimates the shape of the population.
	Histogram bool
	// Anchor fixes the items that it has. Its models and scale are then the defaults.
	Anchor *Model
	// Reference is the group whose mean and SD set the scale; by default the largest.
	Reference response.ID
	// Start gives starting values. Starts is the number of seeded starts.
	Start  *Model
	Starts int
	Seed   uint64
	// SkipErrors leaves out the standard errors.
	SkipErrors bool
	// MCMC, unless nil, gives posterior means in place of EM's mode.
	MCMC *Sampling
}

// Fit estimates the items' parameters by marginal maximum likelihood.
func Fit(job *work.Job, data *response.Data, options FitOptions) (*Model, error) {
	if data.Responses() == 0 {
		return nil, model.ErrNoResponses
	}
	if options.MCMC != nil {
		if err := checkSampling(data, options); err != nil {
			return nil, err
		}
		options.Prior = model.Weak
	}
	f, start, err := newFit(job, data, options)
	if err != nil {
		return nil, err
	}
	f, estimate, err := f.best(start)
	if err == nil && f.reversed(estimate.X) {
		estimate, err = f.layout.Resume(job, f, estimate, f.Control)
	}
	if err == nil && options.Histogram {
		estimate, err = f.freeShape(estimate)
	}
	if err != nil {
		return nil, err
	}
	if options.MCMC != nil {
		return f.sample(estimate.X)
	}
	return f.conclude(estimate)
}

// best runs EM from the start and from seeded variations on it, and keeps the highest maximum.
func (f *fit) best(start []float64) (*fit, engine.Estimate, error) {
	var (
		best    *fit
		highest engine.Estimate
	)
	for attempt := range max(1, f.Starts) {
		trial, x := *f, slices.Clone(start)
		trial.items, trial.groupPriors = slices.Clone(f.items), slices.Clone(f.groupPriors)
		if attempt > 0 {
			f.vary(x, attempt)
		}
		if _, err := trial.checkGrid(x, 0); err != nil {
			return nil, highest, err
		}
		estimate, err := f.layout.EM(f.job, &trial, x, f.Control)
		if err != nil {
			return nil, highest, err
		}
		if best == nil || estimate.Beats(highest) {
			best, highest = &trial, estimate
		}
	}
	return best, highest, nil
}

func (f *fit) vary(x []float64, attempt int) {
	for item := range f.items {
		u := &f.items[item]
		r := rand.New(model.ItemSeed(f.Seed, attempt, f.layout.Data.Tallies[item]))
		for k, parameters := u.first, u.span.Of(x); k < len(parameters); k++ {
			if k == 0 || k > u.steps {
				parameters[k] *= 0.4 + 1.4*r.Float64()
			} else {
				parameters[k] += 0.3 * r.NormFloat64()
			}
		}
		u.confine(u.span.Of(x))
	}
}

// reversed turns the scale round if the slopes sum to less than zero, and reports whether it did.
func (f *fit) reversed(x []float64) bool {
	sum := 0.0
	for item := range f.items {
		if u := &f.items[item]; u.free() > 0 {
			sum += u.curve(x).slope()
		}
	}
	if sum >= 0 || f.anchored || f.fixedSlope {
		return false
	}
	for item := range f.items {
		f.items[item].curve(x).substitute(0, -1)
	}
	for g := range f.layout.Data.GroupCount() {
		f.group(x, g)[0] *= -1
	}
	return true
}

func (f *fit) conclude(estimate engine.Estimate) (*Model, error) {
	logP, loglik, err := f.likelihood(estimate.X)
	if err != nil {
		return nil, err
	}
	var covariance covariance
	if !f.SkipErrors {
		if covariance, err = f.covariance(estimate.X, logP); err != nil {
			return nil, err
		}
	}
	return f.report(estimate, loglik, covariance)
}

// likelihood returns the table at x and its marginal log-likelihood, in float64.
func (f *fit) likelihood(x []float64) (logP engine.Table, loglik float64, err error) {
	logP = engine.NewTable(f.layout.Rows(), f.Points())
	if _, err = f.Fill(x, logP); err == nil {
		loglik, err = f.layout.Posteriors(f.job, logP, nil)
	}
	return logP, loglik, err
}

// expect returns the counts of an E step at x, in float64.
func (f *fit) expect(x []float64) (counts engine.Table, err error) {
	logP := engine.NewTable(f.layout.Rows(), f.Points())
	if _, err = f.Fill(x, logP); err == nil {
		counts, _, err = f.layout.Expect(f.job, logP)
	}
	return counts, err
}

// withDefaults takes the models and the scale from the anchors, where there are any.
func (o FitOptions) withDefaults() (FitOptions, error) {
	if o.Anchor != nil {
		o.Scale = cmp.Or(o.Scale, o.Anchor.Items[0].Scale)
		if o.Models == (Models{}) {
			o.Models, _ = ParseModels(o.Anchor.Model)
		}
	}
	o.Models, o.Scale = cmp.Or(o.Models, Models{Binary: TwoPL}), cmp.Or(o.Scale, 1)
	if !(o.Scale > 0) {
		return o, errors.New("the scale must be above 0")
	}
	return o, nil
}
