package goodness

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// statistic is one margin that M2 compares with the model. For one item it is whether
// the score is the given one. For a pair it is the product of the two scores, each less
// its modelled mean (Cai & Monroe 2014); with 0/1 items that is the usual M2.
type statistic struct {
	item  int
	other int // or alone
	score int
	// takers is the set of forms that have its items.
	takers formSet
}

// alone stands in place of the other item.
const alone = -1

// formSet has a bit for each form of a [design].
type formSet []uint64

func (s formSet) and(other formSet) formSet {
	both := make(formSet, len(s))
	for i := range both {
		both[i] = s[i] & other[i]
	}
	return both
}

// design says who answered what. Forms of nearly equal size share a word of a
// [formSet], so that the persons in a set are counted 64 forms at a time.
type design struct {
	// For each word, the mean over its forms of the persons' heads, weights and [form.Form.Variance].
	heads, weights, variances []float64
	byItem                    []formSet
}

func newDesign(data *response.Data, forms []form.Form) design {
	// Forms whose sizes differ by less than this factor count as equal.
	const sameSize = 1.01
	type sized struct {
		form.Form
		variance float64
	}
	sorted := make([]sized, len(forms))
	for i, takers := range forms {
		sorted[i] = sized{takers, takers.Variance(data)}
	}
	slices.SortStableFunc(sorted, func(a, b sized) int { return cmp.Compare(a.variance, b.variance) })

	d := design{byItem: make([]formSet, len(data.Items))}
	for len(sorted) > 0 {
		n := 1
		for n < min(64, len(sorted)) && sorted[n].variance <= sameSize*sorted[0].variance {
			n++
		}
		word := len(d.heads)
		for item := range d.byItem {
			d.byItem[item] = append(d.byItem[item], 0)
		}
		var heads, weight, variance float64
		for bit, takers := range sorted[:n] {
			heads += takers.Heads(data)
			weight += takers.Weight(data)
			variance += takers.variance
			for _, answer := range data.Answers[takers.Form[0]] {
				d.byItem[answer.Item()][word] |= 1 << bit
			}
		}
		d.heads = append(d.heads, heads/float64(n))
		d.weights = append(d.weights, weight/float64(n))
		d.variances = append(d.variances, variance/float64(n))
		sorted = sorted[n:]
	}
	return d
}

// sumOver adds up one of a design's figures over the forms that are in both sets.
func sumOver(figures []float64, a, b formSet) (sum float64) {
	for word, figure := range figures {
		sum += figure * float64(bits.OnesCount64(a[word]&b[word]))
	}
	return sum
}

// statistics lists those that enough persons bear on, or reports that there are more than the limit.
func (p population) statistics(job *work.Job, d design, persons float64, limit int) (all []statistic, ok bool) {
	wellAnswered := func(a, b formSet) bool {
		heads := sumOver(d.heads, a, b)
		return heads >= response.FewResponsesBelow && enough(heads, persons)
	}
	var items []int
	for item, takers := range d.byItem {
		if !wellAnswered(takers, takers) {
			continue
		}
		for score := 1; score < p.catalog.Categories[p.bank[item]]; score++ {
			all = append(all, statistic{item: item, other: alone, score: score, takers: takers})
		}
		for _, other := range items {
			if wellAnswered(takers, d.byItem[other]) {
				all = append(all, statistic{item: item, other: other, takers: takers.and(d.byItem[other])})
			}
		}
		if len(all) > limit || job.Err() != nil {
			return nil, false
		}
		items = append(items, item)
	}
	return all, true
}
