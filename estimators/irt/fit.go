package irt

import (
	"cmp"
	"errors"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/sampling"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// FitOptions chooses the model and how it is estimated. The zero value is the 2PL by EM.
type FitOptions struct {
	engine.Control
	// Models is for the items that neither ItemModels nor the anchor names.
	Models     Models
	ItemModels []ItemModel
	// Scale multiplies every slope in the formula: 1, or 1.7 for the normal metric.
	Scale float64
	Prior model.Prior
	// Dimensions, unless nil, asks for several. An anchor that has several does so too.
	Dimensions *Dimensions
	// Histogram estimates the shape of the population.
	Histogram bool
	// Anchor fixes the items and raters that it has, and all of them are in the result. Its models and scale are
	// then the defaults.
	Anchor *Model
	// Drift is the change in an anchor's curve, in logits, from which it has drifted; by default 0.3. Such an
	// anchor takes no part in setting the scale, unless KeepDrifted is set.
	Drift       float64
	KeepDrifted bool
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

// ItemModel is the model of one item.
type ItemModel struct {
	Item response.ID
	Kind Kind
}

// Sampling is the length of a run of MCMC.
type Sampling = sampling.Options

// usualDrift is the threshold, in logits, by which testing programmes screen their anchors.
const usualDrift = 0.3

// Fit estimates the items' parameters by marginal maximum likelihood, with priors as far as the data need them. If
// the responses have raters, their severities are estimated too.
func Fit(job *work.Job, data *response.Data, options FitOptions) (*Model, error) {
	if options.Dimensions != nil || options.Anchor != nil && options.Anchor.Multidimensional() {
		return fitDimensions(job, data, options)
	}
	plan, err := planFit(data, options)
	if err != nil {
		return nil, err
	}
	if err := plan.checkMethod(); err != nil {
		return nil, err
	}
	fit, err := fitting.Run(job, plan.problem())
	if err != nil {
		return nil, err
	}
	if options.MCMC != nil {
		return sample(job, plan, fit)
	}
	var covariance fitting.Covariance
	if !options.SkipErrors {
		covariance, err = fit.Covariance()
		if err != nil {
			return nil, err
		}
	}
	return reportFit(job, plan, fit, fit.Predictive(), covariance)
}

// sample runs the chains from around the mode, and reports posterior means.
func sample(job *work.Job, plan *fitPlan, fit *fitting.Fit) (*Model, error) {
	posterior, err := sampling.Run(job, fit, *plan.MCMC)
	if err != nil {
		return nil, err
	}
	estimate := engine.Estimate{X: posterior.Means, Iterations: posterior.Sweeps, Termination: engine.IterationLimit}
	if posterior.Converged() {
		estimate.Termination = engine.WithinTolerance
	}
	if plan.SkipErrors {
		posterior.Covariance = fitting.Covariance{}
	}
	m, err := reportFit(job, plan, fit, estimate, posterior.Covariance)
	if err != nil {
		return nil, err
	}
	m.Termination = ""
	m.RHat = new(model.Number(posterior.RHat))
	m.ESS = new(model.Number(posterior.ESS))
	return m, nil
}

// DefaultModels returns Models, or if that is empty those of the anchor, or else the 2PL.
func (o FitOptions) DefaultModels() Models {
	if o.Models != (Models{}) || o.Anchor == nil {
		return cmp.Or(o.Models, Models{Binary: TwoPL})
	}
	models, _ := splitModels(o.Anchor.Model)
	if models.Binary != "" && models.Polytomous.Nominal() {
		models.Polytomous = ""
	}
	return cmp.Or(models, Models{Binary: TwoPL})
}

func (o FitOptions) withDefaults() (FitOptions, error) {
	if o.Anchor != nil {
		o.Scale = cmp.Or(o.Scale, o.Anchor.Items[0].Scale)
	}
	o.Models = o.DefaultModels()
	o.Scale = cmp.Or(o.Scale, 1)
	o.Drift = cmp.Or(o.Drift, usualDrift)
	if !(o.Scale > 0) {
		return o, errors.New("the scale must be above 0")
	}
	return o, nil
}

// checkMethod refuses what the method of estimation cannot do.
func (p *fitPlan) checkMethod() error {
	switch {
	case p.Histogram && p.data.RatedBy != nil:
		return errors.New("rater= takes a normal population; leave out population=histogram")
	case p.MCMC == nil:
		return nil
	}
	slopes := map[itemmodel.Sharing]bool{}
	for _, spec := range p.specs {
		if spec.Model.Polytomous {
			return errors.New("method=mcmc is for the dichotomous models 2pl, rasch, 1pl and 3pl; use method=em")
		}
		slopes[spec.Model.Slope] = true
	}
	switch {
	case slopes[itemmodel.Shared] && len(slopes) > 1 && p.Anchor == nil:
		return errors.New("method=mcmc takes 1pl items only on their own; use method=em")
	case p.Histogram:
		return errors.New("method=mcmc takes a normal population; use method=em with population=histogram")
	case p.data.Weights != nil:
		return errors.New("method=mcmc draws an ability for each person, so it takes neither count= nor weight=; " +
			"use method=em")
	case p.data.RatedBy != nil:
		return errors.New("method=mcmc takes no rater=; use method=em")
	case p.Prior == model.None:
		return errors.New("method=mcmc gives every item a prior; leave out prior=none")
	}
	return nil
}
