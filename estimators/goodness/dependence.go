package goodness

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Dependence says how far pairs of items go together beyond the model. It rests
// on the pairs that 100 persons answered, or most persons and at least 30. An undefined figure is NaN.
type Dependence struct {
	// SRMSR is the root mean square of observed less modelled correlations.
	SRMSR float64
	// MaxQ3 is the largest correlation of two items' residuals (Yen 1984), and Pair those items.
	MaxQ3 float64
	Pair  [2]response.ID
	Flags response.Flags
}

// pairSummary sums up some pairs.
type pairSummary struct {
	squares, pairs float64
	q3             float64
	worst          []int // nil until there is a Q3
}

func (s *pairSummary) offer(q3 float64, worst ...int) {
	if !math.IsNaN(q3) && (s.worst == nil || q3 > s.q3) {
		s.q3, s.worst = q3, append(s.worst[:0], worst...)
	}
}

// NewDependence examines every pair of the model's items that persons answered together.
func NewDependence(job *work.Job, matched *model.Matched) (d Dependence, _ error) {
	batches, err := tabulate(job, matched)
	if err != nil {
		return d, err
	}
	loadings, byItem := newLoadings(matched), make([]pairSummary, len(matched.Data.Items))
	persons := respondents(matched)
	err = eachPair(job, batches, len(byItem), func(item, other int, p *pair) {
		if p.weight < response.FewResponsesBelow || !enough(p.weight, persons) {
			return
		}
		s := &byItem[item]
		s.offer(p.correlation(residual), other, item)
		if gap := p.correlation(rawScore) - loadings[item].correlation(loadings[other]); !math.IsNaN(gap) {
			s.squares, s.pairs = s.squares+gap*gap, s.pairs+1
		}
	})
	var all pairSummary
	for _, s := range byItem {
		if all.squares, all.pairs = all.squares+s.squares, all.pairs+s.pairs; s.worst != nil {
			all.offer(s.q3, s.worst...)
		}
	}
	return all.dependence(matched), err
}

func (s *pairSummary) dependence(matched *model.Matched) Dependence {
	data := matched.Data
	d := Dependence{SRMSR: math.Sqrt(s.squares / s.pairs), MaxQ3: math.NaN()}
	if s.worst != nil {
		slices.SortFunc(s.worst, func(a, b int) int { return matched.Bank[a] - matched.Bank[b] })
		d.MaxQ3, d.Pair = s.q3, [2]response.ID{data.Items[s.worst[0]], data.Items[s.worst[1]]}
	}
	switch {
	case data.Repeats:
		// A mean of attempts does not correlate as the model says that one answer does.
		d.SRMSR, d.Flags = math.NaN(), response.Incomplete
	case s.pairs > 0:
	case respondents(matched) < response.FewResponsesBelow:
		d.Flags = response.FewResponses
	case varyingItems(matched) < 2:
		d.Flags = response.FewItems
	default:
		d.Flags = response.Incomplete
	}
	return d
}

func varyingItems(matched *model.Matched) (n int) {
	for item, tally := range matched.Data.Tallies {
		if matched.Bank[item] >= 0 && tally.N > 0 && !tally.Constant() {
			n++
		}
	}
	return n
}

// loading is an item's expected score at each point, standardised and weighted
// so that the dot product of two in one block is their modelled correlation.
type loading struct {
	block  int
	values []float64
}

func (l loading) correlation(other loading) float64 {
	if l.block != other.block {
		return 0
	}
	return floats.Dot(l.values, other.values)
}

func newLoadings(matched *model.Matched) []loading {
	loadings := make([]loading, len(matched.Data.Items))
	for _, block := range matched.Blocks {
		var everyone form.Form
		for person, answers := range block.Answers {
			if len(answers) > 0 {
				everyone = append(everyone, int32(person))
			}
		}
		shares, _ := population(block, everyone)
		means, variances := expectedScores(block)
		for item, whole := range block.Item {
			values := means.Row(item)
			mean, between := stat.PopMeanVariance(values, shares)
			variance := between + floats.Dot(variances.Row(item), shares)
			for q, share := range shares {
				values[q] = (values[q] - mean) * math.Sqrt(share/variance)
			}
			loadings[whole] = loading{block.Index, values}
		}
	}
	return loadings
}
