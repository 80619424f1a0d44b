package regression

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Random returns the random numbers for one draw about one person. They follow the person's id, so that they depend
// neither on the order of the rows nor on the number of threads.
func Random(seed uint64, person response.ID, draw int) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(person.Key())) // it never fails
	const goldenRatio = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed^hash.Sum64()*goldenRatio, hash.Sum64()+uint64(draw+1)*goldenRatio))
}

// Plausible returns some draws from each person's posterior, with a person's draws together.
//
// Each round of draws first draws the regression's own parameters from their sampling distribution. That makes the
// imputation proper (Rubin 1987): the variance between rounds then holds all that measurement error costs an analysis.
func (f *Fit) Plausible(job *work.Job, persons []response.ID, draws int, seed uint64) ([]float64, error) {
	const personsPerTask = 1024
	if err := job.Hold(8*float64(len(persons))*float64(draws), "the plausible values"); err != nil {
		return nil, err
	}
	values := make([]float64, len(persons)*draws)
	drawParameters := f.parameterSampler(rand.New(rand.NewPCG(seed, 0)))
	posteriors := work.NewPerWorker(job, f.likelihoods.NewPosterior)
	means := f.design.NewColumn()
	for draw := range draws {
		job.Report("drawing", draw, draws)
		x := drawParameters()
		f.design.Predict(means, x)
		sd := max(math.Exp(x[len(x)-1]), f.leastSD)
		err := job.Ranges(len(persons), personsPerTask, func(worker, from, to int) {
			posterior := posteriors.Get(worker)
			for person := from; person < to; person++ {
				posterior.underNormal(person, means[person], sd)
				posterior.Smooth()
				values[person*draws+draw] = posterior.Quantile(Random(seed, persons[person], draw).Float64())
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// parameterSampler draws from the normal distribution of the estimates. Where the data leave that undefined, it gives
// the estimates themselves.
func (f *Fit) parameterSampler(random *rand.Rand) func() []float64 {
	// The likelihood of τ = ln σ is flat towards −∞, where a normal curve would put its draws far too high as well.
	const mostLogSDChange = 0.5
	n := len(f.x)
	if f.atLeastSD(f.x) {
		n--
	}
	covariance := mat.NewSymDense(n, nil)
	for j := range n {
		for k := range j + 1 {
			covariance.SetSym(j, k, *f.covariance.At(j, k))
		}
	}
	var cholesky mat.Cholesky
	var factor mat.TriDense
	defined := !floats.HasNaN(covariance.RawSymmetric().Data) && cholesky.Factorize(covariance)
	if defined {
		cholesky.LTo(&factor)
	}
	return func() []float64 {
		x := slices.Clone(f.x)
		if !defined {
			return x
		}
		noise := mat.NewVecDense(n, nil)
		for j := range n {
			noise.SetVec(j, random.NormFloat64())
		}
		noise.MulVec(&factor, noise)
		floats.Add(x[:n], noise.RawVector().Data)
		last := len(x) - 1
		x[last] = min(max(x[last], f.x[last]-mostLogSDChange), f.x[last]+mostLogSDChange)
		return x
	}
}
