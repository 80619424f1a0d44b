package goodness

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Pair is two items that persons answered together.
type Pair struct {
	// Item and Other are indices into the model, with Item the lower.
	Item, Other int32
	N           int
	// Q3 is the correlation of their residuals (Yen 1984), or NaN if one does not vary.
	Q3    float64
	Flags response.Flags
}

const (
	// dependentBeyond is the usual cut for the distance of a pair's Q3 from the mean Q3 (Christensen, Makransky &
	// Horton 2017). The mean is below zero, since the residuals are those of an estimate from the same answers.
	dependentBeyond = 0.2
	// dependentSDs is how many standard errors, 1/√n, that distance must also be. It keeps false flags rare among
	// the thousands of pairs of a test.
	dependentSDs = 4
)

// Pairs lists every pair of the model's items that somebody answered, in the model's order.
func Pairs(job *work.Job, matched *model.Matched) ([]Pair, error) {
	if err := check(matched); err != nil {
		return nil, err
	}
	if err := job.Hold(3*float64(unsafe.Sizeof(Pair{}))*mostPairs(matched), "the table of pairs"); err != nil {
		return nil, err
	}
	batches, err := tabulate(job, matched)
	if err != nil {
		return nil, err
	}
	byItem := make([][]Pair, len(matched.Bank))
	err = eachPair(job, batches, len(byItem), func(item, other int, sums *pairSums) {
		first := int32(matched.Bank[item])
		second := int32(matched.Bank[other])
		pair := Pair{Item: min(first, second), Other: max(first, second), Q3: sums.correlation(residual)}
		pair.N = int(math.Round(sums.heads))
		switch {
		case math.IsNaN(sums.correlation(rawScore)):
			pair.Q3 = math.NaN()
			pair.Flags = response.Constant
		case pair.N < response.FewResponsesBelow || !sums.wellSpread():
			pair.Flags = response.FewResponses
		}
		byItem[item] = append(byItem[item], pair)
	})
	if err != nil {
		return nil, err
	}
	pairs := slices.Concat(byItem...)
	slices.SortFunc(pairs, func(a, b Pair) int { return int(cmp.Or(a.Item-b.Item, a.Other-b.Other)) })
	flagDependent(pairs)
	return pairs, nil
}

// mostPairs bounds the number of pairs by the items, and by each person's answers.
func mostPairs(matched *model.Matched) (pairs float64) {
	for _, n := range matched.N {
		pairs += float64(n) * float64(n-1) / 2
	}
	items := float64(len(matched.Bank))
	return min(pairs, items*(items-1)/2)
}

// flagDependent compares each pair that has no flag with the mean of all such pairs.
func flagDependent(pairs []Pair) {
	var sum, weight float64
	for _, pair := range pairs {
		if pair.Flags == 0 && !math.IsNaN(pair.Q3) {
			sum += float64(pair.N) * pair.Q3
			weight += float64(pair.N)
		}
	}
	for i, pair := range pairs {
		limit := max(dependentBeyond, dependentSDs/math.Sqrt(float64(pair.N)))
		if pair.Flags == 0 && math.Abs(pair.Q3-sum/weight) > limit {
			pairs[i].Flags = response.Dependent
		}
	}
}
