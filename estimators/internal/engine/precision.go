package engine

import "github.com/psyql/psyql/estimators/work"

// Precision is that of an E step which a model's own [Step] runs.
type Precision struct {
	// Double asks for float64 in place of float32.
	Double bool
	// Noise is how far rounding can move the log-likelihood.
	Noise float64
}

// mostSingleAnswers is the most answers of one person whose log-probabilities
// float32 adds up to about a thousandth.
const mostSingleAnswers = 1500

// ChoosePrecision returns the precision that a tolerance needs, given the number
// of responses and the most that one person gave.
func ChoosePrecision(control Control, responses, longest int) Precision {
	if control.OrDefault().Tolerance < finestSingleTolerance || longest > mostSingleAnswers {
		return Precision{Double: true, Noise: doubleNoise * float64(responses)}
	}
	return Precision{Noise: singleNoise * float64(responses)}
}

// SingleExpecter is [Layout.Expecter] in float32.
func (l *Layout) SingleExpecter(job *work.Job) func(logP, counts Table) (loglik float64, err error) {
	return expecter[float32](job, l).countsOnly
}
