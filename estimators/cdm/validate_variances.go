package cdm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/rule"
)

// variances holds one item's expected takers of each profile that occurs, and
// their right answers less those expected at the item's mean, both as shares of all takers.
type variances struct {
	takers, mean float64
	profiles     []uint32
	cells        []cell
	pooled       []cell // by profile; zero between uses
}

type cell struct{ takers, excess float64 }

func newVariances(profiles []uint32, counts rule.Counts) *variances {
	right := floats.Sum(counts.Right)
	total := right + floats.Sum(counts.Wrong)
	v := &variances{takers: total, mean: right / total, pooled: make([]cell, 1+profiles[len(profiles)-1])}
	for point, profile := range profiles {
		if n := counts.Total(point); n > 1e-9*total {
			v.profiles = append(v.profiles, profile)
			v.cells = append(v.cells, cell{takers: n / total, excess: (counts.Right[point] - n*v.mean) / total})
		}
	}
	return v
}

// eachPattern pools the profiles that agree in some bits.
func (v *variances) eachPattern(bits []int, see func(cell)) {
	var mask uint32
	for _, bit := range bits {
		mask |= 1 << bit
	}
	for i, profile := range v.profiles {
		v.pooled[profile&mask].takers += v.cells[i].takers
		v.pooled[profile&mask].excess += v.cells[i].excess
	}
	for _, profile := range v.profiles {
		if c := v.pooled[profile&mask]; c.takers > 0 {
			see(c)
			v.pooled[profile&mask] = cell{}
		}
	}
}

// between returns the variance of the chance of success between the patterns of some bits: Σ excess²/takers.
func (v *variances) between(bits []int) (variance float64) {
	v.eachPattern(bits, func(c cell) { variance += c.excess * c.excess / c.takers })
	return variance
}

// deviance returns −2 times the log-likelihood of the expected counts when each pattern of some bits has a chance of
// its own, and the number of patterns that expect a taker.
func (v *variances) deviance(bits []int) (deviance float64, patterns int) {
	v.eachPattern(bits, func(c cell) {
		p := min(max(v.mean+c.excess/c.takers, 0), 1)
		deviance += 2 * v.takers * c.takers * stat.Entropy([]float64{p, 1 - p})
		if v.takers*c.takers >= 1 {
			patterns++
		}
	})
	return deviance, patterns
}

// supported adds to an item's own bits, one at a time, the one that lowers the deviance most, for as long as the
// likelihood-ratio test finds that more than chance. Without that, sampling error passes for variance between profiles,
// and the more so the more attributes there are.
func (v *variances) supported(own, every []int) []int {
	// The level is for all of an item's rivals together.
	const level = 0.05
	bits := slices.Clone(own)
	for len(bits) < len(every) {
		current, patterns := v.deviance(bits)
		best, least, freedom := 0, math.Inf(1), 0
		for _, bit := range every {
			if slices.Contains(bits, bit) {
				continue
			}
			if deviance, split := v.deviance(append(slices.Clip(bits), bit)); deviance < least {
				best, least, freedom = bit, deviance, max(1, split-patterns)
			}
		}
		p := distuv.ChiSquared{K: float64(freedom)}.Survival(max(0, current-least))
		if p*float64(len(every)-len(bits)) > level {
			break
		}
		bits = append(bits, best)
	}
	slices.Sort(bits)
	return bits
}
