package parameter

import (
	"math"

	"gonum.org/v1/gonum/floats"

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
}

// allocate takes the memory for n parameters from room, and returns the rest.
func (e *Evidence) allocate(n int, room []float64) []float64 {
	e.Gradient = room[:n:n]
	e.Information = engine.Symmetric{N: n, Values: room[n : n+n*n : n+n*n]}
	return room[n+n*n:]
}

// Weigh sets every item's [Evidence] at x.
func (t *Table) Weigh(x []float64, expected Counts) error {
	return t.eachItem(func(s *scorer, item int) {
		it := &t.Items[item]
		if !it.answered {
			return
		}
		nodes, p, counts := expected(item)
		s.Nodes = nodes
		s.curve = it.Curve(x, s.curve.Parameters)
		if p.Values == nil {
			p = s.Probabilities(s.curve)
		}
		s.Derivatives(s.curve, p, counts, it.Evidence.Gradient, it.Evidence.Information)
		var sum, answers float64
		for category := range it.Steps + 1 {
			sum += floats.Dot(counts.Row(category), nodes)
			answers += floats.Sum(counts.Row(category))
		}
		it.Evidence.TakersMean = sum / max(answers, leastPrecision)
	})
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

// turning returns the gradient and the information of the slope when the curve turns about an ability.
func (it *Item) turning(pivot float64) (gradient, information float64) {
	e := &it.Evidence
	gradient = e.Gradient[0]
	information = e.Information.Values[0] + pivot*pivot*it.logitInformation()
	for k := 1; k <= it.Model.Intercepts(it.Steps); k++ {
		gradient -= pivot * e.Gradient[k]
		information -= 2 * pivot * *e.Information.At(k, 0)
	}
	return gradient, information
}

// InterceptInformation returns the information on the item's least determined intercept.
func (it *Item) InterceptInformation() float64 {
	least, first := math.Inf(1), it.Model.Slopes(it.Steps)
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
	information := 0.0
	for item := range t.Items {
		it := &t.Items[item]
		slopes := it.Model.Slopes(it.Steps)
		last := slopes + it.Model.Intercepts(it.Steps)
		for k := slopes; k < last; k++ {
			for l := slopes; l < last; l++ {
				information += x[it.Index[it.slopeOf(k)]] * x[it.Index[it.slopeOf(l)]] * *it.Evidence.Information.At(k, l)
			}
		}
	}
	// Items that measure nothing must still be able to gain a slope.
	const leastReliability = 0.1
	signal := sd * sd * information / persons
	return Cohort{SD: sd, Reliability: max(signal/(1+signal), leastReliability)}
}

// SlopeError returns about the standard error of an item's own slope, from its [Evidence] and its prior alone.
func (t *Table) SlopeError(item int, cohort Cohort) float64 {
	it := &t.Items[item]
	// The information is least for turns about the ability at which the item tells most.
	cross := 0.0
	for k := 1; k <= it.Model.Intercepts(it.Steps); k++ {
		cross += *it.Evidence.Information.At(k, 0)
	}
	_, information := it.turning(cross / max(it.logitInformation(), leastPrecision))
	return 1 / math.Sqrt(max(0, information)*cohort.Reliability+t.Parameters[it.Index[0]].Prior.Precision)
}
