// Package classical computes the statistics of classical test theory, and tests
// of differential item functioning. None needs a model. Scores count as their marks.
//
// Whatever rests on total scores is centred within each form, a set of items
// that some persons took, and then pooled. So totals of different forms are never compared.
package classical

import (
	"math"

	"github.com/psyql/psyql/estimators/response"
)

// cancellation is the relative size below which a difference of two sums is rounding error.
const cancellation = 1e-11

// centred returns Σw(x − x̄)(y − ȳ) from Σwxy, Σwx, Σwy and Σw. What is left of
// a constant by rounding becomes exactly 0.
func centred(xy, x, y, weight float64) float64 {
	if sum := xy - x*y/weight; math.Abs(sum) > cancellation*math.Abs(xy) {
		return sum
	}
	return 0
}

// scatter is the sums of squares and products of a score x and the rest score, about each form's means.
type scatter struct{ xx, xRest, restRest float64 }

func (s *scatter) add(other scatter) {
	s.xx += other.xx
	s.xRest += other.xRest
	s.restRest += other.restRest
}

// correlation is NaN where either score never varies within a form.
func (s scatter) correlation() float64 {
	if s.xx == 0 || s.restRest == 0 {
		return math.NaN()
	}
	return max(-1, min(1, s.xRest/math.Sqrt(s.xx*s.restRest)))
}

// coverage counts the persons and the forms that a pooled statistic rests on.
type coverage struct{ persons, forms float64 }

func (c *coverage) addForm(persons float64) {
	c.persons += persons
	c.forms++
}

// freedom returns the degrees of freedom: centring costs one person in each form.
func (c coverage) freedom() float64 { return c.persons - c.forms }

// thin reports whether pooling loses more than half of what a single form would give.
func (c coverage) thin() bool { return c.freedom() < (c.persons-1)/2 }

// vet withholds a statistic that rests on the few persons who happen to share
// a form, and flags one that the variety of forms has weakened or undone.
func (c coverage) vet(statistic float64) (float64, response.Flags) {
	if c.thin() && c.freedom() < response.FewResponsesBelow {
		statistic = math.NaN()
	}
	return statistic, response.Incomplete.If(c.thin() || c.forms > 1 && math.IsNaN(statistic))
}

// consistency is Cronbach's alpha as a ratio of two sums of squares of the
// total, which can be added up over forms.
type consistency struct{ reliable, total float64 }

// newConsistency is k/(k − 1)·(1 − Σ items' variances / total's variance) for k items.
func newConsistency(k int, items, total float64) consistency {
	if k < 2 {
		return consistency{}
	}
	return consistency{reliable: float64(k) / float64(k-1) * (total - items), total: total}
}

func (c consistency) plus(times float64, other consistency) consistency {
	return consistency{reliable: c.reliable + times*other.reliable, total: c.total + times*other.total}
}

// alpha is NaN where the total never varies, or does only by rounding.
func (c consistency) alpha() float64 {
	const rounding = 1e-9
	if c.total < rounding*math.Abs(c.reliable) || c.total <= 0 {
		return math.NaN()
	}
	return min(1, c.reliable/c.total)
}
