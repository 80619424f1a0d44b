// Package sampling draws from the posterior of a model for answers that are right or wrong, by Metropolis within
// Gibbs (Patz & Junker 1999).
//
// The priors are those that EM has learnt, and the chains stay on their scale. The reference group is free to move
// on it, and each draw is standardised as it is recorded (parameter expansion; Liu & Wu 1999). That lets the whole
// scale shift and stretch in one move, and keeps the priors from pinning it.
package sampling

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/work"
)

// Options is the length of a run. Chains defaults to 4. With no Draws, the chains take 2,000 and are doubled in
// length until they converge, up to 32,000 draws or 10¹⁰ answers × draws.
type Options struct{ Chains, Draws, Warmup int }

const (
	defaultChains         = 4
	firstDraws, mostDraws = 2000, 32_000
	// mostWork is in answers × draws, and takes about a minute.
	mostWork = 1e10
	// A run has converged when every parameter meets these.
	mostRHat, leastESS = 1.05, 100
)

// Posterior sums up a run.
type Posterior struct {
	// Means has an element for each row of the fit's table.
	Means      []float64
	Covariance fitting.Covariance
	// RHat and ESS are the worst split R-hat and effective sample size.
	RHat, ESS float64
	Sweeps    int
}

// Converged reports whether the chains agree and are long enough.
func (p *Posterior) Converged() bool { return p.RHat <= mostRHat && p.ESS >= leastESS }

// Run samples from around the mode that the fit has found.
func Run(job *work.Job, fit *fitting.Fit, options Options) (*Posterior, error) {
	s, err := newSampler(job, fit)
	if err != nil {
		return nil, err
	}
	r := run{sampler: s, warmup: options.Warmup, chains: make([]*chain, cmp.Or(options.Chains, defaultChains))}
	for length := cmp.Or(options.Draws, firstDraws); ; length *= 2 {
		if err := r.lengthen(length); err != nil {
			return nil, err
		}
		posterior, err := r.summarise()
		if err != nil || posterior.Converged() || options.Draws > 0 {
			return posterior, err
		}
		if length >= mostDraws || 2*float64(r.draws.Points)*float64(fit.Data.Cells) > mostWork {
			return posterior, nil
		}
	}
}

// run is some chains and their draws so far.
type run struct {
	*sampler
	warmup int
	chains []*chain
	// draws has a row for each parameter, with the chains end to end.
	draws engine.Table
}

// lengthen runs each chain on until it has so many draws.
func (r *run) lengthen(length int) error {
	// The earlier draws, half as many, are held while they are copied.
	parameters := len(r.Table.Parameters)
	if err := r.job.Afford(12*float64(length*len(r.chains))*float64(parameters), "the draws"); err != nil {
		return err
	}
	earlier := r.draws
	r.draws = engine.NewTable(parameters, length*len(r.chains))
	had := earlier.Points / len(r.chains)
	first := had
	if had == 0 {
		first = -r.warmup
	}
	var done atomic.Int64
	return r.job.Each(len(r.chains), func(_, number int) {
		if had == 0 {
			r.chains[number] = r.newChain(number)
		}
		for i := 0; i < parameters && had > 0; i++ {
			copy(r.draws.Row(i)[number*length:], earlier.Row(i)[number*had:][:had])
		}
		for draw := first; draw < length && r.job.Err() == nil; draw++ {
			r.advance(r.chains[number], draw, number*length)
			r.job.Report("sampling", int(done.Add(1)), len(r.chains)*(length-first))
		}
	})
}

// advance takes one sweep of a chain, whose draws start at a column. Draws below 0 are the warm-up.
func (r *run) advance(c *chain, draw, column int) {
	// Step sizes adapt in warm-up only, so that what follows is a Markov chain. The rate starts at 1/5.
	const head = 25
	if draw < 0 {
		c.sweep(1 / math.Sqrt(float64(draw+r.warmup+head)))
		return
	}
	c.sweep(0)
	for i, value := range c.standardised() {
		r.draws.Row(i)[column+draw] = value
	}
}

func (r *run) summarise() (*Posterior, error) {
	parameters := r.Table.Parameters
	draws := r.draws
	means := slices.Clone(r.Estimate.X)
	rhats := slices.Repeat([]float64{1}, len(parameters))
	sizes := slices.Repeat([]float64{float64(draws.Points)}, len(parameters))
	err := r.job.Each(len(parameters), func(_, i int) {
		if !parameters[i].Fixed {
			means[i] = stat.Mean(draws.Row(i), nil)
			rhats[i], sizes[i] = diagnose(draws.Row(i), len(r.chains))
		}
	})
	covariance := func(i, j int) float64 {
		if parameters[i].Fixed || parameters[j].Fixed {
			return 0
		}
		return stat.Covariance(draws.Row(i), draws.Row(j), nil)
	}
	return &Posterior{
		Means: means, Covariance: fitting.Covariance{At: covariance},
		RHat: floats.Max(rhats), ESS: floats.Min(sizes), Sweeps: r.warmup + draws.Points/len(r.chains),
	}, err
}
