package model

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// What some models can do besides. Prediction, selection and simulation use each where it is offered.

// Informer is a [Model] whose items have a Fisher information.
type Informer interface {
	// EAPs returns the posterior mean of each person's single ability. It is NaN for one with no answers.
	EAPs(job *work.Job, matched *Matched) ([]float64, error)
	// Information shows see each item's information at some values of a single ability, in the order of items.
	Information(thetas []float64, items []int, see func(item int, information []float64))
}

// Hierarchical is a [Model] in which some skills come before others.
type Hierarchical interface {
	// Prerequisites lists, for each of the catalog's Dimensions, those that it requires. It is nil if none does.
	Prerequisites() [][]int
}

// Tracer is a [Model] of persons who change as they answer, so that the order of their answers matters.
// Its posterior is the one after the last answer.
type Tracer interface {
	// Trace returns, parallel to the data's Answers, the chance of a right answer given all
	// the person's earlier ones. It is NaN for an item that the model lacks.
	Trace(job *work.Job, matched *Matched) ([][]float64, error)
}

// Forecaster is a [View] that has the chance of a right answer in closed form.
type Forecaster interface {
	// Forecast returns the chance that the person gets an item right if it comes
	// next, and the information in nats that the answer would give about them.
	Forecast(person, item int) (chance, information float64)
	// Typical sets the chance on a typical item of each of the catalog's Dimensions.
	Typical(person int, chances []float64)
}

// Learner is an [Examinee] who is changed by answering.
type Learner interface {
	Learn(item, score int)
}

// Nominal is a [Model] in which the scores of some items stand for raw answers.
type Nominal interface {
	// RawAnswers returns the answer that each score of an item stands for, or nil if its scores are marks.
	RawAnswers(item int) []response.ID
}
