// Package model holds what the families of models have in common: the head of
// their JSON, the catalog of their items, and what they believe of a person.
package model

import (
	"errors"
	"math/rand/v2"

	"github.com/psyql/psyql/estimators/work"
)

// Model is a fitted or typed-in model of any family. It is not changed by use.
type Model interface {
	Head() *Summary
	// Catalog lists the items and the dimensions.
	Catalog() *Catalog
	// Parameters returns how many parameters an item has to itself.
	Parameters(item int) int
	// Condition returns the posterior of the persons in matched, of which [Match] has set all but the posterior.
	Condition(job *work.Job, matched *Matched) (Posterior, error)
	// Examinee returns a source of simulated persons.
	Examinee() (Examinee, error)
}

// Posterior is what a model believes of each person, given their answers. A
// person with no answers has the population's distribution.
//
// Each item depends on one latent variable, which is laid on a few points: an
// ability on a grid, a profile, or the pattern of the item's own attributes.
// Listing the points of the whole latent space ([Listing]) is one way to get
// those variables' distributions; message passing is another.
//
// Items are indices into the model, and persons into the matched data. Any
// goroutine may call the methods.
type Posterior interface {
	// Variables returns the number of latent variables.
	Variables() int
	// Variable returns the one on which an item with parameters depends.
	Variable(item int) int
	// Points returns the number of a variable's points.
	Points(variable int) int
	// Probabilities sets a row for each score of an item, with a column for each point of its variable.
	Probabilities(item int, dst Table)
	// LogLikelihood returns the marginal log-likelihood of all the answers.
	LogLikelihood(job *work.Job) (float64, error)
	// NewView returns a way for one goroutine to look at persons.
	NewView() View
}

// View shows one person's posterior at a time. It is fastest when the calls about a person come together.
type View interface {
	// Marginal returns the probability of each point of a variable, padded with
	// zeros to the Width of a [Table]. It is valid until the next call.
	Marginal(person, variable int) []float64
	// Moments sets the mean and the variance of each of the catalog's Dimensions.
	// The mean of an attribute is the probability of mastery.
	Moments(person int, means, variances []float64)
	// Draw sets each dimension to its value in one draw from the joint posterior.
	Draw(person int, random *rand.Rand, dst []float64)
}

// Examinee is one simulated person at a time.
type Examinee interface {
	// Draw replaces the person by a new one from the population.
	Draw(random *rand.Rand)
	// Chance returns the probability of each score on an item, valid until the next call.
	Chance(item int) []float64
	// Truth returns the ability as a float64, or the attributes mastered as a []string.
	Truth() any
}

// Prior says which items get a prior.
type Prior string

// The choices of prior. The zero value acts as Auto.
const (
	Auto Prior = "auto" // as far as the data need one
	None Prior = "none" // plain maximum likelihood
	Weak Prior = "weak" // all
)

// ErrNoResponses is the error for data in which nobody answered anything.
var ErrNoResponses = errors.New("no responses: the source has no rows, or every score in it means not given")
