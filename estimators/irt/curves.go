package irt

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/kernel"
	"github.com/psyql/psyql/estimators/model"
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

type examinee struct {
	*Curves
	population Distribution
	chances    []float64
}

// Examinee returns a source of persons from the population, or from its reference group.
func (m *Model) Examinee() (model.Examinee, error) {
	groups, err := m.Population.Of(nil)
	if err != nil {
		return nil, err
	}
	return &examinee{Curves: m.Curves([]float64{0}), population: groups[0]}, nil
}

func (e *examinee) Draw(random *rand.Rand) {
	if p := e.population; p.Nodes != nil {
		e.sheet.nodes[0] = p.Nodes[model.Pick(floats.CumSum(make([]float64, len(p.Weights)), p.Weights), random)]
	} else {
		e.sheet.nodes[0] = float64(p.Mean) + float64(p.SD)*random.NormFloat64()
	}
}

func (e *examinee) Chance(item int) []float64 {
	e.sheet.evaluate(e.model.curves[item])
	e.chances = e.chances[:0]
	for at := 0; at < len(e.sheet.p.Values); at += kernel.Block {
		e.chances = append(e.chances, e.sheet.p.Values[at])
	}
	return e.chances
}

func (e *examinee) Truth() any { return e.sheet.nodes[0] }
