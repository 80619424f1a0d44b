package scoring

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// negligibleFall is how far a log-posterior must lie below its maximum to be left out: e⁻¹⁸ is 1.5e-8.
const negligibleFall = 18

// EAP returns each person's posterior mean and SD (Bock & Mislevy 1982). There is a prior for each group of the data.
func (r *Responses) EAP(job *work.Job, priors []Prior) ([]Estimate, error) {
	shared, t, err := r.sharedGrid(job, priors)
	if err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(r.Data.Answers))
	scorers := newScorers(job)
	return estimates, job.Ranges(len(estimates), personsPerTask, func(worker, from, to int) {
		s := scorers.Get(worker)
		for person := from; person < to; person++ {
			group := r.Data.GroupOf(person)
			trusted := false
			if t != nil && shared.resolves(r.resolution(person), priors[group]) {
				sums := s.sumRows(t, person)
				estimates[person], trusted = shared.posterior(s, sums, group)
			}
			if !trusted {
				s.answers = r.Answers(person, s.answers)
				estimates[person] = s.eap(priors[group])
			}
		}
	})
}

// sharedGrid tabulates the items on one grid for as many persons as a grid of moderate size can serve. The table is
// nil if it would not repay its cost.
func (r *Responses) sharedGrid(job *work.Job, priors []Prior) (*grid, *table, error) {
	if !r.worthTabulating(job, leastNodes) {
		return nil, nil, nil
	}
	var g *grid
	if priors[0].Nodes != nil {
		g = newGrid(histogramNodes(priors[0], 1), priors)
	} else {
		span := Covering(priors, usualReach)
		count := 0
		for person := range r.Data.Answers {
			needed := span.count(r.resolution(person).spacing(priors[r.Data.GroupOf(person)].SD))
			if needed <= mostSharedNodes {
				count = max(count, needed)
			}
		}
		if count == 0 {
			return nil, nil, nil
		}
		g = newGrid(span.Nodes(count), priors)
	}
	t, err := r.tabulate(job, g.width(), g.add)
	return g, t, err
}

const (
	// usualReach, in prior SDs, leaves room for a negligible fall beyond a posterior two SDs from the mean.
	usualReach = 8
	leastNodes = 3 * kernel.Block
	// With more nodes than this, summing a table's rows costs about as much as a person's own nodes do.
	mostSharedNodes = 512
)

// grid is equally spaced nodes that several posteriors share.
//
// A row of sums holds the log-likelihood at each node, and then what is needed to bound the posterior beyond the ends.
// Only right answers that may be guesses can make it rise again there, since all other terms are concave.
type grid struct {
	nodes     []float64
	logPriors [][]float64 // by group
	bounded   bool        // whether the priors end with the nodes
}

// The sums after the nodes. Each is a pair, for the low end and the high one, over the answers that may be guesses.
const (
	guessRise     = 0 // of their log-likelihood, from the next node to the end
	guessHeadroom = 2 // the most that it can rise beyond the end
)

func newGrid(nodes []float64, priors []Prior) *grid {
	g := &grid{nodes: nodes, bounded: priors[0].Nodes != nil}
	for _, prior := range priors {
		g.logPriors = append(g.logPriors, prior.logDensities(make([]float64, len(nodes)), nodes))
	}
	return g
}

// logDensities sets dst to the logarithm of the prior at each node, up to a constant, and returns it.
func (p Prior) logDensities(dst, nodes []float64) []float64 {
	// impossible is finite, as the kernels need, and below any log-likelihood.
	const impossible = -1e200
	for q, theta := range nodes {
		if p.Nodes == nil {
			dst[q] = p.logNormal(theta)
		} else {
			dst[q] = max(math.Log(p.histogramWeight(theta)), impossible)
		}
	}
	return dst
}

func (g *grid) width() int { return len(g.nodes) + kernel.Block }

func (g *grid) spacing() float64 {
	return (g.nodes[len(g.nodes)-1] - g.nodes[0]) / float64(len(g.nodes)-1)
}

// resolves reports whether the grid is fine enough for a posterior.
func (g *grid) resolves(r resolution, prior Prior) bool {
	if g.bounded {
		return prior.subdivisions(r) == 1
	}
	return g.spacing() <= r.spacing(prior.SD)
}

// add is the grid's [term].
func (g *grid) add(e *evaluator, sums []float64, a *Answer) {
	n := len(g.nodes)
	if !a.mayBeGuess() {
		e.addLogProbability(sums, g.nodes, a)
		return
	}
	own := zeros(&e.u, n)
	e.addLogProbability(own, g.nodes, a)
	floats.Add(sums[:n], own)
	sums[n+guessRise] += own[0] - own[1]
	sums[n+guessRise+1] += own[n-1] - own[n-2]
	if a.logit.slope < 0 {
		sums[n+guessHeadroom] -= own[0]
	} else {
		sums[n+guessHeadroom+1] -= own[n-1]
	}
}

// posterior returns the moments from a row of sums, and whether all that lies beyond the grid is negligible.
func (g *grid) posterior(s *scorer, sums []float64, group int) (Estimate, bool) {
	n := len(g.nodes)
	logs := floats.AddTo(resize(&s.logs, n), sums[:n], g.logPriors[group])
	top := floats.Max(logs)
	ends := [2]float64{logs[0], logs[n-1]}
	rises := [2]float64{logs[0] - logs[1], logs[n-1] - logs[n-2]}
	for side := 0; side < 2 && !g.bounded; side++ {
		concavePartFalls := rises[side]-sums[n+guessRise+side] < 0
		if !concavePartFalls || ends[side]+sums[n+guessHeadroom+side] > top-negligibleFall {
			return noEstimate, false
		}
	}
	return s.moments(g.nodes, logs, top), true
}

// moments returns the mean and SD of nodes with weights in proportion to exp(logs), which it overwrites.
func (s *scorer) moments(nodes, logs []float64, top float64) Estimate {
	total, _ := kernel.Double.Exp(logs, top, -2*negligibleFall, resize(&s.live, len(logs)/kernel.Block))
	return weightedMoments(nodes, logs, total)
}

// weightedMoments returns the mean and SD of nodes whose weights have the given total.
func weightedMoments(nodes, weights []float64, total float64) Estimate {
	mean := floats.Dot(nodes, weights) / total
	variance := 0.0
	for q, theta := range nodes {
		variance += weights[q] * (theta - mean) * (theta - mean)
	}
	return Estimate{Theta: mean, SE: math.Sqrt(variance / total)}
}

// histogramNodes returns a histogram's nodes with each step cut into parts, and a few more above to fill a block.
func histogramNodes(p Prior, parts int) []float64 {
	count := kernel.Pad((len(p.Nodes)-1)*parts + 1)
	high := p.Nodes[0] + p.histogramSpacing()/float64(parts)*float64(count-1)
	return Span{Low: p.Nodes[0], High: high}.Nodes(count)
}

// Span is a range of abilities.
type Span struct{ Low, High float64 }

// Covering returns the range that reaches so many SDs beyond the mean of every prior.
func Covering(priors []Prior, reach float64) Span {
	span := Span{Low: math.Inf(1), High: math.Inf(-1)}
	for _, p := range priors {
		span.Low = min(span.Low, p.Mean-reach*p.SD)
		span.High = max(span.High, p.Mean+reach*p.SD)
	}
	return span
}

func (s Span) width() float64 { return s.High - s.Low }

// count returns a number of nodes, in whole blocks, that lie at most spacing apart.
func (s Span) count(spacing float64) int {
	const absurd = 1e12
	return max(kernel.Pad(int(min(math.Ceil(s.width()/spacing)+1, absurd))), leastNodes)
}

// Nodes returns n equally spaced nodes.
func (s Span) Nodes(n int) []float64 { return s.fill(make([]float64, n)) }

func (s Span) fill(nodes []float64) []float64 { return floats.Span(nodes, s.Low, s.High) }
