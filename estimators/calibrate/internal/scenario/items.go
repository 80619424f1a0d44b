// Package scenario makes up banks, adaptive tests and new items, for the
// calibration study and its tests.
package scenario

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Items says how items are drawn.
type Items struct {
	// Kind is G-DINA, DINA, DINO or ACDM.
	Kind cdm.Kind
	// Errors is the range of the guess, P(right | no attribute), and of the slip, P(wrong | all).
	Errors [2]float64
	// Largest is the most attributes on an item. Every size up to it is equally common.
	Largest int
	// Disordered lets a G-DINA item's chance fall as attributes are added.
	Disordered bool
}

// The ranges of guess and slip.
var (
	Strong = [2]float64{0.05, 0.25}
	Weak   = [2]float64{0.2, 0.4}
)

// Draw makes n items on some of the attributes, with ids that count up after the prefix.
func (spec Items) Draw(random *rand.Rand, attributes []string, prefix string, n int) []cdm.Item {
	items := make([]cdm.Item, n)
	for i := range items {
		chosen := random.Perm(len(attributes))[:1+i%spec.Largest]
		slices.Sort(chosen)
		it := cdm.NewItem(response.TextID(prefix+strconv.Itoa(i+1)), spec.Kind, "",
			(&cdm.QMatrix{Attributes: attributes}).Names(chosen))
		low := spec.Errors[0]
		span := spec.Errors[1] - spec.Errors[0]
		guess := low + span*random.Float64()
		slip := low + span*random.Float64()
		for pattern, height := range spec.heights(random, len(chosen)) {
			it.Patterns[pattern].P = model.Number(guess + (1-slip-guess)*height)
		}
		it.Derive()
		items[i] = it
	}
	return items
}

// heights places each pattern between the guess, at 0, and one less the slip, at 1.
func (spec Items) heights(random *rand.Rand, size int) []float64 {
	if spec.Kind == cdm.GDINA {
		return spec.saturated(random, size)
	}
	heights := make([]float64, 1<<size)
	for bit := range size {
		effect := 0.25 + random.Float64()
		for pattern := range heights {
			heights[pattern] += effect * float64(pattern>>bit&1)
		}
	}
	floats.Scale(1/heights[len(heights)-1], heights)
	for pattern := 1; pattern < len(heights)-1 && spec.Kind.Gated(); pattern++ {
		heights[pattern] = 0
		if spec.Kind == cdm.DINO {
			heights[pattern] = 1
		}
	}
	return heights
}

// saturated deals sorted uniform numbers out to the patterns, in a random order
// in which each follows its sub-patterns. That is on purpose not the way in which
// the prior of method=bayes draws them.
func (spec Items) saturated(random *rand.Rand, size int) []float64 {
	values := make([]float64, 1<<size)
	for i := 1; i < len(values)-1; i++ {
		values[i] = random.Float64()
	}
	values[len(values)-1] = 1
	if spec.Disordered {
		return values
	}
	slices.Sort(values)
	heights := make([]float64, len(values))
	dealt := make([]bool, len(values))
	for next := 0; next < len(values); {
		pattern := random.IntN(len(values))
		ready := !dealt[pattern]
		for rest := uint(pattern); rest != 0; rest &= rest - 1 {
			ready = ready && dealt[pattern&^(1<<bits.TrailingZeros(rest))]
		}
		if ready {
			heights[pattern] = values[next]
			dealt[pattern] = true
			next = next + 1
		}
	}
	return heights
}

// Chance returns an item's chance of success for a profile of the attributes.
func Chance(it *cdm.Item, attributes []string, profile int) float64 {
	pattern := 0
	for i, name := range it.Attributes {
		pattern |= profile >> slices.Index(attributes, name) & 1 << i
	}
	return it.Chance(pattern)
}
