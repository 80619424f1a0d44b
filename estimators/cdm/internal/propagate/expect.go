package propagate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
)

// Counts is what an E step adds up.
type Counts struct {
	LogLikelihood float64
	// Items is a table of the network: the expected answers in each cell.
	Items      []float64
	Population higherorder.Counts
}

// NewCounts returns zeros.
func (n *Network) NewCounts(groups int) *Counts {
	return &Counts{Items: n.NewTable(), Population: higherorder.NewCounts(n.Attributes(), groups)}
}

// Clear sets the counts to zero.
func (c *Counts) Clear() {
	c.LogLikelihood = 0
	clear(c.Items)
	c.Population.Clear()
}

// Add adds other counts to these.
func (c *Counts) Add(other *Counts) {
	c.LogLikelihood += other.LogLikelihood
	floats.Add(c.Items, other.Items)
	c.Population.Add(other.Population)
}

// Expect adds one person to the counts. The graph keeps its messages from one
// E step to the next, so that a single sweep is enough once the parameters move little.
func (s *Solver) Expect(g *Graph, group int, weight float64, counts *Counts) {
	// The log-likelihood is stationary in the messages, so its error is of the order of this tolerance's square.
	const tolerance, mostSweeps = 0.1, 4
	s.load(g, &s.parameters.Population.Weights[group])
	s.settle(tolerance, mostSweeps)
	counts.LogLikelihood += weight * s.logLikelihood(func(f factor, beliefs []float64) {
		for _, row := range g.rows[f.rows.from:f.rows.to] {
			floats.AddScaled(counts.Items[row:][:len(beliefs)], weight, beliefs)
		}
	})
	floats.AddScaled(counts.Population.Groups[group][:], weight, s.ability[:])
	mastery := s.nextEvidence
	for node := range g.attributes {
		mastery[node] = s.countAttribute(node, weight, counts.Population)
	}
	for _, answer := range g.singles {
		counts.Items[answer.row] += max(0, weight-mastery[answer.node])
		counts.Items[answer.row+1] += mastery[answer.node]
	}
	s.advance()
}

// countAttribute adds the persons who have a node's parents, with its attribute
// and without, at each θ. It returns the sum of those with it.
func (s *Solver) countAttribute(node int, weight float64, counts higherorder.Counts) (holders float64) {
	message, attribute := s.toAbility(node), s.g.attributes[node]
	ifHeld := weight * s.eligibility[node] * s.held[node]
	ifLacking := weight * s.eligibility[node] * s.lacking[node]
	ability := s.ability[s.from:s.to]
	mastery := message.p[s.from:][:len(ability)]
	held := counts.Held[attribute][s.from:][:len(ability)]
	lacking := counts.Lacking[attribute][s.from:][:len(ability)]
	for q, p := range mastery {
		without := ability[q] / (message.base + message.gain*p)
		with := without * ifHeld * p
		held[q] += with
		lacking[q] += without * ifLacking * (1 - p)
		holders += with
	}
	return holders
}

// LogLikelihood returns that of the answers that were last solved.
func (s *Solver) LogLikelihood() float64 { return s.logLikelihood(func(factor, []float64) {}) }

// logLikelihood is Bethe's approximation (Yedidia, Freeman & Weiss 2005), in the
// form of Minka (2001). With each factor replaced by its messages, the likelihood is
// a sum over θ. Each factor then corrects it by its own expectation under its
// cavities, over that of its messages. Each factor's beliefs in its cells are shown to see.
func (s *Solver) logLikelihood(see func(f factor, beliefs []float64)) float64 {
	g := s.g
	sum := logProduct{log: s.logScale + s.logAbility, product: 1}
	// The likelihoods 1 and exp(evidence) were scaled to sum to 1.
	for node := range g.attributes {
		sum.log += max(s.evidence[node], 0)
		sum.multiply(1 / max(s.held[node], s.lacking[node]))
	}
	divideByMessages := func(edges span) []cavity {
		cavities := s.loadCavities(edges, g.messages, s.evidence)
		for i, c := range cavities {
			sum.multiply(1 / (c[0] + c[1]*math.Exp(g.messages[int(edges.from)+i])))
		}
		return cavities
	}
	likelihoods := s.likelihoods
	for _, f := range g.factors {
		vector := &s.Vectors[f.vector]
		beliefs := s.weighCells(vector.Kind, likelihoods[:vector.Cells()], divideByMessages(f.edges))
		likelihoods = likelihoods[len(beliefs):]
		total := floats.Sum(beliefs)
		sum.multiply(total)
		floats.Scale(1/total, beliefs)
		see(f, beliefs)
	}
	// A link's own expectation is already in its node's message to θ.
	for _, l := range g.links {
		divideByMessages(l.edges)
	}
	return sum.value()
}

// logProduct is a logarithm that is built up by products, which are far cheaper than logarithms.
type logProduct struct{ log, product float64 }

func (l *logProduct) multiply(factor float64) {
	l.product *= factor
	if l.product < 1e-100 || l.product > 1e100 {
		*l = logProduct{log: l.value(), product: 1}
	}
}

func (l *logProduct) value() float64 { return l.log + math.Log(l.product) }
