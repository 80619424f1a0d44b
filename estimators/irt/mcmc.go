package irt

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Sampling is the length of a run of MCMC. Chains and Draws default to 4 and 2,000.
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
	run := Sampling{cmp.Or(f.MCMC.Chains, 4), cmp.Or(f.MCMC.Draws, 2000), f.MCMC.Warmup}
	kept := run.Chains * run.Draws
	if err := f.job.Afford(8*float64(kept)*float64(len(mode))+12*float64(f.layout.Data.Cells), "the draws"); err != nil {
		return nil, err
	}
	s, err := f.newSampler(mode)
	if err != nil {
		return nil, err
	}
	draws, sweeps := engine.NewTable(len(mode), kept), run.Warmup+run.Draws
	var done atomic.Int64
	err = f.job.Each(run.Chains, func(_, number int) {
		c := s.newChain(mode, number)
		for sweep := 0; sweep < sweeps && f.job.Err() == nil; sweep++ {
			// Step sizes adapt in warm-up only, so that what follows is a Markov chain.
			if sweep < run.Warmup {
				c.sweep(1 / math.Sqrt(float64(sweep+25)))
			} else {
				c.sweep(0)
				for i, value := range c.x {
					draws.Row(i)[number*run.Draws+sweep-run.Warmup] = value
				}
			}
			f.job.Report("sampling", int(done.Add(1)), run.Chains*sweeps)
		}
	})
	if err != nil {
		return nil, err
	}
	return f.summarise(draws, run.Chains, sweeps)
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
