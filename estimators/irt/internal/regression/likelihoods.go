package regression

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/work"
)

// Likelihoods holds every person's log-likelihood on one grid. The responses are not needed again, however many priors
// are then tried.
type Likelihoods struct {
	// Nodes are abilities, equally spaced. Inside the package they are z = (θ − origin)/unit.
	Nodes        []float64
	origin, unit float64
	// powers has the rows z, z², z³ and z⁴.
	powers engine.Table
	// logs has a row for each person whose maximum is 0, so that single precision is enough where it matters.
	logs []float32
}

var powerRows = kernel.Sequence(4)

// NewLikelihoods evaluates the responses at the nodes. The population gives the scale its zero and unit.
func NewLikelihoods(
	job *work.Job, r *scoring.Responses, nodes []float64, population scoring.Prior,
) (*Likelihoods, error) {
	size := len(r.Data.Answers) * len(nodes)
	if err := job.Afford(4*float64(size), "the persons' likelihoods"); err != nil {
		return nil, err
	}
	l := &Likelihoods{Nodes: nodes, origin: population.Mean, unit: population.SD, logs: make([]float32, size)}
	l.powers = engine.NewTable(len(powerRows), len(nodes))
	for q, theta := range nodes {
		for k := range powerRows {
			l.powers.Row(k)[q] = math.Pow((theta-l.origin)/l.unit, float64(k+1))
		}
	}
	return l, r.EachLogLikelihood(job, nodes, func(_, person int, logs []float64) {
		floats.AddConst(-floats.Max(logs), logs)
		kernel.Single.Round(l.logs[person*len(nodes):][:len(nodes)], logs)
	})
}

// Posterior is one person's posterior at a time, for one goroutine.
type Posterior struct {
	*Likelihoods
	logs, weights []float64
	live          []uint32
	// total is the sum of the weights, each of which is exp(log-posterior − top).
	total, top float64

	// What [Posterior.Smooth] sets.
	cumulative      []float64
	mean, shrinkage float64
}

// NewPosterior returns scratch space for posteriors.
func (l *Likelihoods) NewPosterior() *Posterior {
	n := len(l.Nodes)
	return &Posterior{
		Likelihoods: l, logs: make([]float64, n), weights: make([]float64, n), cumulative: make([]float64, n),
		live: make([]uint32, n/kernel.Block),
	}
}

// underNormal multiplies a person's likelihood by exp(z·μ/σ² − z²/2σ²), which is the normal density of z up to a
// factor.
func (p *Posterior) underNormal(person int, mean, sd float64) {
	clear(p.logs)
	coefficients := [2]float64{mean / (sd * sd), -1 / (2 * sd * sd)}
	kernel.Double.Combine(p.logs, p.powers.Values, p.powers.Width, powerRows[:2], coefficients[:])
	p.timesLikelihood(person)
}

// Under sets the posterior for a prior whose logarithm at each node is given.
func (p *Posterior) Under(person int, logPrior []float64) {
	copy(p.logs, logPrior)
	p.timesLikelihood(person)
}

func (p *Posterior) timesLikelihood(person int) {
	// A weight below e⁻³⁶ of the largest is lost in rounding.
	const floor = -36
	kernel.Single.Accumulate(p.logs, p.Likelihoods.logs[person*len(p.logs):][:len(p.logs)])
	p.top = kernel.Double.Sum(p.weights, p.logs, powerRows[:1])
	p.total, _ = kernel.Double.Exp(p.weights, p.top, floor, p.live)
}

// Smooth makes the posterior continuous, for [Posterior.Quantile] and [Posterior.Below]. Spreading each node's weight
// evenly over its step h adds h²/12 to the variance (Sheppard 1898), which a shrinkage towards the mean takes off
// again.
func (p *Posterior) Smooth() {
	floats.CumSum(p.cumulative, p.weights)
	mean, variance := stat.PopMeanVariance(p.Nodes, p.weights)
	p.mean = mean
	p.shrinkage = math.Sqrt(max(variance, 0) / (variance + p.step()*p.step()/12))
}

func (l *Likelihoods) step() float64 { return l.Nodes[1] - l.Nodes[0] }

// Quantile returns the ability below which a share of the posterior lies.
func (p *Posterior) Quantile(share float64) float64 {
	wanted := share * p.cumulative[len(p.cumulative)-1]
	q := sort.Search(len(p.cumulative)-1, func(q int) bool { return p.cumulative[q] > wanted })
	spread := p.Nodes[q]
	if p.weights[q] > 0 {
		spread += p.step() * (0.5 - (p.cumulative[q]-wanted)/p.weights[q])
	}
	return p.mean + p.shrinkage*(spread-p.mean)
}

// Below returns the share of the posterior that lies below an ability.
func (p *Posterior) Below(theta float64) float64 {
	at := (p.mean+(theta-p.mean)/p.shrinkage-p.Nodes[0])/p.step() + 0.5
	switch {
	case !(at > 0):
		return 0
	case at >= float64(len(p.Nodes)):
		return 1
	}
	q, within := math.Modf(at)
	return (p.cumulative[int(q)] - (1-within)*p.weights[int(q)]) / p.total
}
