package goodness

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/totals"
	"github.com/psyql/psyql/estimators/work"
)

// convolver finds the joint distribution of each item's score and the total.
type convolver struct {
	items     []engine.Table // each item's probabilities by score and point
	joint     []engine.Table // by score and total
	recursion totals.Recursion
	rooms     [][]float64 // by depth
	point     int
}

// jointWithTotal returns P(score, total) for each item, in a population with the given share at each point.
func jointWithTotal(job *work.Job, items []engine.Table, shares []float64) ([]engine.Table, error) {
	// Halving reaches one of at most a million items within this many steps.
	const deepest = 21
	c := convolver{items: items, rooms: make([][]float64, deepest)}
	top := totals.Highest(items)
	for _, item := range items {
		c.joint = append(c.joint, engine.NewTable(item.Len(), top+1))
	}
	for c.point = range shares {
		if err := job.Err(); err != nil {
			return nil, err
		}
		if shares[c.point] > totals.Negligible {
			c.descend(0, 0, len(items), totals.Distribution{P: shares[c.point:][:1]})
		}
	}
	return c.joint, nil
}

// descend is given the total of all items outside [from, to). Halving the range
// reaches every item's rest score in n·log n steps, where starting afresh takes n².
func (c *convolver) descend(depth, from, to int, outside totals.Distribution) {
	if to-from == 1 {
		for score := range c.items[from].Len() {
			joint := c.joint[from].Row(score)[outside.Least+score:][:len(outside.P)]
			floats.AddScaled(joint, c.items[from].Row(score)[c.point], outside.P)
		}
		return
	}
	middle := (from + to) / 2
	c.descend(depth+1, from, middle, c.recursion.Plus(outside, c.items[middle:to], c.point, &c.rooms[depth]))
	c.descend(depth+1, middle, to, c.recursion.Plus(outside, c.items[from:middle], c.point, &c.rooms[depth]))
}
