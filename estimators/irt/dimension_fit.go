package irt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/multidim"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/irt/internal/rotation"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Dimensions asks [Fit] for several dimensions: confirmatory ones, by Names, Items and Measures, or Exploratory ones.
type Dimensions struct {
	Names []string
	// Measures lists, for each of Items, indices into Names. An anchor need not be listed.
	Items    []response.ID
	Measures [][]int
	// Correlated says which dimensions may correlate. By default all do but those that are nested in others.
	Correlated Correlating
	// ProportionalTestlets gives all items of a testlet the same ratio of their two slopes.
	ProportionalTestlets bool

	// Exploratory is a number of dimensions that every item measures, and Rotation by default [Oblimin].
	Exploratory int
	Rotation    Rotation
}

// Correlating says which dimensions may be correlated.
type Correlating = multidim.Correlating

// The choices of correlations.
const (
	// CorrelateUnnested leaves uncorrelated each dimension whose items all measure a larger one too, as a testlet's do.
	CorrelateUnnested = multidim.AllButNested
	CorrelateAll      = multidim.All
	CorrelateNone     = multidim.NoPair
)

// MostDimensions is the limit on dimensions that are not testlets.
const MostDimensions = propagation.MostCore

// Rotation is a way to turn the dimensions of an exploratory fit.
type Rotation = rotation.Method

// The rotations.
const (
	Oblimin    = rotation.Oblimin
	Varimax    = rotation.Varimax
	NoRotation = rotation.None
)

// fitDimensions is [Fit] for several dimensions.
func fitDimensions(job *work.Job, data *response.Data, options FitOptions) (*Model, error) {
	if err := reserveDimensions(job, data, options); err != nil {
		return nil, err
	}
	plan, err := planDimensions(data, options)
	if err != nil {
		return nil, err
	}
	fit, err := multidim.Estimate(job, data, plan.spec)
	if err != nil {
		return nil, err
	}
	r := dimensionReporter{dimensionPlan: plan, fit: fit}
	switch {
	case plan.spec.Exploratory:
		err = fit.Rotate(cmp.Or(plan.Dimensions.Rotation, Oblimin))
	case !options.SkipErrors:
		r.errors, err = fit.Errors()
	}
	if err != nil {
		return nil, err
	}
	return r.model()
}

// reserveDimensions is [multidim.Reserve] for the dimensions that the options name.
func reserveDimensions(job *work.Job, data *response.Data, options FitOptions) error {
	asked := cmp.Or(options.Dimensions, &Dimensions{})
	if asked.Exploratory > 0 {
		// More than the limit is refused later, with a message of its own.
		dimensions := min(asked.Exploratory, MostDimensions)
		return multidim.Reserve(job, data, dimensions, len(data.Items), dimensions*len(data.Items))
	}
	dimensions := len(asked.Names)
	measures := asked.Measures
	if options.Anchor != nil {
		dimensions += len(options.Anchor.catalog.Dimensions)
		measures = slices.Concat(measures, options.Anchor.catalog.Measures)
	}
	var composites, weights int
	for _, own := range measures {
		// The lists may have more items than the responses.
		if len(own) > 1 && composites < len(data.Items) {
			composites++
			weights += len(own)
		}
	}
	return multidim.Reserve(job, data, dimensions, composites, weights)
}

// checkDimensional refuses what does not go with several dimensions.
func (p *fitPlan) checkDimensional() error {
	switch {
	case p.MCMC != nil:
		return errors.New("method=mcmc is for one dimension; use method=em")
	case p.Histogram:
		return errors.New("several dimensions have a normal population; leave out population=histogram")
	case p.data.RatedBy != nil || p.Anchor != nil && p.Anchor.Raters != nil:
		return errRatersWithDimensions
	}
	for item, spec := range p.specs {
		if spec.Model.Nominal {
			return fmt.Errorf("item %s has the model %s, which is for one dimension; choose another model for it",
				p.data.Items[item], spec.Model.Name)
		}
	}
	return nil
}
