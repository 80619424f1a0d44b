package propagate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
)

// row holds a number for each value of θ.
type row = higherorder.Row

// Solver passes the messages of one person at a time. It is for one goroutine.
type Solver struct {
	compiler
	parameters *Parameters
	g          *Graph
	weights    *row // the prior of θ

	// logScale is what has been factored out of the answers' likelihoods.
	logScale float64
	// likelihoods has, factor after factor, the likelihood of its answers in each cell.
	likelihoods []float64
	// By node: the log-likelihood ratio of mastery in its singles, and the
	// likelihoods of mastery and of its lack that follow, scaled to sum to 1.
	evidence, held, lacking []float64

	// untied is the prior of θ times the likelihood of the answers on nodes that are not tied, over exp(logUntied).
	untied    row
	logUntied float64
	// Only the values of θ in [from, to) are worked on. Ability is the posterior there.
	from, to int
	ability  row
	loglik   float64

	// By tied node: the odds and the probability of mastery at each θ.
	odds, mastery []row
	// extreme says that some odds may have been bounded, and excess is the logarithm of what that cut off.
	extreme bool
	excess  row
	// tiedLikelihood is that of the other answers at each θ.
	tiedLikelihood logProduct
	// joint has, factor after factor, each cell's probability under the cavities
	// times its likelihood, and totals their sum for each factor.
	joint, totals []row
	// eligibleLacking is, for each link, the probability of having the parents and not the attribute.
	eligibleLacking []row

	// Scratch space.
	degrees  []int
	logOdds  []row
	cavities []cavity
	folded   []row
	cells    []float64
	scale    row
	given    conditionals
}

// NewSolver returns a solver that reads the parameters as they are at each call.
func NewSolver(parameters *Parameters) *Solver {
	n := parameters.network
	return &Solver{
		compiler:   compiler{Network: n, flat: n.hierarchy.Flat(), nodeOf: make([]int32, n.Attributes())},
		parameters: parameters,
	}
}

// precision says how far a person's messages are taken.
type precision struct {
	// Sweeps end when no probability of mastery changes by tolerance, or after mostSweeps.
	tolerance  float64
	mostSweeps int
	// Messages are damped once patience sweeps have not settled them.
	patience int
	// A value of θ whose posterior probability is under negligible is left out.
	negligible float64
}

// Solve works out the posterior of a person with these answers and this prior of θ.
func (s *Solver) Solve(answers []response.Cell, weights *row) {
	s.solve(s.compile(answers), weights)
}

// Resume is [Solver.Solve] for a graph that has been kept, from the messages that it holds.
func (s *Solver) Resume(g *Graph, weights *row) {
	s.forget()
	for _, attribute := range g.attributes {
		s.node(int(attribute))
	}
	s.solve(g, weights)
}

func (s *Solver) solve(g *Graph, weights *row) {
	s.load(g, weights)
	// Nearly everyone settles within five sweeps.
	s.settle(precision{tolerance: 1e-4, mostSweeps: 60, patience: 8, negligible: 1e-6})
	s.given.forget(s.Attributes())
}

// LogLikelihood returns that of the answers that were last solved, in Bethe's approximation (Yedidia, Freeman & Weiss
// 2005).
func (s *Solver) LogLikelihood() float64 { return s.loglik }

// live returns the part of a row that is worked on.
func (s *Solver) live(r *row) []float64 { return r[s.from:s.to] }

func resize[T any](v *[]T, n int) { *v = slices.Grow((*v)[:0], n)[:n] }

// settle sweeps until the beliefs stand still, and the values of θ that are worked on hold all of its posterior.
func (s *Solver) settle(p precision) {
	g := s.g
	s.from = int(g.window.from)
	s.to = int(g.window.to)
	if g.tied == 0 || s.to == 0 {
		s.from, s.to = around(s.untied[:], p.negligible)
	}
	s.multiplyMessages()
	for sweep := 1; ; sweep++ {
		s.sweep(g.oscillates)
		change := s.conclude()
		// Beliefs that keep moving are going round a loop, and half steps calm them.
		g.oscillates = g.oscillates || sweep >= p.patience && change >= p.tolerance
		// The posterior of θ falls off quickly, so the value beyond an end holds far less than the end does.
		widenDown := s.from > 0 && s.ability[s.from] > 10*p.negligible
		widenUp := s.to < len(s.ability) && s.ability[s.to-1] > 10*p.negligible
		if widenDown {
			s.from = max(0, s.from-2)
		}
		if widenUp {
			s.to = min(len(s.ability), s.to+2)
		}
		if widenDown || widenUp {
			s.multiplyMessages()
		} else if change < p.tolerance || sweep >= p.mostSweeps {
			from, to := around(s.ability[:], p.negligible)
			g.window = span{int32(from), int32(to)}
			return
		}
	}
}

// around returns the range of the weights that are not negligible, with one more at each end.
func around(weights []float64, negligible float64) (from, to int) {
	to = len(weights)
	for weights[from] < negligible {
		from++
	}
	for weights[to-1] < negligible {
		to--
	}
	return max(0, from-1), min(len(weights), to+1)
}

// mostEvidence is the largest log-likelihood ratio that is worked with. It is certainty, and far from overflow.
const mostEvidence = 100

// load multiplies out the likelihoods of a graph's answers.
func (s *Solver) load(g *Graph, weights *row) {
	s.g = g
	s.weights = weights
	padded := kernel.Pad(len(g.attributes))
	resize(&s.evidence, padded)
	resize(&s.held, padded)
	resize(&s.lacking, padded)
	resize(&s.cells, padded)
	clear(s.evidence)
	logP := s.parameters.logP
	logScale := 0.0
	for _, answer := range g.singles {
		logScale += logP[answer.row]
		s.evidence[answer.node] += logP[answer.row+1] - logP[answer.row]
	}
	for node, evidence := range s.evidence {
		s.cells[node] = clamp(evidence, -mostEvidence, mostEvidence)
	}
	kernel.Double.Logistic(s.held, s.lacking, s.cells)
	s.likelihoods = s.likelihoods[:0]
	for _, f := range g.factors {
		logScale += s.loadFactor(g.rows[f.rows.from:f.rows.to], s.Vectors[f.vector].Cells())
	}
	s.logScale = logScale
	s.multiplyUntied()
	resize(&s.odds, g.tied)
	resize(&s.mastery, g.tied)
	resize(&s.joint, len(s.likelihoods))
	resize(&s.totals, len(g.factors))
	resize(&s.eligibleLacking, len(g.links))
}

// clamp is quicker than min and max, which also look for NaN.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// loadFactor appends the likelihood of some answers in each cell, and returns the logarithm of what it factored out.
func (s *Solver) loadFactor(rows []uint32, cells int) (logScale float64) {
	if len(rows) == 1 {
		s.likelihoods = append(s.likelihoods, s.parameters.p[rows[0]:][:cells]...)
		return 0
	}
	s.likelihoods = append(s.likelihoods, make([]float64, cells)...)
	likelihood := s.likelihoods[len(s.likelihoods)-cells:]
	for _, row := range rows {
		floats.Add(likelihood, s.parameters.logP[row:][:cells])
	}
	logScale = floats.Max(likelihood)
	for cell, sum := range likelihood {
		likelihood[cell] = math.Exp(max(sum-logScale, -mostEvidence))
	}
	return logScale
}

// masteryOf returns the probability at each θ that a person with a node's parents has its attribute.
func (s *Solver) masteryOf(node int) *row {
	return &s.parameters.Population.Mastery[s.g.attributes[node]]
}

// multiplyUntied multiplies the prior of θ by lacking + p(θ)·(held − lacking) for each node that is not tied.
func (s *Solver) multiplyUntied() {
	// No term is under 10⁻⁹, so this many cannot make the product underflow.
	const nodesBetweenRescaling = 16
	product := &s.untied
	*product = *s.weights
	s.logUntied = 0
	nodes := len(s.g.attributes)
	scale := 1.0
	normalise := func() {
		total := floats.Sum(product[:])
		floats.Scale(1/total, product[:])
		s.logUntied += math.Log(total / scale)
		scale = 1
	}
	for node := s.g.tied; node < nodes; node++ {
		// The likelihoods 1 and exp(evidence) were scaled to sum to 1.
		if s.evidence[node] > 0 {
			s.logUntied += s.evidence[node]
			scale *= s.held[node]
		} else {
			scale *= s.lacking[node]
		}
		p := s.masteryOf(node)
		base := s.lacking[node]
		gain := s.held[node] - s.lacking[node]
		for q := 0; q < len(product); q += 4 {
			product[q] *= base + gain*p[q]
			product[q+1] *= base + gain*p[q+1]
			product[q+2] *= base + gain*p[q+2]
			product[q+3] *= base + gain*p[q+3]
		}
		if (node+1)%nodesBetweenRescaling == 0 {
			normalise()
		}
	}
	normalise()
}

// conclude takes the beliefs and the likelihood after a sweep, and returns the largest change in a probability of
// mastery.
//
// In the form of Minka (2001), the likelihood at a θ is that with every factor
// replaced by its messages, times the corrections that the sweep has gathered.
func (s *Solver) conclude() (change float64) {
	likelihood := &s.tiedLikelihood
	products := s.live(&likelihood.products)
	for node := range s.g.tied {
		odds := s.odds[node][s.from:][:len(products)]
		prior := s.rootPrior(node)[s.from:][:len(products)]
		for q := range products {
			products[q] *= (1 + odds[q]) * (1 - prior[q])
		}
		likelihood.rescale(s.from, s.to)
	}
	s.ability = row{}
	ability := s.live(&s.ability)
	top := 0.0
	if s.g.tied == 0 {
		copy(ability, s.live(&s.untied))
	} else {
		for q := s.from; q < s.to; q++ {
			s.ability[q] = s.excess[q] + likelihood.logs[q] + math.Log(likelihood.products[q]*s.untied[q])
		}
		top = floats.Max(ability)
		for q := range ability {
			ability[q] = math.Exp(ability[q] - top)
		}
	}
	total := floats.Sum(ability)
	floats.Scale(1/total, ability)
	s.loglik = s.logScale + s.logUntied + top + math.Log(total)
	for node := range s.g.tied {
		// Until now, mastery holds the odds from before the sweep.
		odds := s.odds[node][s.from:][:len(ability)]
		mastery := s.mastery[node][s.from:][:len(ability)]
		moved := 0.0
		for q, weight := range ability {
			lacking := 1 / (1 + odds[q])
			moved += weight * math.Abs(lacking-1/(1+mastery[q]))
			mastery[q] = odds[q] * lacking
		}
		change = max(change, moved)
	}
	return change
}

// logProduct is a logarithm at each θ that is built up by products, which are far cheaper than logarithms.
type logProduct struct{ logs, products row }

func (l *logProduct) reset() {
	for q := range l.logs {
		l.logs[q] = 0
		l.products[q] = 1
	}
}

// rescale moves the products that have grown extreme into the logarithms.
func (l *logProduct) rescale(from, to int) {
	for q, product := range l.products[from:to] {
		if product < 1e-30 || product > 1e30 {
			l.logs[from+q] += math.Log(product)
			l.products[from+q] = 1
		}
	}
}

var zeros row

// linked reports whether a node has parents, so that a link brings its prior.
func (s *Solver) linked(node int) bool {
	return !s.flat && len(s.hierarchy.Parents[s.g.attributes[node]]) > 0
}

// rootPrior returns the prior of a node that is not linked, and zeros for one that is.
func (s *Solver) rootPrior(node int) *row {
	if s.linked(node) {
		return &zeros
	}
	return s.masteryOf(node)
}
