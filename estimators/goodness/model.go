package goodness

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Likelihood is the marginal log-likelihood of the responses, and the criteria that follow from it.
type Likelihood struct{ LogLik, AIC, BIC model.Number }

// NewLikelihood charges for all of the model's parameters, as its fit did.
func NewLikelihood(job *work.Job, matched *model.Matched) (l Likelihood, _ error) {
	if err := check(matched); err != nil {
		return l, err
	}
	loglik, err := matched.Posterior.LogLikelihood(job)
	l.LogLik = model.Number(loglik)
	l.AIC, l.BIC = model.Criteria(loglik, matched.Model.Head().NParameters, matched.Respondents())
	return l, err
}

// Flags returns the warnings that hold for the model and the responses as a whole.
func Flags(matched *model.Matched) response.Flags {
	unknown := func(flags response.Flags) bool { return flags.Has(response.UnknownItems) }
	return modelFlags(matched.Model) | response.UnknownItems.If(slices.ContainsFunc(matched.Flags, unknown))
}

// Reliability is the share of a dimension's variance that its posterior means
// carry, averaged over the dimensions. It is NaN for a model with no signal.
func Reliability(job *work.Job, matched *model.Matched) (float64, error) {
	if modelFlags(matched.Model).Has(response.NoSignal) {
		return math.NaN(), nil
	}
	moments, err := matched.Moments(job)
	if err != nil {
		return 0, err
	}
	shares := make([]float64, moments.Dimensions)
	err = job.Each(len(shares), func(_, dimension int) { shares[dimension] = explained(matched, moments, dimension) })
	// An attribute that everyone or nobody has leaves nothing to explain.
	return stat.Mean(slices.DeleteFunc(shares, math.IsNaN), nil), err
}

// explained returns var(posterior mean) / (that + mean posterior variance), or NaN for a single person.
func explained(matched *model.Matched, moments model.Moments, dimension int) float64 {
	var means, variances, weights []float64
	for person, n := range matched.N {
		if n > 0 {
			means = append(means, moments.Means(person)[dimension])
			variances = append(variances, moments.Variances(person)[dimension])
			weights = append(weights, matched.Data.Weight(person))
		}
	}
	if len(means) < 2 {
		return math.NaN()
	}
	between := stat.PopVariance(means, weights)
	return between / (between + stat.Mean(variances, weights))
}
