package scoring

import "github.com/psyql/psyql/estimators/internal/kernel"

// Characteristics sets each category's probability and ∂ log P/∂θ at one ability, for one goroutine.
type Characteristics struct {
	evaluator
	nodes [kernel.Block]float64
}

// At appends an answer's probabilities and gradients to two lists.
func (c *Characteristics) At(theta float64, a Answer, p, gradients []float64) (_, _ []float64) {
	c.nodes[0] = theta
	if a.polytomous == nil {
		chances := c.probabilities(c.nodes[:], &a)
		wrong, right := chances[0], chances[kernel.Block]
		// A wrong answer has the gradient −a·σ, and Σ P·gradient is 0.
		ifWrong := -a.logit.slope * (right - a.guessing) / (1 - a.guessing)
		return append(p, wrong, right), append(gradients, ifWrong, -ifWrong*wrong/right)
	}
	chances, own, _ := c.categoryTerms(c.nodes[:], &a)
	for score := range a.categories {
		p = append(p, chances[score*kernel.Block])
		gradients = append(gradients, own[score*kernel.Block])
	}
	return p, gradients
}
