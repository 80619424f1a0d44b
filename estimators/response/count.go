package response

import (
	"math"

	"github.com/psyql/psyql/estimators/work"
)

// Count sets Tallies, Cells and Repeats.
func (d *Data) Count(job *work.Job) error {
	// Whole numbers add up exactly in any order; sampling weights do not.
	parts := 1
	if !d.Sampled && len(d.Answers) > max(len(d.Items), 2000) {
		parts = job.Threads
	}
	counters := make([]counter, parts)
	err := job.Each(parts, func(_, part int) {
		counters[part].run(d, part*len(d.Answers)/parts, (part+1)*len(d.Answers)/parts)
	})
	if err != nil {
		return err
	}
	d.Tallies, d.Cells, d.Repeats = make([]Tally, len(d.Items)), 0, false
	for _, c := range counters {
		d.Repeats, d.Cells = d.Repeats || c.repeats, d.Cells+c.cells
		for item := range c.items {
			c.items[item].addTo(&d.Tallies[item])
		}
	}
	if d.Sampled {
		d.countSampled()
	}
	return nil
}

// countSampled counts heads in place of weights, and notes how unequal each item's weights are.
func (d *Data) countSampled() {
	heads, squares := make([]int, len(d.Items)), make([]float64, len(d.Items))
	for person, answers := range d.Answers {
		for i, w := 0, d.Weights[person]; i < len(answers) && w > 0; i++ {
			heads[answers[i].Item()]++
			squares[answers[i].Item()] += w * w
		}
	}
	for item := range d.Tallies {
		if t := &d.Tallies[item]; heads[item] > 0 {
			t.N, t.DesignEffect = heads[item], squares[item]/t.Total()
		}
	}
}

type counter struct {
	items   []itemCounter
	cells   int
	repeats bool
}

type itemCounter struct {
	lastPerson int32 // from 1
	low        [2]float64
	high       []float64 // scores from 2
}

func (c *counter) run(d *Data, from, to int) {
	items, repeats, cells := make([]itemCounter, len(d.Items)), false, 0
	for person := from; person < to; person++ {
		weight, mark := d.Weight(person), int32(person+1)
		cells += len(d.Answers[person])
		for _, cell := range d.Answers[person] {
			item, score := &items[cell.Item()], cell.Score()
			if item.lastPerson == mark {
				repeats = true
			}
			item.lastPerson = mark
			if score < 2 {
				item.low[score] += weight
			} else {
				item.high = addAt(item.high, score-2, weight)
			}
		}
	}
	*c = counter{items, cells, repeats}
}

func (c *itemCounter) addTo(t *Tally) {
	if t.DesignEffect = 1; c.lastPerson == 0 {
		return
	}
	for score, n := range append(c.low[:], c.high...) {
		t.Scores = addAt(t.Scores, score, n)
	}
	t.N = int(math.Round(t.Total()))
}

func addAt(sums []float64, i int, x float64) []float64 {
	for len(sums) <= i {
		sums = append(sums, 0)
	}
	sums[i] += x
	return sums
}
