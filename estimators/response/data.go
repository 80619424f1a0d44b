// Package response holds scored answers in the form that every estimator reads.
package response

import (
	"cmp"
	"slices"
)

// Limits on a set of responses.
const (
	// MaxCategories is the most scores that a model gives one item.
	MaxCategories = 50
	// MaxMarks is the most scores that a [Cell] tells apart.
	MaxMarks = 1 << scoreBits
	MaxItems = 1_000_000
)

// Cell is one scored answer: an index into [Data.Items], and a score from 0.
type Cell uint32

const scoreBits = 10

// NewCell packs an answer.
func NewCell(item, score int) Cell { return Cell(item<<scoreBits | score) }

// Item returns the item's index.
func (c Cell) Item() int { return int(c >> scoreBits) }

// Score returns the score.
func (c Cell) Score() int { return int(c & (1<<scoreBits - 1)) }

// Data is a set of responses. Fill in the fields above Tallies, then call [Data.Count].
type Data struct {
	Persons, Items []ID
	// Answers holds each person's answers: from first to last if the reader was
	// asked for a sequence, and otherwise in any order.
	Answers [][]Cell
	// Order is parallel to Answers, and is nil unless they are a sequence. It
	// holds each answer's value of order=: a number, or a time in seconds since 1970.
	Order [][]float64
	// Times is Order if that holds times, and otherwise nil.
	Times [][]float64
	// RatedBy is parallel to Answers and indexes Raters. It is nil without raters.
	RatedBy [][]int32
	Raters  []ID
	// Weights is how many persons each stands for; nil means one. Sampled says
	// that they are sampling weights, which sum to the number of persons.
	Weights []float64
	Sampled bool
	// Group indexes Groups for each person; nil means a single group.
	Group  []int32
	Groups []ID
	// Covariates describe the persons.
	Covariates []Covariate
	// Marks gives what each score of an item is worth, counted from the lowest
	// code. It is nil, or an item's entry is, where score k is worth k: see [Data.Mark].
	Marks [][]float64
	// Choices lists each item's raw answers, if the reader was asked for them.
	// A cell's score is then an index into its item's list.
	Choices [][]Choice
	// Lowest is the code that score 0 had in the source.
	Lowest int
	// Reading is how the answers were read, for a model to remember.
	Reading Reading

	// Tallies describes each item.
	Tallies []Tally
	// Cells is the number of answers held, whatever their weights.
	Cells int
	// Repeats says that some person has more than one score on some item, be it from several raters.
	Repeats bool
}

// Choice is one raw answer to an item, as it was first spelled. A blank that counts as wrong has no Value.
type Choice struct {
	Value ID
	IsKey bool
	// Version is the version of the test, where each has its own key.
	Version string
}

// Tally counts the answers to one item.
type Tally struct {
	// N is the number of answers. Counts enter it; sampling weights do only if they are 0.
	N int
	// Scores is the weighted number of each score: one for each of the item's
	// Marks, or else up to the highest given, and at least up to 1. Any may be 0.
	// It is nil if nobody answered.
	Scores []float64
	// DesignEffect is [Data.DesignEffect] among the item's takers.
	DesignEffect float64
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
	return t.N > 0 && slices.Max(t.Scores) == t.Total()
}

// Mark returns what a score on an item is worth.
func (d *Data) Mark(item, score int) float64 {
	if d.Marks == nil || d.Marks[item] == nil {
		return float64(score)
	}
	return d.Marks[item][score]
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

// DesignEffect is the factor by which sampling weights raise the variance of
// what some persons determine: Σw²/Σw (Kish 1965), the expectation of the
// sandwich estimator under the model. Counts raise nothing.
func (d *Data) DesignEffect(among func(person int) bool) float64 {
	if !d.Sampled {
		return 1
	}
	var sum, squares float64
	for person, w := range d.Weights {
		if among(person) {
			sum += w
			squares += w * w
		}
	}
	return cmp.Or(squares, 1) / cmp.Or(sum, 1)
}
