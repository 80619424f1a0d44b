package assess

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/model"
)

// Simulator makes up persons and their answers. Each person has random numbers
// of their own, so they can be asked for in any order. It is for one goroutine.
type Simulator struct {
	// Length is the number of items that each person answers.
	Length int

	examinee model.Examinee
	// learner is the examinee if answering changes them, and otherwise nil.
	learner model.Learner
	seed    uint64
	source  rand.PCG
	pool    []int
	swaps   []int
	person  int // the one in current, or −1
	current Simulated
}

// Simulated is one person's answers, and their truth after the last, as [model.Examinee] gives it.
type Simulated struct {
	Truth         any
	Items, Scores []int
}

// NewSimulator gives each person length items at random, or all if that is 0. Retired items are left out.
// The items come in the model's order, or in random order to a person who learns.
func NewSimulator(m model.Model, length int, seed uint64) (*Simulator, error) {
	examinee, err := m.Examinee()
	if err != nil {
		return nil, err
	}
	pool := m.Catalog().Active()
	switch {
	case len(pool) == 0:
		return nil, errors.New("every item of the model is retired")
	case length > len(pool):
		return nil, fmt.Errorf("test_length=%d is more than the model's %d items", length, len(pool))
	case length == 0:
		length = len(pool)
	}
	s := &Simulator{Length: length, examinee: examinee, seed: seed, pool: pool, swaps: make([]int, length), person: -1}
	s.learner, _ = examinee.(model.Learner)
	s.current = Simulated{Items: slices.Clone(pool[:length]), Scores: make([]int, length)}
	return s, nil
}

// Person returns one person, who is valid until another is asked for.
func (s *Simulator) Person(person int) *Simulated {
	if s.person == person {
		return &s.current
	}
	s.person = person
	// The multipliers spread neighbouring seeds and persons over the generator's states.
	high := s.seed*0x9e3779b97f4a7c15 + uint64(person)*0xd1342543de82ef95
	low := uint64(person)*0xbf58476d1ce4e5b9 ^ s.seed
	s.source.Seed(high, low)
	random := rand.New(&s.source)

	s.examinee.Draw(random)
	switch {
	case s.learner != nil:
		s.sample(random)
	case s.Length < len(s.pool):
		s.sample(random)
		slices.Sort(s.current.Items)
	}
	for i, item := range s.current.Items {
		s.current.Scores[i] = drawScore(s.examinee.Chance(item), random)
		if s.learner != nil {
			s.learner.Learn(item, s.current.Scores[i])
		}
	}
	s.current.Truth = s.examinee.Truth()
	return &s.current
}

func drawScore(chances []float64, random *rand.Rand) int {
	u := random.Float64()
	for score, chance := range chances {
		u -= chance
		if u < 0 {
			return score
		}
	}
	return len(chances) - 1 // rounding has left the sum short of 1
}

// sample shuffles the head of the pool, takes it, and undoes the swaps, so that no person depends on another.
func (s *Simulator) sample(random *rand.Rand) {
	for i := range s.swaps {
		j := i + random.IntN(len(s.pool)-i)
		s.swaps[i] = j
		s.pool[i], s.pool[j] = s.pool[j], s.pool[i]
	}
	copy(s.current.Items, s.pool)
	for i, j := range slices.Backward(s.swaps) {
		s.pool[i], s.pool[j] = s.pool[j], s.pool[i]
	}
}
