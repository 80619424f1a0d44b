package scenario

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// Design asks one person some items.
type Design func(s *Sitting)

// Complete asks every item.
func Complete(s *Sitting) {
	for item := range s.Bank {
		s.Ask(item)
	}
}

// Repeated asks every item so many times.
func Repeated(times int) Design {
	return func(s *Sitting) {
		for range times {
			Complete(s)
		}
	}
}

// distinct draws some different numbers below n. The first is the turn's, so that every number gets drawn.
func distinct(random *rand.Rand, n, count, turn int) (drawn []int) {
	if count > 0 {
		drawn = append(drawn, turn%n)
	}
	for len(drawn) < count {
		if i := random.IntN(n); !slices.Contains(drawn, i) {
			drawn = append(drawn, i)
		}
	}
	return drawn
}

// AtRandom asks so many items, as in a practice log.
func AtRandom(length int) Design {
	return func(s *Sitting) {
		for _, item := range distinct(s.Random, len(s.Bank), length, s.Person) {
			s.Ask(item)
		}
	}
}

// Booklets are runs of so many items, of which one starts at every multiple of the stride.
func Booklets(length, stride int) Design {
	return func(s *Sitting) {
		first := s.Person % ((len(s.Bank)-length)/stride + 1) * stride
		for item := first; item < first+length; item++ {
			s.Ask(item)
		}
	}
}

func (s *Sitting) difficulty(item int) float64 {
	return -s.Bank[item].Intercepts()[0] / s.Bank[item].Slope()
}

func (s *Sitting) asked(item int) bool {
	return slices.ContainsFunc(s.Given, func(cell response.Cell) bool { return cell.Item() == item })
}

// Vertical asks so many items whose difficulty is within 1.5 of the mean of the person's group.
func Vertical(length int) Design {
	return func(s *Sitting) {
		for len(s.Given) < length {
			if item := s.Random.IntN(len(s.Bank)); math.Abs(s.difficulty(item)-s.GroupMean) < 1.5 && !s.asked(item) {
				s.Ask(item)
			}
		}
	}
}

// Adaptive asks so many items, stepping up after a high score and down after a low one.
func Adaptive(length int) Design {
	return func(s *Sitting) {
		aim := 0.6 * s.Random.NormFloat64()
		for k := range length {
			best := -1
			for item := range s.Bank {
				nearer := best < 0 || math.Abs(s.difficulty(item)-aim) < math.Abs(s.difficulty(best)-aim)
				if nearer && !s.asked(item) {
					best = item
				}
			}
			s.Ask(best)
			share := float64(s.Given[k].Score()) / float64(s.Bank[best].Steps)
			aim += (2*share - 1) * 1.5 / float64(k+2)
		}
	}
}
