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
	s.load(g, &s.parameters.Population.Weights[group])
	// The log-likelihood is stationary in the messages, so its error is of the order of this tolerance's square.
	s.settle(precision{tolerance: 0.03, mostSweeps: 6, patience: 4, negligible: 1e-4})
	counts.LogLikelihood += weight * s.loglik
	floats.Scale(weight, s.live(&s.ability))
	floats.Add(counts.Population.Groups[group][:], s.ability[:])

	first := 0
	for i, f := range g.factors {
		resize(&s.cells, s.Vectors[f.vector].Cells())
		s.factorBeliefs(i, first, s.cells)
		first += len(s.cells)
		for _, row := range g.rows[f.rows.from:f.rows.to] {
			floats.Add(counts.Items[row:][:len(s.cells)], s.cells)
		}
	}
	resize(&s.cells, len(g.attributes))
	holders := s.cells
	for node := range g.attributes {
		holders[node] = s.countAttribute(node, counts.Population)
	}
	for i, link := range g.links {
		lacking := &counts.Population.Lacking[g.attributes[g.edges[link.from]]]
		for q := s.from; q < s.to; q++ {
			lacking[q] += s.ability[q] * s.eligibleLacking[i][q]
		}
	}
	for _, answer := range g.singles {
		counts.Items[answer.row] += math.Abs(weight - holders[answer.node])
		counts.Items[answer.row+1] += holders[answer.node]
	}
}

// factorBeliefs sets the probabilities of a factor's cells, of which the first has the given place among all factors'.
func (s *Solver) factorBeliefs(factor, first int, dst []float64) {
	scale := s.live(&s.scale)
	floats.DivTo(scale, s.live(&s.ability), s.live(&s.totals[factor]))
	for cell := range dst {
		dst[cell] = floats.Dot(s.live(&s.joint[first+cell]), scale)
	}
}

// countAttribute adds the persons with a node's attribute at each θ, and those
// without it unless a link counts them. It returns the sum of those with it.
func (s *Solver) countAttribute(node int, counts higherorder.Counts) (holders float64) {
	attribute := s.g.attributes[node]
	ability := s.live(&s.ability)
	held := counts.Held[attribute][s.from:][:len(ability)]
	lacking := counts.Lacking[attribute][s.from:][:len(ability)]
	if node < s.g.tied {
		linked := s.linked(node)
		for q, p := range s.mastery[node][s.from:][:len(ability)] {
			held[q] += ability[q] * p
			holders += ability[q] * p
			if !linked {
				lacking[q] += ability[q] * (1 - p)
			}
		}
		return holders
	}
	ifHeld := s.held[node]
	ifLacking := s.lacking[node]
	for q, p := range s.masteryOf(node)[s.from:][:len(ability)] {
		with := ability[q] * ifHeld * p / (ifHeld*p + ifLacking*(1-p))
		held[q] += with
		lacking[q] += ability[q] - with
		holders += with
	}
	return holders
}
