package assess

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Evaluation says how well a model predicted hidden answers. The figures are weighted by the persons' weights.
type Evaluation struct {
	// N is the number of hidden answers to items of the model.
	N int
	// LogLoss is the mean of −ln P(the score given).
	LogLoss float64
	// AUC is the chance that a right answer had a higher prediction than a
	// wrong one, on the items scored 0 or 1. It is NaN without both.
	AUC float64
	// RMSE is the root mean square of the score less the expected score.
	RMSE float64
	// Accuracy is the share of answers that had the most probable score.
	Accuracy float64
	// BaselineLogLoss is the log-loss of each item's shares of scores among all its other answers.
	BaselineLogLoss float64
	Flags           response.Flags
}

// Matcher sets responses against the model that is to be evaluated.
type Matcher func(*response.Data) (*model.Matched, error)

// outcome is one hidden answer, and what was predicted of it.
type outcome struct {
	cell     response.Cell
	weight   float64
	chance   float64 // of the score given
	expected float64
	modal    bool // whether the score given was the most probable
}

// Evaluate predicts each hidden answer from the person's visible ones. Under a [model.Tracer]
// it is predicted from all the person's earlier answers, and from no later one.
func Evaluate(job *work.Job, m model.Model, h Holdout, match Matcher) (Evaluation, error) {
	predict := h.predictFromVisible
	if _, inOrder := m.(model.Tracer); inOrder {
		predict = h.predictFromEarlier
	}
	catalog := m.Catalog()
	bank, err := catalog.Locate(h.Data.Items, "the source")
	if err != nil {
		return Evaluation{}, err
	}
	categories := func(item int) int {
		if bank[item] < 0 {
			return response.MaxCategories
		}
		return catalog.Categories[bank[item]]
	}
	if err := h.Data.CheckRange(categories, "the model's item", ""); err != nil {
		return Evaluation{}, err
	}
	hidden := 0
	for _, flags := range h.Hidden {
		for _, isHidden := range flags {
			if isHidden {
				hidden++
			}
		}
	}
	if err := job.Hold(100*float64(hidden), "the predictions"); err != nil {
		return Evaluation{}, err
	}
	byPerson, err := predict(job, match)
	if err != nil {
		return Evaluation{}, err
	}
	outcomes := slices.Concat(byPerson...)
	if len(outcomes) == 0 {
		return Evaluation{}, errors.New("no hidden answer is to an item of the model; " +
			"give more answers in test=, or a larger share in hide=")
	}
	e := summarise(outcomes)
	e.BaselineLogLoss = baselineLogLoss(h.Data, categories, outcomes)
	e.AUC = areaUnderCurve(slices.DeleteFunc(outcomes, func(o outcome) bool { return categories(o.cell.Item()) > 2 }))
	e.Flags = response.UnknownItems.If(e.N < hidden) | response.InSample.If(fittedTo(m.Head(), h.Data))
	return e, nil
}

// fittedTo reports whether a model's record is that of a fit to these very responses, as far as their counts tell.
func fittedTo(head *model.Summary, data *response.Data) bool {
	if head.NPersons == nil || head.NResponses == nil {
		return false
	}
	return *head.NResponses == data.Responses() && *head.NPersons == int(math.Round(data.Respondents()))
}

func (h Holdout) predictFromVisible(job *work.Job, match Matcher) ([][]outcome, error) {
	visible, err := h.visible(job)
	if err != nil {
		return nil, err
	}
	matched, err := match(visible)
	if err != nil {
		return nil, err
	}
	items := slices.DeleteFunc(slices.Clone(matched.Bank), func(item int) bool { return item < 0 })
	tables, err := newFeatureTables(job, matched, items, scoreProbabilities)
	if err != nil {
		return nil, err
	}
	views := work.NewPerWorker(job, tables.newView)
	outcomes := make([][]outcome, len(h.Hidden))
	const personsPerTask = 64
	return outcomes, job.Ranges(len(outcomes), personsPerTask, func(worker, from, to int) {
		view := views.Get(worker)
		for person := from; person < to && job.Err() == nil; person++ {
			outcomes[person] = h.judge(matched, person, func(_, item int) []float64 { return view.of(person, item) })
		}
	})
}

func (h Holdout) predictFromEarlier(job *work.Job, match Matcher) ([][]outcome, error) {
	matched, err := match(h.Data)
	if err != nil {
		return nil, err
	}
	chances, err := matched.Model.(model.Tracer).Trace(job, matched)
	if err != nil {
		return nil, err
	}
	outcomes := make([][]outcome, len(h.Hidden))
	for person := range outcomes {
		outcomes[person] = h.judge(matched, person, func(i, _ int) []float64 {
			return []float64{1 - chances[person][i], chances[person][i]}
		})
	}
	return outcomes, job.Err()
}

// judge holds a person's hidden answers against the probabilities of each
// score, which predict gives for the i-th answer, to an item of the model.
func (h Holdout) judge(matched *model.Matched, person int, predict func(i, item int) []float64) (all []outcome) {
	weight := h.Data.Weight(person)
	for i, cell := range h.Data.Answers[person] {
		item := matched.Bank[cell.Item()]
		if !h.Hidden[person][i] || item < 0 {
			continue
		}
		chances := predict(i, item)
		o := outcome{cell: cell, weight: weight, chance: chances[cell.Score()]}
		o.modal = floats.MaxIdx(chances) == cell.Score()
		for score, chance := range chances {
			o.expected += float64(score) * chance
		}
		all = append(all, o)
	}
	return all
}

// leastChance keeps the loss finite on an answer that the model calls impossible.
const leastChance = 1e-15

func summarise(outcomes []outcome) Evaluation {
	var total, loss, squares, hits float64
	for _, o := range outcomes {
		residual := float64(o.cell.Score()) - o.expected
		total += o.weight
		loss -= o.weight * math.Log(max(o.chance, leastChance))
		squares += o.weight * residual * residual
		if o.modal {
			hits += o.weight
		}
	}
	return Evaluation{N: len(outcomes), LogLoss: loss / total, RMSE: math.Sqrt(squares / total), Accuracy: hits / total}
}

// areaUnderCurve is the Mann–Whitney statistic, in which a tie counts a half. It sorts the outcomes.
func areaUnderCurve(outcomes []outcome) float64 {
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.expected, b.expected) })
	var wins, right, wrong float64
	for len(outcomes) > 0 {
		var tied [2]float64 // the weight of the wrong and of the right answers with one prediction
		for level := outcomes[0].expected; len(outcomes) > 0 && cmp.Compare(outcomes[0].expected, level) == 0; {
			tied[outcomes[0].cell.Score()] += outcomes[0].weight
			outcomes = outcomes[1:]
		}
		wins += tied[1] * (wrong + tied[0]/2)
		wrong += tied[0]
		right += tied[1]
	}
	return wins / (right * wrong)
}

// baselineStrength is the weight, in answers, with which the shares of scores on
// all items steady those of a thin item. Without it one surprise costs infinitely.
const baselineStrength = 4

// baselineLogLoss predicts each outcome from the other answers to its item, as a model that knows nothing of persons.
func baselineLogLoss(data *response.Data, categories func(item int) int, outcomes []outcome) float64 {
	// Items with the same number of categories are pooled. Half an answer keeps each share above 0.
	pooled := map[int][]float64{}
	for item, tally := range data.Tallies {
		n := categories(item)
		if pooled[n] == nil {
			pooled[n] = slices.Repeat([]float64{0.5}, n)
		}
		scores := tally.Scores[:min(n, len(tally.Scores))]
		floats.Add(pooled[n][:len(scores)], scores)
	}
	for _, counts := range pooled {
		floats.Scale(1/floats.Sum(counts), counts)
	}
	var total, loss float64
	for _, o := range outcomes {
		tally := data.Tallies[o.cell.Item()]
		own := min(1, o.weight)
		prior := baselineStrength * pooled[categories(o.cell.Item())][o.cell.Score()]
		chance := (tally.Scores[o.cell.Score()] - own + prior) / (tally.Total() - own + baselineStrength)
		total += o.weight
		loss -= o.weight * math.Log(chance)
	}
	return loss / total
}
