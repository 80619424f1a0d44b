package irt

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Sampling is the length of a run of MCMC. Chains defaults to 4. With no Draws
// the chains go on from 2,000 until they converge, as far as that is cheap.
type Sampling struct{ Chains, Draws, Warmup int }

// A run has converged when every parameter meets these.
const mostRHat, leastESS = 1.05, 100

func checkSampling(data *response.Data, options FitOptions) error {
	switch {
	case options.Models.Polytomous != "" || options.Anchor != nil && slices.ContainsFunc(options.Anchor.Items, func(it Item) bool { return it.Kind.Polytomous() }):
		return errors.New("method=mcmc is for the dichotomous models 2pl, rasch, 1pl and 3pl; use method=em")
	case options.Histogram:
		return errors.New("method=mcmc takes a normal population; use method=em with population=histogram")
	case data.Weights != nil:
		return errors.New("method=mcmc draws an ability for each person, so it takes neither count= nor weight=; use method=em")
	case options.Prior == model.None:
		return errors.New("method=mcmc uses the weak priors; leave out prior=none")
	}
	return nil
}

// sample runs the chains from around the posterior mode, and reports posterior means.
func (f *fit) sample(mode []float64) (*Model, error) {
	const firstDraws, mostDraws, budget = 2000, 32_000, 1e10 // the last in answers × sweeps
	if err := f.job.Hold(12*float64(f.layout.Data.Cells), "the sampler"); err != nil {
		return nil, err
	}
	s, err := f.newSampler(mode)
	if err != nil {
		return nil, err
	}
	chains, draws := make([]*chain, cmp.Or(f.MCMC.Chains, 4)), engine.Table{}
	for length := cmp.Or(f.MCMC.Draws, firstDraws); ; length *= 2 {
		if draws, err = s.lengthen(chains, mode, draws, length); err != nil {
			return nil, err
		}
		m, err := f.summarise(draws, len(chains), f.MCMC.Warmup+length)
		if err != nil || *m.Converged || f.MCMC.Draws > 0 || length >= mostDraws || 2*float64(draws.Points)*float64(f.layout.Data.Cells) > budget {
			return m, err
		}
	}
}

// lengthen runs the chains on, starting those that are nil, and returns so many
// draws of each: a row for each parameter, with the chains end to end.
func (s *sampler) lengthen(chains []*chain, mode []float64, earlier engine.Table, length int) (draws engine.Table, err error) {
	if err := s.job.Afford(12*float64(length*len(chains))*float64(len(mode)), "the draws"); err != nil {
		return draws, err
	}
	draws = engine.NewTable(len(mode), length*len(chains))
	had, warmup := earlier.Points/len(chains), s.MCMC.Warmup
	if had > 0 {
		warmup = 0
	}
	var done atomic.Int64
	return draws, s.job.Each(len(chains), func(_, number int) {
		if had == 0 {
			chains[number] = s.newChain(mode, number)
		}
		for i := 0; i < len(mode) && had > 0; i++ {
			copy(draws.Row(i)[number*length:], earlier.Row(i)[number*had:][:had])
		}
		for c, draw := chains[number], had-warmup; draw < length && s.job.Err() == nil; draw++ {
			// Step sizes adapt in warm-up only, so that what follows is a Markov chain.
			if draw < 0 {
				c.sweep(1 / math.Sqrt(float64(draw+warmup+25)))
			} else {
				c.sweep(0)
				for i, value := range c.x {
					draws.Row(i)[number*length+draw] = value
				}
			}
			s.job.Report("sampling", int(done.Add(1)), len(chains)*(warmup+length-had))
		}
	})
}

func (f *fit) summarise(draws engine.Table, chains, sweeps int) (*Model, error) {
	index := f.freeParameters().index
	means, rhats, sizes := make([]float64, len(index)), slices.Repeat([]float64{1}, len(index)), slices.Repeat([]float64{float64(draws.Points)}, len(index))
	err := f.job.Each(len(index), func(_, i int) {
		if means[i] = draws.Row(i)[0]; index[i] >= 0 {
			means[i] = stat.Mean(draws.Row(i), nil)
			rhats[i], sizes[i] = diagnose(draws.Row(i), chains)
		}
	})
	if err != nil {
		return nil, err
	}
	_, loglik, err := f.likelihood(means)
	if err != nil {
		return nil, err
	}
	var covariance covariance
	if !f.SkipErrors {
		covariance = func(i, j int) float64 {
			if index[i] < 0 || index[j] < 0 {
				return 0
			}
			return stat.Covariance(draws.Row(i), draws.Row(j), nil)
		}
	}
	rhat, ess := floats.Max(rhats), floats.Min(sizes)
	m, err := f.report(engine.Estimate{X: means, Iterations: sweeps, Converged: rhat <= mostRHat && ess >= leastESS}, loglik, covariance)
	if err == nil {
		m.RHat, m.ESS = new(model.Number(rhat)), new(model.Number(ess))
	}
	return m, err
}
