// Package goodness measures how well a model fits responses: item by item, person
// by person, pair by pair and as a whole. It sees a model through [model.Posterior].
package goodness

import (
	"errors"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// check fails where there is no fit to measure.
func check(matched *model.Matched) error {
	if matched.Model.Head().Family == model.Tracing {
		return errors.New("fit statistics take a person to stay the same from answer to answer, " +
			"which a tracing model does not; use psyql_evaluate")
	}
	if matched.Respondents() == 0 {
		return model.ErrNoResponses
	}
	return nil
}

// enoughPersons make a form, a group or a pair of items worth examining: a correlation then has an error of 0.1.
const enoughPersons = 100

// enough also accepts most of all persons, so that a small class gets figures.
func enough(persons, all float64) bool { return persons >= enoughPersons || persons > all/2 }

// probabilities returns a row for each score of an item of the data, at the points of its latent variable.
func probabilities(matched *model.Matched, item int) engine.Table {
	inBank := matched.Bank[item]
	points := matched.Posterior.Points(matched.Posterior.Variable(inBank))
	p := engine.NewTable(matched.Model.Catalog().Categories[inBank], points)
	matched.Posterior.Probabilities(inBank, p)
	return p
}

// scoreMoments returns the mean and variance of an item's score at one point.
func scoreMoments(p engine.Table, point int) (mean, variance float64) {
	for score := range p.Len() {
		mean += float64(score) * p.Row(score)[point]
	}
	for score := range p.Len() {
		deviation := float64(score) - mean
		variance += deviation * deviation * p.Row(score)[point]
	}
	return mean, variance
}

// expectedScores returns the mean and the variance of an item's score at each point.
func expectedScores(p engine.Table) (means, variances []float64) {
	means = make([]float64, p.Points, p.Width)
	variances = make([]float64, p.Points, p.Width)
	for point := range means {
		means[point], variances[point] = scoreMoments(p, point)
	}
	return means, variances
}

// modelFlags returns the warnings that hold for every result of a model.
func modelFlags(m model.Model) (flags response.Flags) {
	for _, status := range m.Catalog().Status {
		flags |= status.Flags & response.NoSignal
	}
	return flags
}
