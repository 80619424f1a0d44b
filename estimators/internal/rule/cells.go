package rule

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// weakAnswers is the weak prior, Beta(1.5, 1.5): half a right and half a wrong answer.
const weakAnswers = 0.5

// ThinCell is the number of expected takers under which a share of right answers has an error of 0.1 or more.
const ThinCell = 15

// NeedsPrior says whether a cell with so many expected takers rests on a prior,
// and is flagged so. Constant says that all the item's answers are alike.
func NeedsPrior(prior model.Prior, takers float64, constant bool) bool {
	switch prior {
	case model.None:
		return false
	case model.Weak:
		return true
	}
	return constant || takers < ThinCell
}

// Cells is one item's expected counts, and the Beta priors on its cells' probabilities.
type Cells struct {
	Right, Total []float64
	// Prior marks the cells that have the weak prior.
	Prior []bool
	// Learnt, unless it is empty, takes the weak prior's place: the imaginary answers in each cell.
	Learnt Counts

	withPrior Counts
}

// NewCells returns empty counts for a rule.
func NewCells(rule Rule) Cells {
	n := rule.Cells()
	return Cells{Right: make([]float64, n), Total: make([]float64, n), Prior: make([]bool, n), withPrior: NewCounts(n)}
}

// imaginary returns the answers that the prior adds to a cell.
func (c *Cells) imaginary(cell int) (wrong, right float64) {
	switch {
	case c.Learnt.Right != nil:
		return c.Learnt.Wrong[cell], c.Learnt.Right[cell]
	case c.Prior[cell]:
		return weakAnswers, weakAnswers
	}
	return 0, 0
}

// Maximise is the M step for one item.
func (c *Cells) Maximise(rule Rule, x []float64) {
	for cell, total := range c.Total {
		wrong, right := c.imaginary(cell)
		c.withPrior.Right[cell] = right + c.Right[cell]
		c.withPrior.Wrong[cell] = wrong + max(0, total-c.Right[cell])
	}
	rule.Maximise(x, c.withPrior)
}

// LogPrior returns the log-prior of the cells' probabilities, up to a constant.
func (c *Cells) LogPrior(p []float64) (sum float64) {
	for cell := range c.Total {
		if wrong, right := c.imaginary(cell); right > 0 {
			sum += right*math.Log(p[cell]) + wrong*math.Log1p(-p[cell])
		}
	}
	return sum
}

// PriorInformation returns what the prior adds to the information on the parameters x.
func (c *Cells) PriorInformation(rule Rule, x []float64) engine.Symmetric {
	information := engine.NewSymmetric(len(x))
	probabilities := make([]float64, rule.Cells())
	gradient := make([]float64, len(x))
	rule.Probabilities(x, probabilities)
	for cell, p := range probabilities {
		wrong, right := c.imaginary(cell)
		if right == 0 {
			continue
		}
		rule.Gradient(x, cell, gradient)
		curvature := right/(p*p) + wrong/((1-p)*(1-p))
		for i, g := range gradient {
			for j := 0; g != 0 && j <= i; j++ {
				*information.At(i, j) += curvature * g * gradient[j]
			}
		}
	}
	return information
}
