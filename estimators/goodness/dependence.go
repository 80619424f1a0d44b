package goodness

import (
	"math"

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
	// MaxQ3 is the correlation of two items' residuals (Yen 1984) that is furthest from 0, and Pair those items.
	MaxQ3 float64
	Pair  [2]response.ID
	Flags response.Flags
}

// pairSummary sums up some pairs.
type pairSummary struct {
	squaredGaps, pairs float64
	hasQ3              bool
	worstQ3            float64
	worstPair          [2]int
}

func (s *pairSummary) offer(q3 float64, pair [2]int) {
	if !math.IsNaN(q3) && (!s.hasQ3 || math.Abs(q3) > math.Abs(s.worstQ3)) {
		s.hasQ3 = true
		s.worstQ3 = q3
		s.worstPair = pair
	}
}

func (s *pairSummary) add(other pairSummary) {
	s.squaredGaps += other.squaredGaps
	s.pairs += other.pairs
	if other.hasQ3 {
		s.offer(other.worstQ3, other.worstPair)
	}
}

// NewDependence examines every pair of the model's items that persons answered together.
func NewDependence(job *work.Job, matched *model.Matched) (Dependence, error) {
	if err := check(matched); err != nil {
		return Dependence{}, err
	}
	batches, err := tabulate(job, matched)
	if err != nil {
		return Dependence{}, err
	}
	loadings, err := newLoadings(job, matched)
	if err != nil {
		return Dependence{}, err
	}
	byItem := make([]pairSummary, len(matched.Data.Items))
	persons := matched.Respondents()
	err = eachPair(job, batches, len(byItem), func(item, other int, p *pairSums) {
		if p.heads < response.FewResponsesBelow || !enough(p.heads, persons) {
			return
		}
		s := &byItem[item]
		if p.wellSpread() {
			s.offer(p.correlation(residual), [2]int{other, item})
		}
		gap := p.correlation(rawScore) - loadings[item].correlation(loadings[other])
		if !math.IsNaN(gap) {
			s.squaredGaps += gap * gap
			s.pairs++
		}
	})
	var all pairSummary
	for _, s := range byItem {
		all.add(s)
	}
	return all.dependence(matched), err
}

func (s *pairSummary) dependence(matched *model.Matched) Dependence {
	data := matched.Data
	d := Dependence{SRMSR: math.Sqrt(s.squaredGaps / s.pairs), MaxQ3: math.NaN()}
	if s.hasQ3 {
		first := s.worstPair[0]
		second := s.worstPair[1]
		if matched.Bank[first] > matched.Bank[second] {
			first, second = second, first
		}
		d.MaxQ3 = s.worstQ3
		d.Pair = [2]response.ID{data.Items[first], data.Items[second]}
	}
	switch {
	case data.Repeats:
		// A mean of attempts does not correlate as the model says that one answer does.
		d.SRMSR = math.NaN()
		d.Flags = response.Incomplete
	case s.pairs == 0:
		d.Flags = whyNoPairs(matched)
	}
	return d
}

// whyNoPairs says what the data lack for a statistic of pairs.
func whyNoPairs(matched *model.Matched) response.Flags {
	varyingItems := 0
	for item, tally := range matched.Data.Tallies {
		if matched.Bank[item] >= 0 && tally.N > 0 && !tally.Constant() {
			varyingItems++
		}
	}
	switch {
	case matched.Respondents() < response.FewResponsesBelow:
		return response.FewResponses
	case varyingItems < 2:
		return response.FewItems
	}
	return response.Incomplete
}

// loading is an item's expected score at each point, standardised and weighted
// so that the dot product of two in one block is their modelled correlation.
type loading struct {
	block  int
	values []float64
}

func (l loading) correlation(other loading) float64 {
	switch {
	case l.values == nil || other.values == nil:
		return math.NaN()
	case l.block != other.block:
		return 0
	}
	return floats.Dot(l.values, other.values)
}

func newLoadings(job *work.Job, matched *model.Matched) ([]loading, error) {
	blocks, err := populations(job, matched)
	if err != nil {
		return nil, err
	}
	loadings := make([]loading, len(matched.Data.Items))
	for b, block := range blocks {
		if err := job.Hold(8*float64(len(block.Item))*float64(block.space.Points()), "SRMSR"); err != nil {
			return nil, err
		}
		shares := block.shares(form.Everyone(block.Data))
		err := job.Each(len(block.Item), func(_, item int) {
			values, variances := expectedScores(block.probabilities(item))
			mean, between := stat.PopMeanVariance(values, shares)
			variance := between + floats.Dot(variances, shares)
			for point, share := range shares {
				values[point] = (values[point] - mean) * math.Sqrt(share/variance)
			}
			loadings[block.Item[item]] = loading{block: b, values: values}
		})
		if err != nil {
			return nil, err
		}
	}
	return loadings, nil
}
