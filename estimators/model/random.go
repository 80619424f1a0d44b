package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// ItemSeed returns the random numbers for an item's starting values. They
// follow its counts, so that they do not change with its name or position.
func ItemSeed(seed uint64, attempt int, tally response.Tally) rand.Source {
	stream := uint64(attempt)
	for _, n := range tally.Scores {
		stream = (stream*0x9e3779b97f4a7c15 + uint64(math.Round(n))) * 0xbf58476d1ce4e5b9
	}
	return rand.NewPCG(seed, stream)
}

// Pick draws an index, given the running sums of the probabilities.
func Pick(cumulative []float64, random *rand.Rand) int {
	u := (1 - random.Float64()) * cumulative[len(cumulative)-1]
	i, _ := slices.BinarySearch(cumulative, u)
	return i
}
