package propagate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
)

// The methods of this file speak of the person that [Solver.Solve] last saw.
// Unless a factor ties them, they take attributes to be independent given θ and the answers.

// conditionals holds P(mastery | θ, answers) of the attributes that have been asked for.
type conditionals struct {
	rows  []higherorder.Row
	known []bool
}

func (c *conditionals) forget(attributes int) {
	if c.rows == nil {
		c.rows = make([]higherorder.Row, attributes)
		c.known = make([]bool, attributes)
	}
	clear(c.known)
}

// givenAbility returns an attribute's probability at each of the nodes of θ that matter.
func (s *Solver) givenAbility(attribute int) []float64 {
	given := s.given.rows[attribute][s.from:s.to]
	if s.given.known[attribute] {
		return given
	}
	s.given.known[attribute] = true
	copy(given, s.parameters.Population.Mastery[attribute][s.from:])
	node := int(s.nodeOf[attribute]) - 1
	if node < 0 {
		for _, parent := range s.hierarchy.Parents[attribute] {
			floats.Mul(given, s.givenAbility(parent))
		}
		return given
	}
	if node < s.g.tied {
		copy(given, s.live(&s.mastery[node]))
		return given
	}
	for q, p := range given {
		given[q] = s.held[node] * p / (s.held[node]*p + s.lacking[node]*(1-p))
	}
	return given
}

// Mastery returns the probability of an attribute.
func (s *Solver) Mastery(attribute int) float64 {
	return min(1, floats.Dot(s.givenAbility(attribute), s.live(&s.ability)))
}

// Cells sets the probability of each cell of one of the network's vectors.
func (s *Solver) Cells(vector int, dst []float64) {
	v := &s.Vectors[vector]
	factors := s.g.factors
	at, answered := slices.BinarySearchFunc(factors, int32(vector), func(f factor, vector int32) int {
		return cmp.Compare(f.vector, vector)
	})
	if !answered {
		s.mix(v.Kind, v.Needs, dst[:v.Cells()])
		return
	}
	first := 0
	for _, f := range factors[:at] {
		first += s.Vectors[f.vector].Cells()
	}
	s.factorBeliefs(at, first, dst[:v.Cells()])
}

// Patterns sets the probability of each pattern of any few attributes.
func (s *Solver) Patterns(attributes []int, dst []float64) {
	s.mix(rule.GDINA, attributes, dst[:1<<len(attributes)])
}

// mix averages the cells' probabilities over θ.
func (s *Solver) mix(kind rule.Kind, attributes []int, dst []float64) {
	resize(&s.cavities, len(attributes))
	for i, attribute := range attributes {
		lacking := s.live(&s.cavities[i][0])
		held := s.live(&s.cavities[i][1])
		for q, p := range s.givenAbility(attribute) {
			lacking[q] = 1 - p
			held[q] = p
		}
	}
	resize(&s.folded, len(dst))
	s.spread(kind, s.cavities, s.folded)
	for cell := range dst {
		dst[cell] = floats.Dot(s.live(&s.folded[cell]), s.live(&s.ability))
	}
}

// Draw sets each attribute to 0 or 1 in one draw from the posterior.
func (s *Solver) Draw(random *rand.Rand, dst []float64) {
	resize(&s.cells, s.to-s.from)
	q := model.Pick(floats.CumSum(s.cells, s.live(&s.ability)), random)
	for _, attribute := range s.hierarchy.Order {
		// Given its parents, an attribute is as much likelier as they are unsure.
		p := s.givenAbility(attribute)[q]
		for _, parent := range s.hierarchy.Parents[attribute] {
			p *= dst[parent] / s.givenAbility(parent)[q]
		}
		dst[attribute] = 0
		if random.Float64() < p {
			dst[attribute] = 1
		}
	}
}

// Mode sets a probable profile of the attributes that the answers bear on, and
// returns its posterior probability. It begins with each attribute's likelier
// state, and changes single attributes while that makes the profile more probable (Besag 1986).
func (s *Solver) Mode(held []bool) float64 {
	// A change of an attribute that is surer than this hardly ever helps.
	const sure = 0.8
	var doubtful []int
	for _, attribute := range s.hierarchy.Order {
		if s.nodeOf[attribute] == 0 {
			held[attribute] = false
			continue
		}
		p := s.Mastery(attribute)
		held[attribute] = p > 0.5 && s.hasParents(held, attribute)
		if max(p, 1-p) < sure {
			doubtful = append(doubtful, attribute)
		}
	}
	best := s.logJoint(held)
	for _, attribute := range doubtful {
		held[attribute] = !held[attribute]
		if changed := s.logJoint(held); changed > best {
			best = changed
		} else {
			held[attribute] = !held[attribute]
		}
	}
	return min(1, math.Exp(best-s.LogLikelihood()))
}

func (s *Solver) hasParents(held []bool, attribute int) bool {
	return !slices.ContainsFunc(s.hierarchy.Parents[attribute], func(parent int) bool { return !held[parent] })
}

// logJoint returns the exact log-probability of a profile and the answers.
func (s *Solver) logJoint(held []bool) float64 {
	sum := s.logScale
	for node, attribute := range s.g.attributes {
		if held[attribute] {
			sum += s.evidence[node]
		}
	}
	likelihoods := s.likelihoods
	for _, f := range s.g.factors {
		v := &s.Vectors[f.vector]
		sum += math.Log(likelihoods[v.Cell(held)])
		likelihoods = likelihoods[v.Cells():]
	}
	var room higherorder.Row
	weights := room[:copy(room[:], s.weights[s.from:s.to])]
	for _, attribute := range s.g.attributes {
		has := held[attribute]
		if !s.hasParents(held, int(attribute)) {
			if has {
				return math.Inf(-1)
			}
			continue
		}
		total := 0.0
		for q, p := range s.parameters.Population.Mastery[attribute][s.from:s.to] {
			if !has {
				p = 1 - p
			}
			weights[q] *= p
			total += weights[q]
		}
		if total < 1e-100 {
			sum += math.Log(total)
			floats.Scale(1/total, weights)
		}
	}
	return sum + math.Log(floats.Sum(weights))
}

// Cell returns the cell that a profile falls in.
func (v *Vector) Cell(held []bool) int {
	pattern := 0
	for i, attribute := range v.Needs {
		if held[attribute] {
			pattern |= 1 << i
		}
	}
	if v.Kind.Gated() {
		return v.Kind.Gate(len(v.Needs), pattern)
	}
	return pattern
}

// Agreement returns the probability that two draws from the posterior agree on the attributes that the answers bear on.
func (s *Solver) Agreement() (sum float64) {
	ability := s.live(&s.ability)
	for q, weight := range ability {
		// The pairs of nodes (q, r) with r ≤ q; the others mirror them.
		resize(&s.cells, q+1)
		alike := floats.ScaleTo(s.cells, 2*weight, ability[:q+1])
		alike[q] /= 2
		for node := 0; node < len(s.g.attributes) && floats.Sum(alike) > 1e-30; node++ {
			given := s.givenAbility(int(s.g.attributes[node]))
			for r := range alike {
				alike[r] *= given[q]*given[r] + (1-given[q])*(1-given[r])
			}
		}
		sum += floats.Sum(alike)
	}
	return sum
}
