package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/regression"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// RegressOptions names the covariates, and says how the persons were sampled by at most one of Cluster, Replicates and
// Zone. The weights are the data's.
type RegressOptions struct {
	Covariates []response.Covariate
	Cluster    *response.Covariate
	// Replicates are weights. A variance is ReplicateScale times the sum of the squared differences that they make.
	Replicates     []response.Covariate
	ReplicateScale float64
	// Zone and Half give each person's place in a paired jackknife.
	Zone, Half *response.Covariate
	// SkipErrors leaves out the standard errors.
	SkipErrors bool
}

// Regression is that of ability on covariates.
type Regression struct {
	// Coefficients has, for each dimension in turn, the intercept, the covariates' terms and the residual SD.
	Coefficients []Coefficient
	// Persons is the number used, and Incomplete the number left out because they lack a covariate.
	Persons, Incomplete int
}

// Coefficient is one estimate of a [Regression].
type Coefficient struct {
	Dimension, Term string
	Estimate, SE    model.Number
	Flags           response.Flags
}

// latentFit is a regression of one ability or of several. Its estimates are in the order of [Regression.Coefficients].
type latentFit interface {
	regression.Estimator
	Flags() []response.Flags
	// Plausible returns draws in the order of [Plausible.Values].
	Plausible(job *work.Job, persons []response.ID, draws int, seed uint64) ([]float64, error)
}

// Regress estimates θ = xᵀβ + a normal residual from the responses themselves, with the items fixed. A regression of
// estimated abilities would shrink the coefficients or misstate their errors.
func (m *Model) Regress(job *work.Job, data *response.Data, options RegressOptions) (*Regression, error) {
	if options.Replicates != nil && data.Weights == nil {
		return nil, errors.New("replicates= needs weight=, the full sample's weight that the replicates vary; " +
			"if all persons weigh the same, give a column of ones")
	}
	matched, err := m.align(data, nil)
	if err != nil {
		return nil, err
	}
	sampling := regression.Sampling{
		Weights: answeredWeights(matched), Sampled: data.Sampled,
		Cluster: options.Cluster, Zone: options.Zone, Half: options.Half,
		Replicates: options.Replicates, ReplicateScale: options.ReplicateScale,
	}
	result := &Regression{}
	shared := response.Flags(0)
	for person, weight := range sampling.Weights {
		if weight == 0 {
			continue
		}
		persons := 1
		if !data.Sampled {
			persons = int(math.Round(weight))
		}
		if lacksAny(options.Covariates, person) {
			sampling.Weights[person] = 0
			result.Incomplete += persons
			shared |= response.Incomplete
			continue
		}
		if err := options.checkSampling(data, person); err != nil {
			return nil, err
		}
		result.Persons += persons
		shared |= matched.Flags[person]
	}
	if result.Persons == 0 && result.Incomplete > 0 {
		return nil, options.noCompletePersons()
	}
	design, fit, err := m.fitLatent(job, matched, options.Covariates, sampling.Weights, regression.NoShrinkage)
	if err != nil {
		return nil, err
	}
	estimates := fit.Estimates()
	errors := slices.Repeat([]float64{math.NaN()}, len(estimates))
	errorFlags := make([]response.Flags, len(estimates))
	if !options.SkipErrors {
		errors, errorFlags, err = sampling.Errors(job, fit)
		if err != nil {
			return nil, err
		}
	}
	terms := append(slices.Clone(design.Terms), "sd")
	regressed, _ := m.regressedDimensions(matched)
	for k, flags := range fit.Flags() {
		c := Coefficient{
			Dimension: m.catalog.Dimensions[regressed[k/len(terms)]], Term: terms[k%len(terms)],
			Estimate: model.Number(estimates[k]), SE: model.Number(errors[k]), Flags: flags | errorFlags[k] | shared,
		}
		if flags.Has(response.Unbounded | response.NotIdentified) {
			c.Estimate = model.Unknown
			c.SE = model.Unknown
		} else if flags.Has(response.Boundary) {
			c.Estimate = 0
			c.SE = model.Unknown
		}
		result.Coefficients = append(result.Coefficients, c)
	}
	return result, nil
}

// answeredWeights returns each person's weight, or 0 if they have no usable answer.
func answeredWeights(matched *model.Matched) []float64 {
	weights := make([]float64, len(matched.N))
	for person, answers := range matched.N {
		if answers > 0 {
			weights[person] = matched.Data.Weight(person)
		}
	}
	return weights
}

func lacksAny(covariates []response.Covariate, person int) bool {
	return slices.ContainsFunc(covariates, func(c response.Covariate) bool {
		return c.Values[person].Kind == response.None
	})
}

func (o RegressOptions) noCompletePersons() error {
	for _, covariate := range o.Covariates {
		if !slices.ContainsFunc(covariate.Values, func(v response.ID) bool { return v.Kind != response.None }) {
			return fmt.Errorf("covariate %s is missing for every person; leave it out", covariate.Name)
		}
	}
	return errors.New("no person with answers has all of the covariates; leave out those that are missing most often")
}

// checkSampling fails if a person who is used has no place in the sampling design.
func (o RegressOptions) checkSampling(data *response.Data, person int) error {
	for _, column := range []*response.Covariate{o.Cluster, o.Zone, o.Half} {
		if column != nil && column.Values[person].Kind == response.None {
			return fmt.Errorf("person %s has no %s, which %s= needs; fill it in, or leave the person out",
				data.Persons[person], column.Name, column.Role)
		}
	}
	for _, column := range o.Replicates {
		weight := column.Values[person]
		isNumber := weight.Kind == response.Integer || weight.Kind == response.Real
		if !isNumber || !(weight.Float() >= 0) || math.IsInf(weight.Float(), 0) {
			return fmt.Errorf("the replicate weight %s of person %s is %s; give a number from 0 up",
				column.Name, data.Persons[person], weight)
		}
	}
	return nil
}

// fitLatent fits a regression in which each coefficient has a normal prior of so many population SDs.
func (m *Model) fitLatent(
	job *work.Job, matched *model.Matched, covariates []response.Covariate, weights []float64, priorSD float64,
) (*regression.Design, latentFit, error) {
	if !slices.ContainsFunc(weights, func(w float64) bool { return w > 0 }) {
		return nil, nil, model.ErrNoResponses
	}
	design, err := regression.NewDesign(job, covariates, weights)
	if err != nil {
		return nil, nil, err
	}
	if m.Multidimensional() {
		fit, err := m.regressDimensions(job, matched, design, weights, priorSD)
		return design, fit, err
	}
	responses, err := m.responses(job, matched)
	if err != nil {
		return nil, nil, err
	}
	fit, err := regression.NewFit(job, responses, m.firstGuess(matched), design, weights, priorSD)
	return design, fit, err
}

// firstGuess returns a normal population that suits the items that were answered.
func (m *Model) firstGuess(matched *model.Matched) scoring.Prior {
	var curves []itemmodel.Curve
	for _, item := range matched.Bank {
		if item >= 0 {
			curves = append(curves, m.curves[item])
		}
	}
	population := m.populationFor(curves)
	return scoring.Prior{Mean: population.Mean, SD: population.SD}
}

// Plausible is plausible values: draws of each person's ability given their answers and covariates. Unlike estimates,
// they have the population's distribution. They are for analyses of groups, and never a person's score.
type Plausible struct {
	// Values has an element for each person, dimension and draw, with the draws varying fastest.
	Values []float64
	// Flags has the warnings about each person.
	Flags []response.Flags
}

// Plausible draws plausible values under a regression on the covariates. A person who lacks a covariate is flagged
// [response.Incomplete] and gets draws too, under a term of its own for lacking it.
func (m *Model) Plausible(
	job *work.Job, data *response.Data, covariates []response.Covariate, draws int, seed uint64,
) (*Plausible, error) {
	matched, err := m.align(data, nil)
	if err != nil {
		return nil, err
	}
	_, fit, err := m.fitLatent(job, matched, covariates, answeredWeights(matched), regression.WeakShrinkage)
	if err != nil {
		return nil, err
	}
	var shared response.Flags
	for _, flags := range fit.Flags() {
		shared |= flags & (response.NotConverged | response.Boundary)
	}
	for person := range matched.Flags {
		matched.Flags[person] |= shared | response.Incomplete.If(lacksAny(covariates, person))
	}
	values, err := fit.Plausible(job, data.Persons, draws, seed)
	return &Plausible{Values: values, Flags: matched.Flags}, err
}
