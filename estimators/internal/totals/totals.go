// Package totals works out the distribution of a total score at one latent point, by the recursion of Lord and
// Wingersky (1984): the items are independent there, so the distributions of their scores are convolved.
package totals

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
)

// Negligible is a probability that cannot change a sum of order 1, even after a million such terms.
const Negligible = 1e-30

// Distribution is that of a total score, without its negligible tails.
type Distribution struct {
	// Least is the total whose probability is P[0].
	Least int
	P     []float64
}

// Recursion adds items to totals. It keeps scratch space, and so serves one goroutine.
type Recursion struct {
	// Floor is the probability under which a tail is cut off; zero means [Negligible]. Without tails, a total of n
	// items has about 10·√n values in place of n.
	Floor float64

	padded  []float64
	offsets []uint32
	scores  []float64
	// rooms holds two results for each depth of the halving in [Recursion.Of].
	rooms [][2][]float64
}

// Of returns the distribution of the total of some items at a point. Each item has a row for each score and a column
// for each point. The result is valid until the next call of Of or Plus.
func (r *Recursion) Of(items []engine.Table, point int) Distribution {
	return r.halve(items, point, 0, 0)
}

// Plus returns the distribution of a total and some more items, in the memory of room, which it grows as needed.
// The total may carry a weight, and must not lie in room.
func (r *Recursion) Plus(total Distribution, items []engine.Table, point int, room *[]float64) Distribution {
	return r.convolve(total, r.Of(items, point), room)
}

// halve convolves the totals of the two halves. That takes n·log n steps, where adding one item at a time to a
// distribution of 10·√n values takes n·√n. Its result lies in the room of the given depth and side.
func (r *Recursion) halve(items []engine.Table, point, depth, side int) Distribution {
	// Up to this many items, the vector kernel costs more to call than it saves.
	const few = 12
	if depth == len(r.rooms) {
		r.rooms = append(r.rooms, [2][]float64{})
	}
	if len(items) <= few {
		return r.oneByOne(items, point, &r.rooms[depth][side])
	}
	first := r.halve(items[:len(items)/2], point, depth+1, 0)
	second := r.halve(items[len(items)/2:], point, depth+1, 1)
	return r.convolve(first, second, &r.rooms[depth][side])
}

// oneByOne is the recursion itself, in place: P′(t) = Σₖ P(t − k)·P(score k).
func (r *Recursion) oneByOne(items []engine.Table, point int, room *[]float64) Distribution {
	p := append((*room)[:0], 1)
	for _, item := range items {
		r.scores = r.scores[:0]
		for at := point; at < len(item.Values); at += item.Width {
			r.scores = append(r.scores, item.Values[at])
		}
		for range len(r.scores) - 1 {
			p = append(p, 0)
		}
		for total := len(p) - 1; total >= 0; total-- {
			sum := 0.0
			for score, chance := range r.scores[:min(len(r.scores), total+1)] {
				sum += p[total-score] * chance
			}
			p[total] = sum
		}
	}
	*room = p
	return r.trim(Distribution{P: p})
}

// convolve returns the distribution of the sum of two independent totals. The longer one, between zeros, is a table
// whose rows start one element apart, so that the sum is a linear combination of those rows.
func (r *Recursion) convolve(short, long Distribution, room *[]float64) Distribution {
	if len(short.P) > len(long.P) {
		short, long = long, short
	}
	size := len(short.P) + len(long.P) - 1
	sum := zeros(room, kernel.Pad(size))
	copy(zeros(&r.padded, len(sum)+len(short.P))[len(short.P)-1:], long.P)
	r.offsets = r.offsets[:0]
	for k := range short.P {
		r.offsets = append(r.offsets, uint32(len(short.P)-1-k))
	}
	kernel.Double.Combine(sum, r.padded, 1, r.offsets, short.P)
	return r.trim(Distribution{Least: short.Least + long.Least, P: sum[:size]})
}

func zeros(room *[]float64, n int) []float64 {
	*room = slices.Grow((*room)[:0], n)[:n]
	clear(*room)
	return *room
}

func (r *Recursion) trim(d Distribution) Distribution {
	floor := r.Floor
	if floor == 0 {
		floor = Negligible
	}
	for len(d.P) > 1 && d.P[len(d.P)-1] < floor {
		d.P = d.P[:len(d.P)-1]
	}
	for len(d.P) > 1 && d.P[0] < floor {
		d.Least++
		d.P = d.P[1:]
	}
	return d
}

// Highest returns the highest total of some items.
func Highest(items []engine.Table) (top int) {
	for _, item := range items {
		top += item.Len() - 1
	}
	return top
}
