package goodness

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/work"
)

// margins is what the model expects of some statistics in one group.
type margins struct {
	population
	design     design
	statistics []statistic
	shares     []float64
	items      map[int]*centredItem
	// deviations has a row for each statistic: its mean at each point, less its mean overall, which is in means.
	deviations engine.Table
	means      []float64
}

// centredItem is an item's score less its modelled mean.
type centredItem struct {
	p    engine.Table
	mean float64
	// At each point: the mean and the variance of the centred score.
	deviation, variance []float64
}

func (p population) newMargins(d design, statistics []statistic, group int) *margins {
	m := &margins{population: p, design: d, statistics: statistics, items: map[int]*centredItem{}}
	m.shares = make([]float64, p.space.Points())
	p.space.Population(group, m.shares)
	m.deviations = engine.NewTable(len(statistics), len(m.shares))
	m.means = make([]float64, len(statistics))
	for a, s := range statistics {
		row := m.deviations.Row(a)
		if s.other == alone {
			copy(row, m.centred(s.item).p.Row(s.score))
		} else {
			// The items are independent at each point.
			floats.MulTo(row, m.centred(s.item).deviation, m.centred(s.other).deviation)
		}
		m.means[a] = floats.Dot(row, m.shares)
		floats.AddConst(-m.means[a], row)
	}
	return m
}

func (m *margins) centred(item int) *centredItem {
	if m.items[item] == nil {
		c := &centredItem{p: m.probabilities(item)}
		c.deviation, c.variance = expectedScores(c.p)
		c.mean = floats.Dot(c.deviation, m.shares)
		floats.AddConst(-c.mean, c.deviation)
		m.items[item] = c
	}
	return m.items[item]
}

// residuals returns, for each statistic, Σ weight·(observed − expected) over the persons who have it.
func (m *margins) residuals(persons form.Form) []float64 {
	columns := map[int]int{}
	for _, s := range m.statistics {
		if _, listed := columns[s.item]; !listed {
			columns[s.item] = len(columns)
		}
	}
	products, scores, weights := m.observe(persons, columns)
	residuals := make([]float64, len(m.statistics))
	for a, s := range m.statistics {
		own := columns[s.item]
		if s.other == alone {
			residuals[a] = scores[own][s.score] - weights.Row(own)[own]*m.means[a]
		} else {
			other := columns[s.other]
			residuals[a] = products.Row(own)[other] - weights.Row(own)[other]*m.means[a]
		}
	}
	return residuals
}

// observe adds up, with the persons' weights, the products of centred scores and the takers of each
// pair of columns, and the takers of each score of a column.
func (m *margins) observe(
	persons form.Form, columns map[int]int,
) (products engine.Table, scores [][]float64, weights engine.Table) {
	products = engine.NewTable(len(columns), len(columns))
	weights = engine.NewTable(len(columns), len(columns))
	scores = make([][]float64, len(columns))
	means := make([]float64, len(columns))
	columnOf := make([]int, len(m.Items)) // from 1
	for item, column := range columns {
		scores[column] = make([]float64, m.items[item].p.Len())
		means[column] = m.items[item].mean
		columnOf[item] = column + 1
	}
	centred := make([]float64, products.Width)
	answered := make([]float64, products.Width)
	for _, person := range persons {
		clear(centred)
		clear(answered)
		weight := m.Weight(int(person))
		for _, answer := range m.Answers[person] {
			if column := columnOf[answer.Item()] - 1; column >= 0 {
				centred[column] = float64(answer.Score()) - means[column]
				answered[column] = 1
				scores[column][answer.Score()] += weight
			}
		}
		for column := range scores {
			if answered[column] == 1 {
				floats.AddScaled(products.Row(column)[:column], weight*centred[column], centred[:column])
				floats.AddScaled(weights.Row(column)[:column+1], weight, answered[:column+1])
			}
		}
	}
	return products, scores, weights
}

// covariance returns that of the residuals: for two statistics, the persons who have
// both times the covariance in one person. That is the covariance of their means at
// each point, plus the mean of their covariance there, which takes a common item.
func (m *margins) covariance(job *work.Job) (*mat.SymDense, error) {
	n := len(m.statistics)
	covariance := mat.NewSymDense(n, nil)
	values := covariance.RawSymmetric().Data
	return covariance, job.Ranges(n, rowsTogether, func(_, from, to int) {
		m.addCovarianceBetween(values, from, to)
		for a := from; a < to; a++ {
			for b := a; b < n; b++ {
				first := m.statistics[a]
				second := m.statistics[b]
				values[a*n+b] += m.covarianceWithin(first, second)
				values[a*n+b] *= sumOver(m.design.variances, first.takers, second.takers)
			}
		}
	})
}

// So many rows of so many points stay in a core's cache while all other rows pass by them.
const rowsTogether, pointsTogether = 16, 1024

// addCovarianceBetween adds the covariance of the statistics' means over the points to some rows of a square matrix.
func (m *margins) addCovarianceBetween(matrix []float64, from, to int) {
	n := len(m.statistics)
	weighted := engine.NewTable(to-from, len(m.shares))
	for a := from; a < to; a++ {
		floats.MulTo(weighted.Row(a-from), m.deviations.Row(a), m.shares)
	}
	rows := kernel.Sequence(to - from)
	products := make([]float64, len(rows))
	for point := 0; point < weighted.Width; point += pointsTogether {
		points := min(pointsTogether, weighted.Width-point)
		for b := from; b < n; b++ {
			other := m.deviations.Values[b*weighted.Width+point:][:points]
			kernel.Double.Dots(products, weighted.Values[point:], weighted.Width, rows, other)
			for i, product := range products {
				matrix[(from+i)*n+b] += product
			}
		}
	}
}

// covarianceWithin returns the mean over the points of two statistics' covariance at each.
func (m *margins) covarianceWithin(a, b statistic) (sum float64) {
	if b.other == alone {
		a, b = b, a
	}
	// Where the two have a common item, it becomes the first of each.
	if a.other != alone && (a.other == b.item || a.other == b.other) {
		a.item, a.other = a.other, a.item
	}
	if a.item == b.other {
		b.item, b.other = b.other, b.item
	}
	if a.item != b.item {
		return 0
	}
	common := m.items[a.item]
	ofA := m.items[a.other]
	ofB := m.items[b.other]
	if a.other != alone && a.other != b.other {
		// Two different pairs are nearly all of the work, and so have a loop of their own.
		for q, share := range m.shares {
			sum += share * common.variance[q] * ofA.deviation[q] * ofB.deviation[q]
		}
		return sum
	}
	for q, share := range m.shares {
		var covariance float64
		switch {
		case b.other == alone && a.score == b.score:
			covariance = common.p.Row(a.score)[q] * (1 - common.p.Row(a.score)[q])
		case b.other == alone:
			covariance = -common.p.Row(a.score)[q] * common.p.Row(b.score)[q]
		case a.other == alone:
			withScore := common.p.Row(a.score)[q] * (float64(a.score) - common.mean - common.deviation[q])
			covariance = withScore * ofB.deviation[q]
		default:
			// Var(XY) = Var X·E Y² + (E X)²·Var Y.
			meanSquare := ofA.variance[q] + ofA.deviation[q]*ofA.deviation[q]
			covariance = common.variance[q]*meanSquare + common.deviation[q]*common.deviation[q]*ofA.variance[q]
		}
		sum += share * covariance
	}
	return sum
}

// alongItem adds to dst how the expected sums change with an item's probabilities.
func (m *margins) alongItem(item int, derivative engine.Table, dst []float64) {
	// The change in the item's expected score at each point, times the point's share.
	change := make([]float64, len(m.shares))
	for score := 1; score < derivative.Len(); score++ {
		floats.AddScaled(change, float64(score), derivative.Row(score))
	}
	floats.Mul(change, m.shares)
	for a, s := range m.statistics {
		switch {
		case s.item == item && s.other == alone:
			dst[a] += m.weight(s) * floats.Dot(derivative.Row(s.score), m.shares)
		case s.item == item:
			dst[a] += m.weight(s) * floats.Dot(change, m.items[s.other].deviation)
		case s.other == item:
			dst[a] += m.weight(s) * floats.Dot(change, m.items[s.item].deviation)
		}
	}
}

// alongPopulation adds to dst how the expected sums change with the points' shares.
func (m *margins) alongPopulation(derivative, dst []float64) {
	for a, s := range m.statistics {
		dst[a] += m.weight(s) * floats.Dot(derivative, m.deviations.Row(a))
	}
}

func (m *margins) weight(s statistic) float64 { return sumOver(m.design.weights, s.takers, s.takers) }
