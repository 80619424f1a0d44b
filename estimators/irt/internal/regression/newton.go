package regression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// problem is the marginal likelihood of z ~ N(xᵀβ, σ²). Its parameters are β and then τ = ln σ.
type problem struct {
	design      *Design
	likelihoods *Likelihoods
	// precision is that of a normal prior on each coefficient, which keeps it finite where the data do not.
	precision float64
	// sdPrior is the weight of the log-prior ln σ − σ, which is worth about one person (Chung et al. 2013).
	sdPrior float64
	// leastSD is the smallest σ that the grid resolves.
	leastSD float64
}

// derivatives holds those of each person's log-likelihood at some parameters. With r = (z − μ)/σ and moments taken
// over the posterior, the scores are E r/σ for μ and E r² − 1 for τ, and by Louis's (1982) identity the information is
//
//	μμ: (1 − Var r)/σ²    μτ: (2·E r − Cov(r, r²))/σ    ττ: 2·E r² − Var r².
type derivatives struct {
	means, loglik               []float64
	meanScore, sdScore          []float64
	meanInfo, crossInfo, sdInfo []float64
	lowestWeight, highestWeight []float64 // of the posterior, on the ends of the grid
}

func (p *problem) newDerivatives() *derivatives {
	column := p.design.NewColumn
	return &derivatives{
		means: column(), loglik: column(), meanScore: column(), sdScore: column(),
		meanInfo: column(), crossInfo: column(), sdInfo: column(), lowestWeight: column(), highestWeight: column(),
	}
}

// evaluate sets each person's derivatives at x, times their weight, and returns the log-likelihood plus the log-prior.
func (p *problem) evaluate(job *work.Job, x, weights []float64, d *derivatives) (objective float64, err error) {
	const personsPerTask = 1024
	coefficients, logSD := x[:len(x)-1], x[len(x)-1]
	sd := math.Exp(logSD)
	p.design.Predict(d.means, coefficients)
	posteriors := work.NewPerWorker(job, p.likelihoods.NewPosterior)
	err = job.Ranges(len(weights), personsPerTask, func(worker, from, to int) {
		posterior := posteriors.Get(worker)
		raw := make([]float64, len(powerRows))
		for person := from; person < to; person++ {
			w, mean := weights[person], d.means[person]
			if w == 0 {
				continue
			}
			posterior.underNormal(person, mean, sd)
			kernel.Double.Dots(raw, posterior.powers.Values, posterior.powers.Width, powerRows, posterior.weights)
			r1, r2, r3, r4 := standardMoments(raw, posterior.total, mean, sd)
			d.loglik[person] = w * (posterior.top + math.Log(posterior.total) - mean*mean/(2*sd*sd) - logSD)
			d.meanScore[person] = w * r1 / sd
			d.sdScore[person] = w * (r2 - 1)
			d.meanInfo[person] = w * (1 - (r2 - r1*r1)) / (sd * sd)
			d.crossInfo[person] = w * (2*r1 - (r3 - r1*r2)) / sd
			d.sdInfo[person] = w * (2*r2 - (r4 - r2*r2))
			d.lowestWeight[person] = posterior.weights[0] / posterior.total
			d.highestWeight[person] = posterior.weights[len(posterior.weights)-1] / posterior.total
		}
	})
	logPrior := p.sdPrior*(logSD-sd) - p.precision*floats.Dot(coefficients, coefficients)/2
	return floats.Sum(d.loglik) + logPrior, err
}

// standardMoments returns the first four moments of (z − mean)/sd from the weighted sums of the powers of z.
func standardMoments(sums []float64, total, mean, sd float64) (r1, r2, r3, r4 float64) {
	z1, z2, z3, z4 := sums[0]/total, sums[1]/total, sums[2]/total, sums[3]/total
	variance := sd * sd
	r1 = (z1 - mean) / sd
	r2 = (z2 + mean*(mean-2*z1)) / variance
	r3 = (z3 + mean*(mean*(3*z1-mean)-3*z2)) / (variance * sd)
	r4 = (z4 + mean*(mean*(6*z2+mean*(mean-4*z1))-4*z3)) / (variance * variance)
	return r1, r2, r3, r4
}

func (p *problem) gradient(x []float64, d *derivatives) []float64 {
	last := len(x) - 1
	gradient := make([]float64, len(x))
	p.design.Project(gradient, d.meanScore)
	floats.AddScaled(gradient[:last], -p.precision, x[:last])
	gradient[last] = floats.Sum(d.sdScore) + p.sdPrior*(1-math.Exp(x[last]))
	return gradient
}

func (p *problem) sdInformation(x []float64, d *derivatives) float64 {
	return floats.Sum(d.sdInfo) + p.sdPrior*math.Exp(x[len(x)-1])
}

// information returns the negated Hessian from each person's three terms.
func (p *problem) information(job *work.Job, meanInfo, crossInfo []float64, sdInfo float64) (engine.Symmetric, error) {
	gram, err := p.design.Gram(job, meanInfo)
	terms := gram.N
	information := engine.NewSymmetric(terms + 1)
	information.AddBlock(engine.Span{To: terms}, gram)
	for j := range terms {
		*information.At(j, j) += p.precision
	}
	p.design.Project(information.Values[terms*information.N:], crossInfo)
	*information.At(terms, terms) = sdInfo
	return information, err
}

// direction returns Newton's step. Where the likelihood is not concave it is EM's, which takes the information that
// known abilities would give.
func (p *problem) direction(job *work.Job, x, weights []float64, d *derivatives) ([]float64, error) {
	last := len(x) - 1
	gradient := p.gradient(x, d)
	solve := func(information engine.Symmetric) (step []float64, ok bool) {
		step = slices.Clone(gradient)
		if p.atLeastSD(x) && gradient[last] < 0 {
			information.Hold(last)
			step[last] = 0
		}
		return step, information.Solve(step)
	}
	information, err := p.information(job, d.meanInfo, d.crossInfo, p.sdInformation(x, d))
	if step, ok := solve(information); ok || err != nil {
		return step, err
	}
	complete := floats.ScaleTo(p.design.NewColumn(), math.Exp(-2*x[last]), weights)
	information, err = p.information(job, complete, p.design.NewColumn(), 2*floats.Sum(weights))
	step, _ := solve(information)
	return step, err
}

func (p *problem) atLeastSD(x []float64) bool { return x[len(x)-1] <= math.Log(p.leastSD) }

// maximise moves x to the maximum for some weights, and reports whether it got there.
func (p *problem) maximise(job *work.Job, x, weights []float64) (converged bool, _ error) {
	const (
		mostSteps, mostHalvings = 500, 20
		// Newton's method squares the error, so that after a step of this length it is about 1e-8.
		tolerance = 1e-4
		// No step moves a person's mean by more units than this, or τ by more than half as much.
		longest = 1.5
	)
	last := len(x) - 1
	d, shifts, trial := p.newDerivatives(), p.design.NewColumn(), make([]float64, len(x))
	objective, err := p.evaluate(job, x, weights, d)
	for steps := 0; steps < mostSteps && err == nil; steps++ {
		var step []float64
		if step, err = p.direction(job, x, weights, d); err != nil {
			break
		}
		p.design.Predict(shifts, step)
		length := 2 * math.Abs(step[last])
		for person, shift := range shifts {
			if weights[person] > 0 && math.Abs(shift) > length {
				length = math.Abs(shift)
			}
		}
		share := min(1, longest/length)
		for halvings, previous := 0, objective; ; halvings++ {
			floats.AddScaledTo(trial, x, share, step)
			trial[last] = max(trial[last], math.Log(p.leastSD))
			if length < tolerance {
				copy(x, trial)
				return true, nil
			}
			objective, err = p.evaluate(job, trial, weights, d)
			// Likelihoods are summed to about this precision.
			rounding := 1e-12 * math.Abs(previous)
			if objective >= previous-rounding || err != nil {
				break
			}
			if halvings == mostHalvings {
				return false, nil
			}
			share /= 2
		}
		copy(x, trial)
	}
	return false, err
}
