package propagate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
)

// Solver passes the messages of one person at a time. It is for one goroutine.
type Solver struct {
	compiler
	parameters *Parameters
	g          *Graph
	weights    *higherorder.Row // the prior of θ

	// logScale is what has been factored out of the answers' likelihoods.
	logScale float64
	// likelihoods has, factor after factor, the likelihood of its answers in each cell.
	likelihoods []float64

	// By node. Evidence is the log-likelihood ratio of mastery: from the singles alone, and with the messages.
	// The likelihoods of mastery and of its lack are held and lacking, which sum to 1.
	singleEvidence, evidence, held, lacking []float64
	// eligibility is the probability of having the node's parents, and 1 for a node with none.
	eligibility []float64
	// chance is the probability of mastery given the parents, averaged over what
	// the other nodes say of θ. Prior is the log-odds of eligibility·chance. Both are NaN until they are needed.
	chance, prior []float64

	// ability is the posterior of θ, which is negligible outside the nodes [from, to).
	ability  higherorder.Row
	from, to int
	// logAbility is the logarithm of what normalised it.
	logAbility float64

	// next and nextEvidence are what a sweep makes of the graph's state and of evidence.
	next         state
	nextEvidence []float64
	cavities     []cavity
	cells        []float64
	given        conditionals
}

// NewSolver returns a solver that reads the parameters as they are at each call.
func NewSolver(parameters *Parameters) *Solver {
	n := parameters.network
	return &Solver{compiler: compiler{Network: n, nodeOf: make([]int32, n.Attributes())}, parameters: parameters}
}

// Solve works out the posterior of a person with these answers and this prior of θ.
func (s *Solver) Solve(answers []response.Cell, weights *higherorder.Row) {
	// A change of this size in a log-odds moves no probability by more than 0.00003. Nearly everyone settles within ten sweeps.
	const tolerance, mostSweeps = 1e-4, 60
	s.load(s.compile(answers), weights)
	s.settle(tolerance, mostSweeps)
	s.given.forget(s.Attributes())
}

// settle sweeps until the messages stand still. It leaves the beliefs at the graph's state, and one more sweep in next.
func (s *Solver) settle(tolerance float64, mostSweeps int) {
	// Messages that have not settled by then are going round a loop, and half steps calm them.
	const undampedSweeps = 8
	for sweep := 1; ; sweep++ {
		s.weighEvidence()
		s.updateAbility()
		step := 1.0
		if sweep > undampedSweeps {
			step = 0.5
		}
		if change := s.sweep(step); change < tolerance || sweep == mostSweeps {
			return
		}
		s.advance()
	}
}

// advance makes the last sweep's result the graph's state.
func (s *Solver) advance() {
	copy(s.g.messages, s.next.messages)
	copy(s.g.eligible, s.next.eligible)
}

func resize(v *[]float64, n int) { *v = slices.Grow((*v)[:0], n)[:n] }

// load multiplies out the likelihoods of a graph's answers.
func (s *Solver) load(g *Graph, weights *higherorder.Row) {
	s.g = g
	s.weights = weights
	for _, byNode := range []*[]float64{
		&s.singleEvidence, &s.evidence, &s.held, &s.lacking, &s.eligibility, &s.chance, &s.prior,
	} {
		resize(byNode, kernel.Pad(len(g.attributes)))
	}
	clear(s.singleEvidence)
	logP := s.parameters.logP
	logScale := 0.0
	for _, answer := range g.singles {
		logScale += logP[answer.row]
		s.singleEvidence[answer.node] += logP[answer.row+1] - logP[answer.row]
	}
	s.likelihoods = s.likelihoods[:0]
	for _, f := range g.factors {
		logScale += s.loadFactor(g.rows[f.rows.from:f.rows.to], s.Vectors[f.vector].Cells())
	}
	s.logScale = logScale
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

// mostEvidence is the largest log-likelihood ratio that is worked with. It is certainty, and far from underflow.
const mostEvidence = 100

// weighEvidence adds the messages to each node's evidence, and turns it into likelihoods.
func (s *Solver) weighEvidence() {
	copy(s.evidence, s.singleEvidence)
	for edge, node := range s.g.edges {
		s.evidence[node] += s.g.messages[edge]
	}
	for node, evidence := range s.evidence {
		s.prior[node] = math.NaN()
		s.eligibility[node] = 1
		s.chance[node] = min(max(evidence, -mostEvidence), mostEvidence)
	}
	kernel.Double.Logistic(s.held, s.lacking, s.chance)
	for i, l := range s.g.links {
		s.eligibility[l.node] = s.g.eligible[i]
	}
}

// line is a node's message to θ, which is linear in the probability p of mastery there: base + gain·p(θ).
type line struct {
	base, gain float64
	p          *higherorder.Row
}

// toAbility returns lacking + eligibility·p(θ)·(held − lacking).
func (s *Solver) toAbility(node int) line {
	return line{
		base: s.lacking[node],
		gain: s.eligibility[node] * (s.held[node] - s.lacking[node]),
		p:    &s.parameters.Population.Mastery[s.g.attributes[node]],
	}
}

// updateAbility multiplies the prior of θ by every node's message.
func (s *Solver) updateAbility() {
	// No message is under 10⁻²¹, so this many cannot make the product underflow.
	const nodesBetweenRescaling = 12
	ability := &s.ability
	*ability = *s.weights
	s.logAbility = 0
	nodes := len(s.g.attributes)
	for node := 0; node < nodes; node += 2 {
		// Two nodes at a time halve the loads and stores.
		a := s.toAbility(node)
		b := line{base: 1, p: a.p}
		if node+1 < nodes {
			b = s.toAbility(node + 1)
		}
		pa, pb := a.p, b.p
		for q := range ability {
			ability[q] *= (a.base + a.gain*pa[q]) * (b.base + b.gain*pb[q])
		}
		if (node+2)%nodesBetweenRescaling == 0 && floats.Sum(ability[:]) < 1e-50 {
			s.normaliseAbility()
		}
	}
	s.normaliseAbility()
	// Leaving out the nodes below this moves no probability by more than about as much.
	const negligibleWeight = 1e-8
	for s.from = 0; ability[s.from] < negligibleWeight; s.from++ {
	}
	for s.to = len(ability); ability[s.to-1] < negligibleWeight; s.to-- {
	}
}

func (s *Solver) normaliseAbility() {
	total := floats.Sum(s.ability[:])
	floats.Scale(1/total, s.ability[:])
	s.logAbility += math.Log(total)
}

// priorOf returns the log-odds of mastery that the population sends to a node, and sets its chance.
func (s *Solver) priorOf(node int32) float64 {
	if !math.IsNaN(s.prior[node]) {
		return s.prior[node]
	}
	message := s.toAbility(int(node))
	p := message.p[s.from:s.to]
	var total, mastery float64
	for q, weight := range s.ability[s.from:s.to] {
		without := weight / (message.base + message.gain*p[q])
		total += without
		mastery += without * p[q]
	}
	s.chance[node] = mastery / total
	prior := s.eligibility[node] * s.chance[node]
	s.prior[node] = math.Log(prior / (1 - prior))
	return s.prior[node]
}
