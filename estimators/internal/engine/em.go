package engine

import (
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// Model is what EM needs of a model that lists its latent points, and whose parameters are the vector x.
type Model interface {
	Domain
	// Points returns the number of latent points.
	Points() int
	// Fill sets the log-probabilities at x and returns the log-prior.
	Fill(x []float64, logP Table) (logPrior float64, err error)
	// Maximise is the M step from x, which Fill has just seen, into next.
	Maximise(x []float64, counts Table, next []float64) error
}

// EM maximises the model's marginal posterior from start (Bock & Aitkin 1981).
func (l *Layout) EM(job *work.Job, model Model, start []float64, control Control) (Estimate, error) {
	return Iterate(job, l.newEMStep(job, model, control), start, control)
}

// Resume goes on with EM from an earlier estimate, within the same limit on iterations.
func (l *Layout) Resume(job *work.Job, model Model, earlier Estimate, control Control) (Estimate, error) {
	return Resume(job, l.newEMStep(job, model, control), earlier, control)
}

const (
	// Counts in float32 cannot place the parameters more finely than this.
	finestSingleTolerance = 1e-4
	// Rounding moves the log-likelihood by less than this for each response.
	singleNoise = 1e-8
	doubleNoise = 1e-14
)

// emStep is EM as a [Step].
type emStep struct {
	Model
	job          *work.Job
	layout       *Layout
	expect       eStep
	noise        float64
	logP, counts Table

	evaluations   int
	concentration []float64
}

func (l *Layout) newEMStep(job *work.Job, model Model, control Control) *emStep {
	step := &emStep{Model: model, job: job, layout: l}
	responses := float64(l.Data.Responses())
	if control.OrDefault().Tolerance < finestSingleTolerance {
		step.expect = expecter[float64](job, l)
		step.noise = doubleNoise * responses
	} else {
		step.expect = expecter[float32](job, l)
		step.noise = singleNoise * responses
	}
	return step
}

func (s *emStep) Noise() float64 { return s.noise }

func (s *emStep) Evaluate(x []float64) (logPosterior float64, err error) {
	if points := s.Points(); points != s.logP.Points {
		// The log-probabilities, the counts, and the model's own probabilities.
		const tables, bytesPerCount = 3, 4
		if err := s.layout.AffordCounts(s.job, points, tables, bytesPerCount); err != nil {
			return 0, err
		}
		s.logP = NewTable(s.layout.Rows(), points)
		s.counts = NewTable(s.layout.Rows(), points)
	}
	logPrior, err := s.Fill(x, s.logP)
	if err != nil {
		return 0, err
	}
	loglik, err := s.expect(s.logP, s.counts, s.dueConcentration())
	return loglik + logPrior, err
}

func (s *emStep) Update(x, next []float64) error { return s.Maximise(x, s.counts, next) }

// eStep is [pass.expect].
type eStep func(logP, counts Table, concentration []float64) (loglik float64, err error)

func (e eStep) countsOnly(logP, counts Table) (loglik float64, err error) {
	return e(logP, counts, nil)
}

// expecter returns an E step that keeps its memory while the points stay the same.
func expecter[T kernel.Float](job *work.Job, l *Layout) eStep {
	var (
		p     *pass[T]
		width int
	)
	return func(logP, counts Table, concentration []float64) (float64, error) {
		if width != logP.Width {
			width = logP.Width
			p = newPass[T](job, l, width)
		}
		return p.expect(logP, counts, concentration)
	}
}
