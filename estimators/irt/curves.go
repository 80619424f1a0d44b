package irt

import (
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
)

// Curves evaluates a model's items at some abilities, for one goroutine. Each
// result is valid until the same method is called again.
type Curves struct {
	model *Model
	sheet sheet
	count int

	expectedRow, informationRow []float64
}

// Curves prepares to evaluate items at the abilities.
func (m *Model) Curves(thetas []float64) *Curves {
	n := kernel.Pad(len(thetas))
	c := &Curves{model: m, count: len(thetas), sheet: sheet{nodes: make([]float64, n)}, expectedRow: make([]float64, n), informationRow: make([]float64, n)}
	copy(c.sheet.nodes, thetas)
	return c
}

// Expected returns the expected score of an item that has parameters.
func (c *Curves) Expected(item int) []float64 {
	c.sheet.expected(c.model.curves[item], c.expectedRow)
	return c.expectedRow[:c.count]
}

// Information returns the Fisher information of an item that has parameters.
func (c *Curves) Information(item int) []float64 {
	c.sheet.information(c.model.curves[item], c.informationRow)
	return c.informationRow[:c.count]
}

// EachInformation shows see the information of each of some items, in order.
// The 0/1 items go through the kernel many at a time, which for one person is
// several times faster than [Curves.Information].
func (c *Curves) EachInformation(items []int, see func(item int, information []float64)) {
	const room = 512
	thetas, together := c.sheet.nodes[:c.count], max(1, room/c.count)
	above, below := make([]float64, kernel.Pad(together*c.count)), make([]float64, kernel.Pad(together*c.count))
	for some := range slices.Chunk(items, together) {
		for i, item := range some {
			parameters := c.model.curves[item].parameters
			for q, theta := range thetas {
				above[i*c.count+q] = parameters[0]*theta + parameters[1]
			}
		}
		kernel.Double.Logistic(above, below, above)
		for i, item := range some {
			if curve := c.model.curves[item]; curve.steps == 1 {
				curve.binaryInformation(above[i*c.count:][:c.count], below[i*c.count:], c.informationRow)
				see(item, c.informationRow[:c.count])
			} else {
				see(item, c.Information(item))
			}
		}
	}
}
