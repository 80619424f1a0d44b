// Package classical computes the statistics of classical test theory, and
// Mantel–Haenszel tests of differential item functioning. None needs a model.
//
// Whatever rests on total scores is centred within each form and then pooled,
// so that totals of different sets of items are never compared.
package classical

import (
	"math"

	"github.com/psyql/psyql/estimators/response"
)

// centred returns Σw(x − x̄)(y − ȳ) from Σwxy, Σwx, Σwy and Σw. What is left of
// a constant by rounding becomes exactly 0.
func centred(xy, x, y, weight float64) float64 {
	if sum := xy - x*y/weight; math.Abs(sum) > 1e-11*math.Abs(xy) {
		return sum
	}
	return 0
}

// scatter is the sums of squares and products of a score x and the rest score, about each form's means.
type scatter struct{ xx, xRest, restRest float64 }

func (s *scatter) add(other scatter) {
	*s = scatter{s.xx + other.xx, s.xRest + other.xRest, s.restRest + other.restRest}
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

func (c *coverage) add(persons float64) { c.persons, c.forms = c.persons+persons, c.forms+1 }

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
	return consistency{float64(k) / float64(k-1) * (total - items), total}
}

func (c consistency) plus(times float64, other consistency) consistency {
	return consistency{c.reliable + times*other.reliable, c.total + times*other.total}
}

func (c consistency) alpha() float64 {
	if c.total < 1e-9*math.Abs(c.reliable) || c.total <= 0 {
		return math.NaN()
	}
	return min(1, c.reliable/c.total)
}
