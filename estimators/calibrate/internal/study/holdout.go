package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/calibrate"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// losses is the mean log loss of each method, and last of the published Q-vectors.
// Those are no ground truth, and prediction is a judge that needs none.
type losses [len(methods) + 1]float64

func (l losses) cells(label string) []string {
	cells := []string{label}
	for _, loss := range l {
		cells = append(cells, fmt.Sprintf("%.4f", loss))
	}
	return cells
}

// crossValidate calibrates the hidden items, those where into is −1, on every
// other person, predicts the rest from their old answers, and then swaps the halves.
func crossValidate(bank *cdm.Model, data *response.Data, q *cdm.QMatrix, into []int) (l losses, err error) {
	compared := append(slices.Clone(methods[:]), method{Options: calibrate.Options{Known: q}})
	hidden := func(cell response.Cell) bool { return into[cell.Item()] < 0 }
	for half := range 2 {
		training := &response.Data{Persons: data.Persons, Items: data.Items, Answers: slices.Clone(data.Answers)}
		for person := half; person < len(data.Answers); person += 2 {
			training.Answers[person] = slices.DeleteFunc(slices.Clone(data.Answers[person]), hidden)
		}
		if err := training.Count(oneThread()); err != nil {
			return l, err
		}
		for m, one := range compared {
			grown, err := one.run(bank, training, "")
			if err != nil {
				return l, err
			}
			loss, err := logLoss(grown.Model, training, data)
			if err != nil {
				return l, err
			}
			l[m] += loss / 2
		}
	}
	return l, nil
}

// logLoss averages −log P(answer) over the answers that the whole data have and the training data lack.
func logLoss(grown *cdm.Model, training, whole *response.Data) (float64, error) {
	job := oneThread()
	matched, err := model.Match(job, grown, training)
	if err != nil {
		return 0, err
	}
	predictor, err := assess.NewPredictor(job, matched)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for person, answers := range whole.Answers {
		for _, cell := range answers {
			if !slices.Contains(training.Answers[person], cell) {
				right := predictor.Expected(person, slices.Index(predictor.Items, matched.Bank[cell.Item()]))
				sum -= math.Log([2]float64{1 - right, right}[cell.Score()])
			}
		}
	}
	return sum / float64(whole.Cells-training.Cells), nil
}
