package goodness

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

// totals is a distribution of the total score, without its negligible tails.
type totals struct {
	least int // the total that p[0] is for
	p     []float64
}

// plus is one step of Lord and Wingersky's (1984) recursion: the distribution
// with one more item at a point, written in the memory of room.
func (t totals) plus(item engine.Table, point int, room []float64) totals {
	const negligible = 1e-30
	p := room[:len(t.p)+item.Len()-1]
	clear(p)
	for score := range item.Len() {
		floats.AddScaled(p[score:][:len(t.p)], item.Row(score)[point], t.p)
	}
	for len(p) > 1 && p[len(p)-1] < negligible {
		p = p[:len(p)-1]
	}
	for len(p) > 1 && p[0] < negligible {
		t.least, p = t.least+1, p[1:]
	}
	return totals{t.least, p}
}

// convolver finds the joint distribution of each item's score and the total.
type convolver struct {
	items []engine.Table // each item's probabilities by score and point
	joint []engine.Table // by score and total
	top   int
	rooms [][2][]float64 // by depth
	point int
}

// jointWithTotal returns P(score, total) for each item, in a population with the given share at each point.
func jointWithTotal(job *work.Job, items []engine.Table, shares []float64) ([]engine.Table, error) {
	c := convolver{items: items, top: highestTotal(items)}
	for _, item := range items {
		c.joint = append(c.joint, engine.NewTable(item.Len(), c.top+1))
	}
	for c.point = range shares {
		if err := job.Err(); err != nil {
			return nil, err
		}
		c.descend(0, 0, len(items), totals{p: shares[c.point:][:1]})
	}
	return c.joint, nil
}

func highestTotal(items []engine.Table) (top int) {
	for _, item := range items {
		top += item.Len() - 1
	}
	return top
}

// descend is given the total of all items outside [from, to). Halving the range
// reaches every item's rest score in n·log n steps, where starting afresh takes n².
func (c *convolver) descend(depth, from, to int, outside totals) {
	if to-from == 1 {
		for score := range c.items[from].Len() {
			floats.AddScaled(c.joint[from].Row(score)[outside.least+score:][:len(outside.p)], c.items[from].Row(score)[c.point], outside.p)
		}
		return
	}
	if depth == len(c.rooms) {
		c.rooms = append(c.rooms, [2][]float64{make([]float64, c.top+1), make([]float64, c.top+1)})
	}
	middle := (from + to) / 2
	c.descend(depth+1, from, middle, c.extend(depth, outside, c.items[middle:to]))
	c.descend(depth+1, middle, to, c.extend(depth, outside, c.items[from:middle]))
}

func (c *convolver) extend(depth int, t totals, items []engine.Table) totals {
	for i, item := range items {
		t = t.plus(item, c.point, c.rooms[depth][i%2])
	}
	return t
}
