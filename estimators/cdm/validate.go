package cdm

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Validation compares an item's Q-vector with the one that its answers suggest,
// by the proportion of variance accounted for (de la Torre & Chiu 2016).
type Validation struct {
	Item          int // in the model
	PVAF          float64
	Suggested     []string // nil if the item does not vary with the profile
	SuggestedPVAF float64
}

// Validate finds, for each answered item, the smallest Q-vector within its block
// whose PVAF reaches the cutoff.
func Validate(job *work.Job, matched *model.Matched, cutoff float64) ([]Validation, error) {
	var all []Validation
	for _, block := range matched.Blocks {
		counts, _, err := block.Layout.Expect(job, block.LogP)
		if err != nil {
			return nil, err
		}
		space, results := block.Space.(*Space), make([]Validation, len(block.Bank))
		err = job.Each(len(results), func(_, item int) {
			v := newVariances(space, block.Layout.Item(counts, item))
			r := Validation{block.Bank[item], math.NaN(), nil, math.NaN()}
			if whole := v.between(1<<len(space.Attributes) - 1); whole > 1e-12 {
				var own uint32
				for _, bit := range space.Bits(r.Item) {
					own |= 1 << bit
				}
				best := v.smallest(job, len(space.Attributes), cutoff*whole*(1-1e-12))
				r.PVAF, r.Suggested, r.SuggestedPVAF = min(1, v.between(own)/whole), space.Names(int(best.mask)), min(1, best.variance/whole)
			}
			results[item] = r
		})
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	if all == nil {
		return nil, model.ErrNoResponses
	}
	slices.SortFunc(all, func(a, b Validation) int { return a.Item - b.Item })
	return all, nil
}

// variances holds one item's expected takers of each profile that occurs, and
// their right answers less those expected at the item's mean.
type variances struct {
	profiles        []uint32
	persons, excess []float64
	pooled          [][2]float64
}

func newVariances(space *Space, counts engine.Table) *variances {
	v, wrong, right := &variances{pooled: make([][2]float64, len(space.Proportions))}, counts.Row(0), counts.Row(1)
	var total, correct float64
	for point := range right {
		total, correct = total+wrong[point]+right[point], correct+right[point]
	}
	for point, profile := range space.Profiles {
		if n := wrong[point] + right[point]; n > 1e-9*total {
			v.profiles, v.persons = append(v.profiles, profile), append(v.persons, n/total)
			v.excess = append(v.excess, (right[point]-n*correct/total)/total)
		}
	}
	return v
}

// between returns the variance of the chance of success between a Q-vector's patterns.
func (v *variances) between(mask uint32) (variance float64) {
	for i, profile := range v.profiles {
		cell := &v.pooled[profile&mask]
		cell[0], cell[1] = cell[0]+v.persons[i], cell[1]+v.excess[i]
	}
	for _, profile := range v.profiles {
		if cell := &v.pooled[profile&mask]; cell[0] > 0 {
			variance, *cell = variance+cell[1]*cell[1]/cell[0], [2]float64{}
		}
	}
	return variance
}

type candidate struct {
	mask     uint32
	variance float64
}

// smallest grows the best Q-vectors of each size by one attribute. The beam is
// wide enough to make the search exhaustive up to ten attributes.
func (v *variances) smallest(job *work.Job, attributes int, needed float64) candidate {
	const beam = 256
	best := []candidate{{}}
	for size := 1; size <= attributes && job.Err() == nil; size++ {
		var next []candidate
		seen := map[uint32]bool{}
		for _, c := range best {
			for bit := range attributes {
				if mask := c.mask | 1<<bit; mask != c.mask && !seen[mask] {
					seen[mask], next = true, append(next, candidate{mask, v.between(mask)})
				}
			}
		}
		slices.SortStableFunc(next, func(a, b candidate) int { return cmp.Compare(b.variance, a.variance) })
		if best = next[:min(len(next), beam)]; best[0].variance >= needed {
			break
		}
	}
	return best[0]
}
