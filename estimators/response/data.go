// Package response holds scored answers in the form that every estimator reads.
package response

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/work"
)

// Limits on a set of responses.
const (
	MaxCategories = 50
	MaxItems      = 1_000_000
)

// Cell is one scored answer: an index into [Data.Items], and a score from 0.
type Cell uint32

const scoreBits = 6

// NewCell packs an answer.
func NewCell(item, score int) Cell { return Cell(item<<scoreBits | score) }

// Item returns the item's index.
func (c Cell) Item() int { return int(c >> scoreBits) }

// Score returns the score.
func (c Cell) Score() int { return int(c & (1<<scoreBits - 1)) }

// Data is a set of responses. Fill in the fields down to Lowest, then call [Data.Count].
type Data struct {
	Persons, Items []ID
	// Answers holds each person's answers, in any order.
	Answers [][]Cell
	// Weights is how many persons each stands for; nil means one. Sampled says
	// that they are sampling weights, which sum to the number of persons.
	Weights []float64
	Sampled bool
	// Group indexes Groups for each person; nil means a single group.
	Group  []int32
	Groups []ID
	// Lowest is the code that score 0 had in the source, for messages.
	Lowest int

	// Tallies describes each item.
	Tallies []Tally
	// Cells is the number of answers held, whatever their weights.
	Cells int
}

// Tally counts the answers to one item.
type Tally struct {
	// N is the number of answers. Counts enter it, sampling weights do not.
	N int
	// Scores is the weighted number of each score, up to the highest given.
	Scores []float64
}

// Total returns the weighted number of answers.
func (t Tally) Total() (total float64) {
	for _, n := range t.Scores {
		total += n
	}
	return total
}

// Mean returns the mean score, or NaN if there is none.
func (t Tally) Mean() float64 {
	sum := 0.0
	for score, n := range t.Scores {
		sum += float64(score) * n
	}
	return sum / t.Total()
}

// Constant reports whether every answer has the same score.
func (t Tally) Constant() bool {
	return t.N > 0 && t.Scores[len(t.Scores)-1] == t.Total()
}

// Weight returns how many persons one stands for.
func (d *Data) Weight(person int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[person]
}

// GroupOf returns the index of a person's group.
func (d *Data) GroupOf(person int) int {
	if d.Group == nil {
		return 0
	}
	return int(d.Group[person])
}

// GroupCount returns the number of groups, at least one.
func (d *Data) GroupCount() int { return max(1, len(d.Groups)) }

// Respondents returns the weighted number of persons with an answer.
func (d *Data) Respondents() (n float64) {
	for person, answers := range d.Answers {
		if len(answers) > 0 {
			n += d.Weight(person)
		}
	}
	return n
}

// Responses returns the sum of the items' N.
func (d *Data) Responses() (n int) {
	for _, tally := range d.Tallies {
		n += tally.N
	}
	return n
}

// DesignEffect is the factor by which sampling weights raise a variance:
// Σw²/Σw (Kish 1965), the expectation of the sandwich estimator under the model.
func (d *Data) DesignEffect() float64 {
	if !d.Sampled {
		return 1
	}
	var sum, squares float64
	for _, w := range d.Weights {
		sum, squares = sum+w, squares+w*w
	}
	return squares / sum
}

// Count sets Tallies and Cells. It reports whether some person answered an item twice.
func (d *Data) Count(job *work.Job) (repeats bool, err error) {
	// Whole numbers add up exactly in any order; sampling weights do not.
	parts := 1
	if !d.Sampled && len(d.Answers) > max(len(d.Items), 2000) {
		parts = job.Threads
	}
	counters := make([]counter, parts)
	err = job.Each(parts, func(_, part int) {
		counters[part].run(d, part*len(d.Answers)/parts, (part+1)*len(d.Answers)/parts)
	})
	if err != nil {
		return false, err
	}
	d.Tallies, d.Cells = make([]Tally, len(d.Items)), 0
	for _, c := range counters {
		repeats, d.Cells = repeats || c.repeats, d.Cells+c.cells
		for item := range c.items {
			c.items[item].addTo(&d.Tallies[item], d.Sampled)
		}
	}
	return repeats, nil
}

type counter struct {
	items   []itemCounter
	cells   int
	repeats bool
}

type itemCounter struct {
	lastPerson, n int32
	low           [2]float64
	high          []float64 // scores from 2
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
			item.n++
			if score < 2 {
				item.low[score] += weight
			} else {
				item.high = addAt(item.high, score-2, weight)
			}
		}
	}
	*c = counter{items, cells, repeats}
}

func (c *itemCounter) addTo(t *Tally, sampled bool) {
	for score, n := range append(c.low[:], c.high...) {
		if n > 0 {
			t.Scores = addAt(t.Scores, score, n)
		}
	}
	if t.N += int(c.n); !sampled || t.Scores == nil {
		t.N = int(math.Round(t.Total()))
	}
}

func addAt(sums []float64, i int, x float64) []float64 {
	for len(sums) <= i {
		sums = append(sums, 0)
	}
	sums[i] += x
	return sums
}

// CheckRange fails on the first score that is not below its item's number of
// categories. Holder names what sets that number, and advice adds to the remedies.
func (d *Data) CheckRange(categories func(item int) int, holder, advice string) error {
	for item := range d.Items {
		room := categories(item)
		if top := d.highest(item); top >= room {
			if advice != "" {
				advice = ", or " + advice
			}
			return d.BadScore(item, top, fmt.Sprintf("%s has room for %d to %d", holder, d.Lowest, d.Lowest+room-1), advice)
		}
	}
	return nil
}

func (d *Data) highest(item int) int { return len(d.Tallies[item].Scores) - 1 }

// CheckGaps fails if an item skips a score between two that it has, or if no
// item has the lowest score while some have more than two.
func (d *Data) CheckGaps() error {
	var used [MaxCategories]bool
	for _, tally := range d.Tallies {
		for score, n := range tally.Scores {
			used[score] = used[score] || n > 0
		}
	}
	for item, tally := range d.Tallies {
		started := false
		for score, n := range tally.Scores {
			if n == 0 && (started || !used[score] && len(tally.Scores) > 2) {
				return d.BadScore(item, d.highest(item), fmt.Sprintf("nobody has score %d on that item", d.Lowest+score),
					", or recode the item's scores so that they leave no gap")
			}
			started = started || n > 0
		}
	}
	return nil
}

// BadScore returns the error for a score that occurs on an item and cannot be used.
func (d *Data) BadScore(item, score int, reason, advice string) error {
	first, like, anyLowest := -1, 0, false
	for person, answers := range d.Answers {
		for _, cell := range answers {
			anyLowest = anyLowest || cell.Score() == 0
			if cell.Score() == score && (cell.Item() == item || score > 1 && d.Tallies[cell.Item()].Scores[score-1] == 0) {
				like++
			}
			if first < 0 && cell == NewCell(item, score) {
				first = person
			}
		}
	}
	code := d.Lowest + score
	remedy := fmt.Sprintf("if %d means not given, add 'missing=%[1]d'%s", code, advice)
	if !anyLowest {
		remedy = fmt.Sprintf("if the codes start at %d, add 'lowest=%[1]d'; %s", d.Lowest+1, remedy)
	}
	return fmt.Errorf("score %d of person %s on item %s (%s): %s; %s", code, d.Persons[first], d.Items[item], RowsLike(like), reason, remedy)
}

// RowsLike words how many rows share a fault.
func RowsLike(n int) string {
	if n == 1 {
		return "1 row like it"
	}
	return fmt.Sprintf("%d rows like it", n)
}
