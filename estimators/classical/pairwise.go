package classical

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// leastFilled is the share of all persons times all items that must be answered
// for the gaps to count as skips. Booklets and adaptive tests leave far more.
const leastFilled = 0.8

// isOneTest reports whether everyone took the same items, but for a few skipped
// answers. Every item must have most persons, so that any two share some.
func isOneTest(data *response.Data) bool {
	persons := data.Respondents()
	var answers, items float64
	for _, tally := range data.Tallies {
		if tally.N == 0 {
			continue
		}
		if 2*tally.Total() <= persons {
			return false
		}
		answers += tally.Total()
		items++
	}
	return !data.Repeats && answers >= leastFilled*persons*items
}

// mostPairwise is the most items whose pairs are gone through, at a cost of their square for each person.
const mostPairwise = 500

// poolPairwise returns the sums that a single complete form would have, were
// each covariance that of the persons who answered both items. Scattered skips
// give nearly everyone a form of their own, and leave nothing to pool within forms.
func poolPairwise(job *work.Job, data *response.Data, persons float64) (*pooled, error) {
	var items []int
	for item, tally := range data.Tallies {
		if tally.N > 0 {
			items = append(items, item)
		}
	}
	products, weights, err := pairSums(job, data)
	if err != nil {
		return nil, err
	}
	weight := data.Respondents()
	squaresOf := func(j, k int) float64 {
		at := min(j, k)*products.Stride + max(j, k)
		return weight * products.Data[at] / weights.Data[at]
	}
	withTotal := make([]float64, len(data.Items))
	squares := 0.0
	for _, j := range items {
		for _, k := range items {
			withTotal[j] += squaresOf(j, k)
		}
		squares += withTotal[j]
	}
	p := &pooled{items: make([]pooledItem, len(data.Items))}
	p.addScatter(items, func(j int) scatter {
		own := squaresOf(j, j)
		return scatter{xx: own, xRest: withTotal[j] - own, restRest: max(0, squares-2*withTotal[j]+own)}
	}, max(0, squares), weight, persons)
	return p, nil
}

// pairSums returns Σw·(xⱼ − x̄ⱼ)(xₖ − x̄ₖ) and Σw over the persons who answered both of each pair of items.
func pairSums(job *work.Job, data *response.Data) (products, weights blas64.Symmetric, err error) {
	k := len(data.Items)
	products = blas64.Symmetric{N: k, Stride: k, Uplo: blas.Upper, Data: make([]float64, k*k)}
	weights = blas64.Symmetric{N: k, Stride: k, Uplo: blas.Upper, Data: make([]float64, k*k)}
	deviations := blas64.Vector{N: k, Inc: 1, Data: make([]float64, k)}
	answered := blas64.Vector{N: k, Inc: 1, Data: make([]float64, k)}
	means := meanMarks(data)
	for person, answers := range data.Answers {
		if err := job.Err(); err != nil {
			return products, weights, err
		}
		clear(deviations.Data)
		clear(answered.Data)
		for _, cell := range answers {
			if item := cell.Item(); data.Tallies[item].N > 0 {
				deviations.Data[item] = data.Mark(item, cell.Score()) - means[item]
				answered.Data[item] = 1
			}
		}
		blas64.Syr(data.Weight(person), deviations, products)
		blas64.Syr(data.Weight(person), answered, weights)
	}
	return products, weights, nil
}
