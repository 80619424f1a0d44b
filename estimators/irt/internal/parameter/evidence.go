package parameter

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Counts gives an item's nodes, its probabilities there at the present parameters, and the expected number of
// answers in each category at each node. The probabilities may be left empty. Workers call it at the same time.
type Counts func(item int) (nodes []float64, p, counts engine.Table)

// Evidence is what the expected counts say of an item, without its prior.
type Evidence struct {
	// Gradient and Information are those of the expected complete-data log-likelihood.
	Gradient    []float64
	Information engine.Symmetric
	// TakersMean is the mean ability of those who answered.
	TakersMean float64
	// GroupsMean is the mean of the means of their groups. The caller sets it, if there are several.
	GroupsMean float64
	// Association is Σ (score − its mean)·θ over the answers, and ScoreSquares is Σ (score − its mean)².
	Association, ScoreSquares float64
}

// allocate takes the memory for n parameters from room, and returns the rest.
func (e *Evidence) allocate(n int, room []float64) []float64 {
	e.Gradient = room[:n:n]
	e.Information = engine.Symmetric{N: n, Values: room[n : n+n*n : n+n*n]}
	return room[n+n*n:]
}

// Weigh sets every item's [Evidence] at x.
func (t *Table) Weigh(x []float64, expected Counts) error {
	t.eachItem(func(s *scorer, item int) {
		it := &t.Items[item]
		if !it.answered {
			return
		}
		nodes, p, counts := expected(item)
		s.Nodes = nodes
		s.Spread = it.Spread
		e := &it.Evidence
		if p.Values == nil && it.TwoParameter() {
			s.TwoParameterDerivatives(x[it.Index[0]], x[it.Index[1]], counts.Values, e.Gradient, e.Information.Values)
		} else {
			s.curve = it.Curve(x, s.curve.Parameters)
			if p.Values == nil {
				p = s.Probabilities(s.curve)
			}
			s.Derivatives(s.curve, p, counts, e.Gradient, e.Information)
		}
		e.describeTakers(nodes, counts.Values)
	})
	return t.job.Err()
}

func (e *Evidence) describeTakers(nodes, counts []float64) {
	var answers, abilities, scores, squares, products float64
	for score := 0.0; len(counts) > 0; score++ {
		var n, sum float64
		for q, count := range counts[:len(nodes)] {
			n += count
			sum += count * nodes[q]
		}
		counts = counts[len(nodes):]
		answers += n
		abilities += sum
		scores += score * n
		squares += score * score * n
		products += score * sum
	}
	answers = max(answers, leastPrecision)
	e.TakersMean = abilities / answers
	e.Association = products - scores*e.TakersMean
	e.ScoreSquares = squares - scores*scores/answers
}

// logitInformation returns the information on a shift of all the intercepts of an item that has one slope.
func (it *Item) logitInformation() (sum float64) {
	intercepts := it.Model.Intercepts(it.Steps)
	for k := 1; k <= intercepts; k++ {
		for l := 1; l <= intercepts; l++ {
			sum += *it.Evidence.Information.At(k, l)
		}
	}
	return sum
}

// turning is the log-likelihood's derivatives in two directions: a turn of the curve about some ability, which
// changes its slope, and a rise of all its logits.
type turning struct {
	turnGradient, riseGradient              float64
	turnInformation, cross, riseInformation float64
}

func (it *Item) turningAbout(pivot float64) turning {
	e := &it.Evidence
	t := turning{riseInformation: it.logitInformation()}
	for k := 1; k <= it.Model.Intercepts(it.Steps); k++ {
		t.riseGradient += e.Gradient[k]
		t.cross += e.Information.Values[k*e.Information.N]
	}
	t.turnGradient = e.Gradient[0] - pivot*t.riseGradient
	t.turnInformation = e.Information.Values[0] - 2*pivot*t.cross + pivot*pivot*t.riseInformation
	t.cross -= pivot * t.riseInformation
	return t
}

// slopeEvidence returns the gradient and the information of an item's slope when its intercepts are free to follow,
// under their priors.
func (t *Table) slopeEvidence(it *Item, x []float64) (gradient, information float64) {
	var pull, precision float64
	pivot := t.Parameters[it.Index[1]].Prior.At
	for _, row := range it.Index[1:][:it.Model.Intercepts(it.Steps)] {
		prior := &t.Parameters[row].Prior
		pull += prior.Precision * (prior.Mean - x[row] - prior.At*it.Slope(x))
		precision += prior.Precision
	}
	turn := it.turningAbout(pivot)
	follow := turn.cross / (max(turn.riseInformation, leastPrecision) + precision)
	return turn.turnGradient - follow*(turn.riseGradient+pull), turn.turnInformation - follow*turn.cross
}

// InterceptInformation returns the information on the item's least determined intercept.
func (it *Item) InterceptInformation() float64 {
	least := math.Inf(1)
	first := it.Model.Slopes(it.Steps)
	for k := first; k < first+it.Model.Intercepts(it.Steps); k++ {
		if information := *it.Evidence.Information.At(k, k); information < least {
			least = information
		}
	}
	return least
}

// Cohort is what the items' priors need to know of the persons.
type Cohort struct {
	// SD is that of ability within a group, and Reliability the share of its square that the answers explain.
	SD, Reliability float64
}

// Cohort works out the reliability σ²·I/(1 + σ²·I) from the items' [Evidence], where I is the mean test information
// of so many persons.
func (t *Table) Cohort(x []float64, persons, sd float64) Cohort {
	information := t.sumItems(func(_ *scorer, item int) (information float64) {
		it := &t.Items[item]
		slopes := it.Model.Slopes(it.Steps)
		last := slopes + it.Model.Intercepts(it.Steps)
		for k := slopes; k < last; k++ {
			for l := slopes; l < last; l++ {
				information += x[it.Index[it.slopeOf(k)]] * x[it.Index[it.slopeOf(l)]] *
					*it.Evidence.Information.At(k, l)
			}
		}
		return information
	})
	// Items that measure nothing must still be able to gain a slope.
	const leastReliability = 0.1
	signal := sd * sd * information / persons
	return Cohort{SD: sd, Reliability: max(signal/(1+signal), leastReliability)}
}

// SlopeError returns about the standard error of an item's own slope, from its [Evidence] and its prior alone.
func (t *Table) SlopeError(item int, cohort Cohort) float64 {
	it := &t.Items[item]
	// The information is that which is left when the intercepts are free.
	turn := it.turningAbout(0)
	information := turn.turnInformation - turn.cross*turn.cross/max(turn.riseInformation, leastPrecision)
	return 1 / math.Sqrt(max(0, information)*cohort.Reliability+t.Parameters[it.Index[0]].Prior.Precision)
}
