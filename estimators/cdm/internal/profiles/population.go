package profiles

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Population is the shares of a lattice's classes in each group, as a function
// of parameters x. It owns their prior and their identification, and holds no state.
// A table has a row for each group and a column for each class.
type Population interface {
	// Size returns the length of x, and Free the degrees of freedom in it.
	Size() int
	Free() int
	// Start sets x so that every group has about these shares of the profiles.
	Start(x []float64, share func(profile uint32) float64)
	// Weigh sets the classes' shares, and returns the log-prior.
	Weigh(x []float64, shares engine.Table) (logPrior float64)
	// Shares returns the share of each profile in a group.
	Shares(x []float64, group int) []float64
	// Maximise is the M step from the expected persons in each class.
	Maximise(x []float64, persons engine.Table)
	// Confine and Distance are those of [engine.Domain].
	Confine(x, plain []float64)
	Distance(x, y []float64) float64
}

// Uniform makes all profiles equally common.
type Uniform struct{ *Lattice }

// The methods of [Population], for one that has no parameters.

func (Uniform) Size() int                             { return 0 }
func (Uniform) Free() int                             { return 0 }
func (Uniform) Start([]float64, func(uint32) float64) {}
func (Uniform) Maximise([]float64, engine.Table)      {}
func (Uniform) Confine(_, _ []float64)                {}
func (Uniform) Distance(_, _ []float64) float64       { return 0 }

func (u Uniform) Weigh(_ []float64, shares engine.Table) float64 {
	for group := range shares.Len() {
		floats.ScaleTo(shares.Row(group), 1/float64(len(u.Profiles)), u.Sizes)
	}
	return 0
}

func (u Uniform) Shares([]float64, int) []float64 {
	shares := make([]float64, len(u.ClassOf))
	for _, profile := range u.Profiles {
		shares[profile] = 1 / float64(len(u.Profiles))
	}
	return shares
}

func largestDifference(x, y []float64) float64 { return floats.Distance(x, y, math.Inf(1)) }
