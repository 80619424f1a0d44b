package response

import (
	"math"

	"github.com/psyql/psyql/estimators/work"
)

// leastPersonsShared is the number of persons that repays a table of counts for each thread.
const leastPersonsShared = 2000

// Count sets Tallies, Cells and Repeats.
func (d *Data) Count(job *work.Job) error {
	// Whole numbers add up exactly in any order; sampling weights do not.
	// Each part has a counter for every item, which pays if it has as many persons as a tenth of the items.
	const itemsPerPerson = 10
	parts := 1
	if !d.Sampled && len(d.Answers) > leastPersonsShared {
		parts = min(job.Threads, 1+itemsPerPerson*len(d.Answers)/max(1, len(d.Items)))
	}
	counters := make([]counter, parts)
	err := job.Each(parts, func(_, part int) {
		counters[part] = d.countPersons(part*len(d.Answers)/parts, (part+1)*len(d.Answers)/parts)
	})
	if err != nil {
		return err
	}
	d.Tallies = make([]Tally, len(d.Items))
	d.Cells = 0
	d.Repeats = false
	for _, c := range counters {
		d.Repeats = d.Repeats || c.repeats
		d.Cells += c.cells
		for item := range c.items {
			c.items[item].addTo(&d.Tallies[item])
		}
	}
	// An item's highest marks are categories even if nobody has them.
	for item, marks := range d.Marks {
		if tally := &d.Tallies[item]; marks != nil && tally.Scores != nil {
			tally.Scores = addAt(tally.Scores, len(marks)-1, 0)
		}
	}
	if d.Sampled {
		d.countSampled()
	}
	return nil
}

// countSampled counts heads in place of weights, and notes how unequal each item's weights are.
func (d *Data) countSampled() {
	heads := make([]int, len(d.Items))
	squares := make([]float64, len(d.Items))
	for person, answers := range d.Answers {
		w := d.Weights[person]
		if w == 0 {
			continue
		}
		for _, cell := range answers {
			heads[cell.Item()]++
			squares[cell.Item()] += w * w
		}
	}
	for item := range d.Tallies {
		if tally := &d.Tallies[item]; heads[item] > 0 {
			tally.N = heads[item]
			tally.DesignEffect = squares[item] / tally.Total()
		}
	}
}

// counter is the counts over a range of persons.
type counter struct {
	items   []itemCounter
	cells   int
	repeats bool
}

// itemCounter keeps scores 0 and 1 in place, so that most items need no slice.
type itemCounter struct {
	lastPerson int32 // from 1
	low        [2]float64
	high       []float64 // scores from 2
}

func (d *Data) countPersons(from, to int) counter {
	items := make([]itemCounter, len(d.Items))
	cells := 0
	repeats := false
	for person := from; person < to; person++ {
		weight := d.Weight(person)
		number := int32(person + 1)
		cells += len(d.Answers[person])
		for _, cell := range d.Answers[person] {
			item := &items[cell.Item()]
			if item.lastPerson == number {
				repeats = true
			}
			item.lastPerson = number
			if score := cell.Score(); score < 2 {
				item.low[score] += weight
			} else {
				item.high = addAt(item.high, score-2, weight)
			}
		}
	}
	return counter{items: items, cells: cells, repeats: repeats}
}

func (c *itemCounter) addTo(t *Tally) {
	t.DesignEffect = 1
	if c.lastPerson == 0 {
		return
	}
	for score, n := range append(c.low[:], c.high...) {
		t.Scores = addAt(t.Scores, score, n)
	}
	t.N = int(math.Round(t.Total()))
}

// addAt adds x to sums[i], which it first makes room for.
func addAt(sums []float64, i int, x float64) []float64 {
	for len(sums) <= i {
		sums = append(sums, 0)
	}
	sums[i] += x
	return sums
}
