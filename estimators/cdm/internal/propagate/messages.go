package propagate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/rule"
)

// cavity is the probability of lacking an attribute and of having it, from all but one factor's message.
type cavity [2]float64

// loadCavities works out the cavities of some edges under the given messages and evidence.
func (s *Solver) loadCavities(edges span, messages, evidence []float64) []cavity {
	s.cavities = s.cavities[:0]
	for edge := edges.from; edge < edges.to; edge++ {
		node := s.g.edges[edge]
		logOdds := s.priorOf(node) + evidence[node] - messages[edge]
		odds := min(max(math.Exp(logOdds), negligible), 1/negligible)
		lacking := 1 / (1 + odds)
		s.cavities = append(s.cavities, cavity{lacking, odds * lacking})
	}
	return s.cavities
}

// sweep updates every factor's and link's messages in turn, into next, and returns the largest change.
func (s *Solver) sweep(step float64) (change float64) {
	g := s.g
	s.next.messages = append(s.next.messages[:0], g.messages...)
	s.next.eligible = append(s.next.eligible[:0], g.eligible...)
	s.nextEvidence = append(s.nextEvidence[:0], s.evidence...)
	send := func(edge int32, odds float64) {
		difference := math.Log(odds) - s.next.messages[edge]
		s.next.messages[edge] += step * difference
		s.nextEvidence[g.edges[edge]] += step * difference
		change = max(change, math.Abs(difference))
	}
	likelihoods := s.likelihoods
	for _, f := range g.factors {
		vector := &s.Vectors[f.vector]
		likelihood := likelihoods[:vector.Cells()]
		likelihoods = likelihoods[len(likelihood):]
		cavities := s.loadCavities(f.edges, s.next.messages, s.nextEvidence)
		if vector.Kind.Gated() {
			for i := range cavities {
				send(f.edges.from+int32(i), gateOdds(vector.Kind, likelihood, cavities, i))
			}
			continue
		}
		// Summing out the last attribute each time leaves the weights of the earlier ones' patterns.
		weights := s.weighCells(vector.Kind, likelihood, cavities)
		for i := len(cavities) - 1; i >= 0; i-- {
			without, with := weights[:1<<i], weights[1<<i:2<<i]
			send(f.edges.from+int32(i), floats.Sum(with)/floats.Sum(without)*cavities[i][0]/cavities[i][1])
			floats.Add(without, with)
		}
	}
	// Evidence climbs from an attribute to its parents, which come later in the list.
	for i, l := range g.links {
		s.priorOf(l.node)
		odds := math.Exp(min(max(s.nextEvidence[l.node], -mostEvidence), mostEvidence))
		// The likelihood below the link, without all the parents and with them: a DINA gate.
		likelihood := []float64{1, 1 + s.chance[l.node]*(odds-1)}
		cavities := s.loadCavities(l.edges, s.next.messages, s.nextEvidence)
		for j := range cavities {
			send(l.edges.from+int32(j), gateOdds(rule.DINA, likelihood, cavities, j))
		}
		eligible := max(allOnSide(cavities, 1, -1), negligible)
		change = max(change, math.Abs(math.Log(eligible/g.eligible[i])))
		s.next.eligible[i] += step * (eligible - g.eligible[i])
	}
	return change
}

// allOnSide returns the probability that every attribute but one is lacking (side 0) or held (side 1).
func allOnSide(cavities []cavity, side, except int) float64 {
	product := 1.0
	for i := range cavities {
		if i != except {
			product *= cavities[i][side]
		}
	}
	return product
}

// narrowSide returns the cell of a gate that only one pattern falls in: all held for DINA, all lacking for DINO.
func narrowSide(kind rule.Kind) int {
	if kind == rule.DINA {
		return 1
	}
	return 0
}

// gateOdds returns the likelihood ratio of having a gate's i-th attribute. It
// decides the cell only if all the others are on the narrow side.
func gateOdds(kind rule.Kind, likelihood []float64, cavities []cavity, i int) float64 {
	narrow := narrowSide(kind)
	decides := allOnSide(cavities, narrow, i)
	ratio := 1 - decides + decides*likelihood[narrow]/likelihood[1-narrow]
	if narrow == 1 {
		return ratio
	}
	return 1 / ratio
}

// weighCells returns each cell's probability under the cavities, times its likelihood. It is valid until the next call.
func (s *Solver) weighCells(kind rule.Kind, likelihood []float64, cavities []cavity) []float64 {
	resize(&s.cells, len(likelihood))
	spread(kind, cavities, s.cells)
	floats.Mul(s.cells, likelihood)
	return s.cells
}

// spread sets each cell's probability, for attributes that are independent.
func spread(kind rule.Kind, attributes []cavity, cells []float64) {
	if kind.Gated() {
		narrow := narrowSide(kind)
		cells[narrow] = allOnSide(attributes, narrow, -1)
		cells[1-narrow] = 1 - cells[narrow]
		return
	}
	cells[0] = 1
	for i, c := range attributes {
		without, with := cells[:1<<i], cells[1<<i:2<<i]
		for pattern, p := range without {
			without[pattern] = p * c[0]
			with[pattern] = p * c[1]
		}
	}
}
