package assess

import (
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
	seed     uint64
	source   rand.PCG
	pool     []int
	holder   int // 1 + the person in current
	current  Simulated
}

// Simulated is one person's truth, as [model.Examinee] gives it, and answers.
type Simulated struct {
	Truth         any
	Items, Scores []int
}

// NewSimulator gives each person length items at random, or all if that is 0.
func NewSimulator(m model.Model, length int, seed uint64) (*Simulator, error) {
	examinee, err := m.Examinee()
	s := &Simulator{Length: length, examinee: examinee, seed: seed, pool: m.Catalog().Usable()}
	if length > len(s.pool) {
		return nil, fmt.Errorf("test_length=%d is more than the model's %d items", length, len(s.pool))
	}
	if length == 0 {
		s.Length = len(s.pool)
	}
	s.current = Simulated{Items: slices.Clone(s.pool[:s.Length]), Scores: make([]int, s.Length)}
	return s, err
}

// Person returns one person, who is valid until another is asked for.
func (s *Simulator) Person(person int) *Simulated {
	if s.holder == person+1 {
		return &s.current
	}
	// The multipliers spread neighbouring seeds and persons over the generator's states.
	s.holder = person + 1
	s.source.Seed(s.seed*0x9e3779b97f4a7c15+uint64(person)*0xd1342543de82ef95, uint64(person)*0xbf58476d1ce4e5b9^s.seed)
	random := rand.New(&s.source)
	s.examinee.Draw(random)
	if s.current.Truth = s.examinee.Truth(); s.Length < len(s.pool) {
		s.sample(random)
	}
	for i, item := range s.current.Items {
		chances, score := s.examinee.Chance(item), 0
		for u := random.Float64() - chances[0]; u >= 0 && score+1 < len(chances); u -= chances[score] {
			score++
		}
		s.current.Scores[i] = score
	}
	return &s.current
}

// sample shuffles the head of the pool, takes it, and undoes the swaps.
func (s *Simulator) sample(random *rand.Rand) {
	swaps := s.current.Scores
	for i := range swaps {
		swaps[i] = i + random.IntN(len(s.pool)-i)
		s.pool[i], s.pool[swaps[i]] = s.pool[swaps[i]], s.pool[i]
	}
	copy(s.current.Items, s.pool)
	for i, j := range slices.Backward(swaps) {
		s.pool[i], s.pool[j] = s.pool[j], s.pool[i]
	}
	slices.Sort(s.current.Items)
}
