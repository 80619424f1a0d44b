package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// Curves evaluates a model's items at some abilities, for one goroutine. With several dimensions, an ability is a
// value of the composite that the item measures. Each result is valid until the same method is called again.
type Curves struct {
	model     *Model
	evaluator itemmodel.Evaluator
	count     int

	expected, information []float64
}

// Curves prepares to evaluate items at the abilities.
func (m *Model) Curves(thetas []float64) *Curves {
	padded := kernel.Pad(len(thetas))
	c := &Curves{model: m, count: len(thetas), expected: make([]float64, padded), information: make([]float64, padded)}
	c.evaluator.Nodes = make([]float64, padded)
	copy(c.evaluator.Nodes, thetas)
	return c
}

// Expected returns the expected score of an item that has parameters.
func (c *Curves) Expected(item int) []float64 {
	c.evaluator.Expected(c.model.curves[item], c.expected)
	return c.expected[:c.count]
}

// Information returns the Fisher information of an item that has parameters.
func (c *Curves) Information(item int) []float64 {
	c.evaluator.Information(c.model.curves[item], c.information)
	return c.information[:c.count]
}

// EachInformation shows see the information of each of some items, in order. The 0/1 items go through the kernel many
// at a time, which for one person is several times faster than [Curves.Information].
func (c *Curves) EachInformation(items []int, see func(item int, information []float64)) {
	// logitsAtOnce fit in the processor's first cache.
	const logitsAtOnce = 512
	thetas := c.evaluator.Nodes[:c.count]
	together := max(1, logitsAtOnce/c.count)
	above := make([]float64, kernel.Pad(together*c.count))
	below := make([]float64, len(above))
	for some := range slices.Chunk(items, together) {
		for i, item := range some {
			parameters := c.model.curves[item].Parameters
			for q, theta := range thetas {
				above[i*c.count+q] = parameters[0]*theta + parameters[1]
			}
		}
		kernel.Double.Logistic(above, below, above)
		for i, item := range some {
			curve := c.model.curves[item]
			if curve.Steps > 1 {
				see(item, c.Information(item))
				continue
			}
			curve.BinaryInformation(above[i*c.count:][:c.count], below[i*c.count:], c.information)
			see(item, c.information[:c.count])
		}
	}
}
