package report

import (
	"math"
	"strconv"

	"github.com/psyql/psyql/estimators/response"
)

// category is one score of an item that has more than two.
type category struct {
	// Name is the score as the source has it.
	Name  string
	Share float64
	// Threshold is the ability at which it takes over from the score below, or NaN.
	Threshold float64

	dead bool
	// reversed says that its threshold is clearly below the one before, and
	// weaker that those who got it clearly did worse on the other items than those with the score below.
	reversed, weaker bool
}

// Faulty reports whether a finding names the category.
func (c category) Faulty() bool { return c.dead || c.reversed || c.weaker }

// restScores sums, over those who gave one answer, their mean score on their other answers.
type restScores struct{ weight, sum, squares float64 }

func (r restScores) mean() float64 { return r.sum / r.weight }

// clearlyBelow is Welch's test at the 1% level, one-sided. An item has several pairs of neighbours to fail it by
// chance.
func (r restScores) clearlyBelow(other restScores) bool {
	const critical = 2.33
	varianceOfMean := func(s restScores) float64 { return (s.squares/s.weight - s.mean()*s.mean()) / (s.weight - 1) }
	enough := min(r.weight, other.weight) >= leastToJudge
	return enough && other.mean()-r.mean() > critical*math.Sqrt(varianceOfMean(r)+varianceOfMean(other))
}

// restByCategory returns the rest scores for each score of each item of the data
// that has more than two. Unlike an ability, they owe nothing to the item's own answer.
func (w *writer) restByCategory() [][]restScores {
	rest := make([][]restScores, len(w.data.Items))
	for item, tally := range w.data.Tallies {
		if len(tally.Scores) > 2 {
			rest[item] = make([]restScores, len(tally.Scores))
		}
	}
	for person, answers := range w.data.Answers {
		total := 0
		for _, cell := range answers {
			total += cell.Score()
		}
		weight := w.data.Weight(person)
		for _, cell := range answers {
			if rest[cell.Item()] != nil && len(answers) > 1 {
				mean := float64(total-cell.Score()) / float64(len(answers)-1)
				sums := &rest[cell.Item()][cell.Score()]
				sums.weight += weight
				sums.sum += weight * mean
				sums.squares += weight * mean * mean
			}
		}
	}
	return rest
}

// categories describes the scores of an item of the data.
func (w *writer) categories(item, top int, rest []restScores) []category {
	// A category is dead if it has under this share, and under the ten answers
	// that Linacre (2002) asks for to estimate a threshold.
	const (
		leastShare   = 0.01
		leastAnswers = 10
	)
	tally := w.data.Tallies[item]
	if top < 2 || tally.N == 0 {
		return nil
	}
	categories := make([]category, top+1)
	// With fewer answers than ten to a category, an empty one is no surprise.
	enough := tally.N >= max(response.FewResponsesBelow, leastAnswers*len(categories))
	for score := range categories {
		c := &categories[score]
		c.Name = strconv.FormatFloat(float64(w.data.Lowest)+w.mark(item, score), 'g', 6, 64)
		c.Threshold = math.NaN()
		if score < len(tally.Scores) {
			c.Share = tally.Scores[score] / tally.Total()
		}
		c.weaker = 0 < score && score < len(rest) && rest[score].clearlyBelow(rest[score-1])
		c.dead = enough && c.Share < leastShare && c.Share*float64(tally.N) < leastAnswers
	}
	return categories
}

func (w *writer) deadCategories(it *item) *finding {
	dead := those(it.Categories, func(c category) bool { return c.dead })
	if len(dead) == 0 || it.flags.Has(response.Constant) {
		return nil
	}
	names := each(dead, func(c category) string { return c.Name })
	return w.found(remark, "flag.dead", float64(len(dead)), w.Say("finding.dead", w.List(names, mostSkillsNamed)))
}

func (w *writer) disorderedCategories(it *item) *finding {
	for score, c := range it.Categories {
		if c.weaker {
			return w.found(warning, "flag.disordered", 1, w.Say("finding.weaker", c.Name, it.Categories[score-1].Name))
		}
	}
	for score, c := range it.Categories {
		// The score between two reversed thresholds is the one that is squeezed out. A dead one has its own finding.
		if c.reversed && !it.Categories[score-1].dead {
			return w.found(warning, "flag.disordered", 0, w.Say("finding.reversed", it.Categories[score-1].Name))
		}
	}
	return nil
}
