package model

import "github.com/psyql/psyql/estimators/work"

// Unidimensional is a model that can show each person's answers at one estimate of their ability.
type Unidimensional interface {
	// AtEstimates shows see the usable answers of each person who has any, at the person's weighted
	// likelihood estimate. Workers call see at the same time, and the answers are valid during the call.
	AtEstimates(job *work.Job, matched *Matched, see func(person int, answers []Answer)) error
}

// Answer is a score, and what the model says of its item at one ability.
type Answer struct {
	Score int
	// P is the probability of each score, and Gradient is ∂ log P/∂θ.
	P, Gradient []float64
}

// Rated is a [Posterior] under which the chances of a score depend on who gave it.
// The posterior's own Probabilities are those under a rater of average severity.
type Rated interface {
	// RatedProbabilities is Probabilities for one of a person's answers, under its rater. It sets as many
	// points as dst has, from the given one on. Both numbers are whole blocks.
	RatedProbabilities(person, answer, from int, dst Table)
}
