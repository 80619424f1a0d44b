package sqlfuncs

import (
	"cmp"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
)

// withCohort is [withMatched] for a task that judges items, and so needs them [inCohort].
func withCohort[T any](c *function.Call, task func(*model.Matched) (T, error)) (T, error) {
	return withMatched(c, func(_ model.Model, matched *model.Matched) (nothing T, _ error) {
		cohort, err := inCohort(c, matched)
		if err != nil {
			return nothing, err
		}
		return task(cohort)
	})
}

// inCohort sets the responses against their own population, if they are not from the model's. Under a prior that
// does not suit them, the posteriors of a later or abler sitting would make sound items misfit.
func inCohort(c *function.Call, matched *model.Matched) (*model.Matched, error) {
	const level = 0.001
	isChosen := usesNorm(c) || statesPopulation(c) || classesHandle.Given(c.Options)
	if isChosen || matched.Respondents() < response.FewResponsesBelow {
		return matched, nil
	}
	before, err := matched.Posterior.LogLikelihood(c.Job)
	if err != nil || isRecorded(matched.Model, before) {
		return matched, err
	}
	m, err := estimateCohort(c, matched)
	if m == nil || err != nil {
		return matched, err
	}
	cohort, err := model.Match(c.Job, m, matched.Data)
	if err != nil {
		return nil, err
	}
	after, err := cohort.Posterior.LogLikelihood(c.Job)
	if err != nil {
		return nil, err
	}
	// The likelihood-ratio test, with a location and a spread for each dimension or attribute.
	chance := distuv.ChiSquared{K: 2 * float64(len(m.Catalog().Dimensions))}
	if 2*(after-before) > chance.Quantile(1-level) {
		return cohort, nil
	}
	return matched, nil
}

// isRecorded reports whether a log-likelihood is that of the model's own fit, but for the error of quadrature.
// The counts of persons and answers would not tell a test from its retest.
func isRecorded(m model.Model, loglik float64) bool {
	return scalar.EqualWithinAbsOrRel(loglik, float64(m.Head().LogLik), 0.05, 1e-6)
}

// estimateCohort returns the model with the responses' own population, or nil unless it has one to estimate.
func estimateCohort(c *function.Call, matched *model.Matched) (model.Model, error) {
	switch m := matched.Model.(type) {
	case *irt.Model:
		if m.Population.Groups == nil {
			return m.WithCohort(c.Job, matched.Data)
		}
	case *cdm.Model:
		if m.Population.Groups == nil && m.Population.Classes != cdm.Uniform {
			return m.WithClasses(c.Job, cmp.Or(m.Population.Classes, cdm.AutoClasses), matched.Data)
		}
	}
	return nil, nil
}
