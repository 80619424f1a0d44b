package goodness

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Likelihood is the marginal log-likelihood of the responses, and the criteria that follow from it.
type Likelihood struct{ LogLik, AIC, BIC model.Number }

// NewLikelihood charges for all of the model's parameters, as its fit did.
func NewLikelihood(job *work.Job, matched *model.Matched) (l Likelihood, _ error) {
	persons := respondents(matched)
	if persons == 0 {
		return l, model.ErrNoResponses
	}
	for _, block := range matched.Blocks {
		loglik, err := block.Layout.Posteriors(job, block.LogP, nil)
		if err != nil {
			return l, err
		}
		l.LogLik += model.Number(loglik)
	}
	l.AIC, l.BIC = model.Criteria(float64(l.LogLik), matched.Model.Head().NParameters, persons)
	return l, nil
}

// Reliability is the share of the variance of ability that its EAP estimates
// carry. For a diagnosis model it is the mean of that share over the attributes.
func Reliability(job *work.Job, matched *model.Matched) (float64, error) {
	if matched.Model.Head().Family == model.IRT {
		abilities, err := irt.Score(job, matched, irt.EAP)
		if err != nil {
			return 0, err
		}
		return explained(matched, func(person int) (mean, variance float64) {
			a := abilities[person]
			return float64(a.Theta), float64(a.SE * a.SE)
		}), nil
	}
	mastery, err := cdm.Masteries(job, matched)
	if err != nil {
		return 0, err
	}
	shares := make([]float64, len(mastery.Attributes))
	err = job.Each(len(shares), func(_, attribute int) {
		shares[attribute] = explained(matched, func(person int) (mean, variance float64) {
			p := mastery.P(person, attribute)
			return p, p * (1 - p)
		})
	})
	// An attribute that everyone or nobody has leaves nothing to explain.
	return stat.Mean(slices.DeleteFunc(shares, math.IsNaN), nil), err
}

// explained returns var(posterior mean) / (that + mean posterior variance), or NaN for a single person.
func explained(matched *model.Matched, posterior func(person int) (mean, variance float64)) float64 {
	var means, variances, weights []float64
	for person, n := range matched.N {
		if n > 0 {
			mean, variance := posterior(person)
			means, variances, weights = append(means, mean), append(variances, variance), append(weights, matched.Data.Weight(person))
		}
	}
	if len(means) < 2 {
		return math.NaN()
	}
	between := stat.PopVariance(means, weights)
	return between / (between + stat.Mean(variances, weights))
}
