package propagate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/rule"
)

// cavity is the probability of lacking an attribute and of having it, at each θ, from all but one edge's message.
type cavity [2]row

// multiplyMessages sets each tied node's odds of mastery: its prior odds, unless a link brings those, times its
// evidence and messages.
func (s *Solver) multiplyMessages() {
	// No message is further from 1 than 10^±12, so this many cannot make the odds overflow.
	const edgesBetweenLogarithms = 12
	g := s.g
	s.excess = row{}
	s.extreme = false
	resize(&s.degrees, g.tied)
	resize(&s.logOdds, g.tied)
	clear(s.degrees)
	clear(s.logOdds)
	for node := range g.tied {
		odds := s.live(&s.odds[node])
		ratio := s.held[node] / s.lacking[node]
		if s.linked(node) {
			clear(odds)
			floats.AddConst(ratio, odds)
		} else {
			floats.ScaleTo(odds, ratio, s.live(&s.parameters.Population.Odds[g.attributes[node]]))
		}
	}
	for edge, node := range g.edges {
		odds := s.live(&s.odds[node])
		for q, message := range g.messages[edge][s.from:s.to] {
			odds[q] *= float64(message)
		}
		s.degrees[node]++
		for q := 0; s.degrees[node]%edgesBetweenLogarithms == 0 && q < len(odds); q++ {
			s.logOdds[node][s.from+q] += math.Log(odds[q])
			odds[q] = 1
		}
	}
	for node, degree := range s.degrees {
		beyond := s.evidence[node] - clamp(s.evidence[node], -mostEvidence, mostEvidence)
		if degree >= edgesBetweenLogarithms || beyond != 0 {
			s.boundOdds(node, beyond)
			s.extreme = true
		}
	}
}

// boundOdds puts together odds that may be too large to hold. What it cuts off odds of certain mastery goes to excess.
func (s *Solver) boundOdds(node int, moreEvidence float64) {
	for q := s.from; q < s.to; q++ {
		logOdds := moreEvidence + s.logOdds[node][q] + math.Log(s.odds[node][q])
		s.odds[node][q] = math.Exp(clamp(logOdds, -mostEvidence, mostEvidence))
		s.excess[q] += max(0, logOdds-mostEvidence)
	}
}

// sweep updates every message: the links' from the top of the hierarchy down, the factors', and the links' back up.
func (s *Solver) sweep(damped bool) {
	g := s.g
	copy(s.mastery, s.odds)
	s.tiedLikelihood.reset()
	for i := range g.links {
		s.updateLink(i, damped)
	}
	// Each link corrects the likelihood once, at its last update.
	s.tiedLikelihood.reset()
	first := 0
	for i, f := range g.factors {
		vector := &s.Vectors[f.vector]
		likelihoods := s.likelihoods[first:][:vector.Cells()]
		joint := s.joint[first:][:vector.Cells()]
		first += len(joint)
		cavities := s.loadCavities(f.edges)
		s.spread(vector.Kind, cavities, joint)
		if vector.Kind.Gated() {
			s.updateGate(f.edges, narrowSide(vector.Kind), likelihoods, joint, &s.totals[i], damped)
		} else {
			s.updatePatterns(f.edges, likelihoods, joint, &s.totals[i], damped)
		}
		floats.Mul(s.live(&s.tiedLikelihood.products), s.live(&s.totals[i]))
		s.tiedLikelihood.rescale(s.from, s.to)
	}
	for i := len(g.links) - 1; i >= 0; i-- {
		s.updateLink(i, damped)
	}
	if s.extreme {
		s.multiplyMessages()
	}
}

// loadCavities works out those of some edges. They are valid until the next call.
func (s *Solver) loadCavities(edges span) []cavity {
	resize(&s.cavities, int(edges.to-edges.from))
	for i := range s.cavities {
		edge := int(edges.from) + i
		odds := s.live(&s.odds[s.g.edges[edge]])
		messages := s.g.messages[edge][s.from:][:len(odds)]
		lacking := s.cavities[i][0][s.from:][:len(odds)]
		held := s.cavities[i][1][s.from:][:len(odds)]
		for q := range odds {
			message := float64(messages[q])
			scale := 1 / (odds[q] + message)
			lacking[q] = message*scale + negligible
			held[q] = odds[q]*scale + negligible
		}
	}
	return s.cavities
}

// send replaces the message of the i-th of some edges, whose cavities are loaded, by the given ratios.
// It divides the likelihood by the new message's expectation under the cavity.
func (s *Solver) send(edges span, i int, ratios *row, damped bool) {
	edge := int(edges.from) + i
	messages := s.g.messages[edge][s.from:s.to]
	live := func(r *row) []float64 { return r[s.from:][:len(messages)] }
	wanted := live(ratios)
	odds := live(&s.odds[s.g.edges[edge]])
	products := live(&s.tiedLikelihood.products)
	lacking := live(&s.cavities[i][0])
	held := live(&s.cavities[i][1])
	for q := range messages {
		old := float64(messages[q])
		ratio := clamp(wanted[q], negligible, 1/negligible)
		if damped {
			ratio = math.Sqrt(ratio * old)
		}
		messages[q] = float32(ratio)
		ratio = float64(messages[q])
		odds[q] = clamp(odds[q]*(ratio/old), 1e-200, 1e200)
		products[q] /= lacking[q] + held[q]*ratio
	}
}

// narrowSide returns the cell of a gate that only one pattern falls in: all held for DINA, all lacking for DINO.
func narrowSide(kind rule.Kind) int {
	if kind == rule.DINA {
		return 1
	}
	return 0
}

// spread sets each cell's probability at each θ, for attributes that are independent there.
func (s *Solver) spread(kind rule.Kind, attributes []cavity, cells []row) {
	if kind.Gated() {
		side := narrowSide(kind)
		narrow := s.live(&cells[side])
		wide := s.live(&cells[1-side])
		copy(narrow, s.live(&attributes[0][side]))
		copy(wide, s.live(&attributes[0][1-side]))
		for i := 1; i < len(attributes); i++ {
			stays := attributes[i][side][s.from:][:len(narrow)]
			leaves := attributes[i][1-side][s.from:][:len(narrow)]
			for q, p := range narrow {
				wide[q] += p * leaves[q]
				narrow[q] = p * stays[q]
			}
		}
		return
	}
	cells[0] = attributes[0][0]
	cells[1] = attributes[0][1]
	for i := 1; i < len(attributes); i++ {
		lacking := s.live(&attributes[i][0])
		held := attributes[i][1][s.from:][:len(lacking)]
		for pattern := range 1 << i {
			without := cells[pattern][s.from:][:len(lacking)]
			with := cells[pattern|1<<i][s.from:][:len(lacking)]
			for q, p := range without {
				without[q] = p * lacking[q]
				with[q] = p * held[q]
			}
		}
	}
}

// updateGate sends a gate's messages. An attribute decides the cell only if all the others are on the narrow side.
func (s *Solver) updateGate(edges span, narrow int, likelihoods []float64, joint []row, total *row, damped bool) {
	narrowOverWide := likelihoods[narrow] / likelihoods[1-narrow]
	var ratios row
	all := s.live(&joint[narrow])
	for i := range s.cavities {
		own := s.cavities[i][narrow][s.from:][:len(all)]
		ratio := ratios[s.from:][:len(all)]
		for q := range all {
			decides := all[q] / own[q]
			ratio[q] = math.Abs(1-decides) + decides*narrowOverWide
			if narrow == 0 {
				ratio[q] = 1 / ratio[q]
			}
		}
		s.send(edges, i, &ratios, damped)
	}
	closed := s.live(&joint[0])
	open := s.live(&joint[1])
	floats.Scale(likelihoods[0], closed)
	floats.Scale(likelihoods[1], open)
	floats.AddTo(s.live(total), closed, open)
}

// updatePatterns sends the messages of a factor with a cell for each pattern.
// Summing out the last attribute each time leaves the patterns of the earlier ones.
func (s *Solver) updatePatterns(edges span, likelihoods []float64, joint []row, total *row, damped bool) {
	for cell, likelihood := range likelihoods {
		floats.Scale(likelihood, s.live(&joint[cell]))
	}
	resize(&s.folded, len(joint)/2)
	n := s.to - s.from
	for i, patterns := len(s.cavities)-1, joint; i >= 0; i, patterns = i-1, s.folded {
		var sums cavity
		lacking := sums[0][s.from:][:n]
		held := sums[1][s.from:][:n]
		for pattern := range 1 << i {
			without := patterns[pattern][s.from:][:n]
			with := patterns[pattern|1<<i][s.from:][:n]
			both := s.folded[pattern][s.from:][:n]
			for q, p := range without {
				lacking[q] += p
				held[q] += with[q]
				both[q] = p + with[q]
			}
		}
		c := &s.cavities[i]
		for q := s.from; q < s.to; q++ {
			sums[1][q] *= c[0][q] / (sums[0][q] * c[1][q])
		}
		s.send(edges, i, &sums[1], damped)
	}
	*total = s.folded[0]
}

// updateLink sends the messages of P(attribute | parents, θ), which is p(θ) with all the parents and 0 without.
func (s *Solver) updateLink(link int, damped bool) {
	edges := s.g.links[link]
	cavities := s.loadCavities(edges)
	own := &cavities[0]
	p := s.masteryOf(int(s.g.edges[edges.from]))
	var gate [2]row
	s.spread(rule.DINA, cavities[1:], gate[:])
	eligible := &gate[1]
	var ratios row
	for q := s.from; q < s.to; q++ {
		held := eligible[q] * p[q]
		lacking := gate[0][q] + eligible[q]*(1-p[q])
		total := own[0][q]*lacking + own[1][q]*held
		s.tiedLikelihood.products[q] *= total
		s.eligibleLacking[link][q] = own[0][q] * eligible[q] * (1 - p[q]) / total
		ratios[q] = held / lacking
	}
	s.send(edges, 0, &ratios, damped)
	for i := 1; i < len(cavities); i++ {
		for q := s.from; q < s.to; q++ {
			// With this parent, the attribute is held with this probability; without it, never.
			held := min(eligible[q]/cavities[i][1][q], 1) * p[q]
			ratios[q] = 1 - held + held*own[1][q]/own[0][q]
		}
		s.send(edges, i, &ratios, damped)
	}
	s.tiedLikelihood.rescale(s.from, s.to)
}
