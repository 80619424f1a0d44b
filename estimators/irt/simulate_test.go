package irt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func randomBank(t testing.TB, random *rand.Rand, kind Kind, size int) *Model {
	items := make([]Item, size)
	for i := range items {
		it := NewItem(response.IntegerID(int64(i)), kind, 1)
		it.A, it.B = model.Number(math.Exp(0.15+0.25*random.NormFloat64())), model.Number(3*random.Float64()-1.5)
		switch {
		case kind.Polytomous():
			it.Steps = []model.Number{it.B/2 - 1, it.B / 2, it.B/2 + 1}
		case kind == ThreePL:
			it.C = model.Number(0.12 + 0.2*random.Float64())
		}
		if kind.model().Slope != itemmodel.Own {
			it.A = 1
		}
		it.Derive()
		items[i] = it
	}
	m, err := NewModel(items, Normal(0, 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// design picks a person's next item from their answers so far, or −1 to stop.
type design func(random *rand.Rand, bank *Model, person int, given []response.Cell) int

func complete(_ *rand.Rand, bank *Model, _ int, given []response.Cell) int {
	if len(given) == len(bank.Items) {
		return -1
	}
	return len(given)
}

// booklets are overlapping runs of two fifths of the bank.
func booklets(_ *rand.Rand, bank *Model, person int, given []response.Cell) int {
	if n := len(bank.Items); len(given) < 2*n/5 {
		return (person%5*n/5 + len(given)) % n
	}
	return -1
}

// adaptive steps up after a high score and down after a low one, for half of the bank or 20 items.
func adaptive(random *rand.Rand, bank *Model, _ int, given []response.Cell) int {
	if len(given) == min(20, len(bank.Items)/2) {
		return -1
	}
	aim, best := 0.6*random.NormFloat64(), -1
	for k, cell := range given {
		aim += (2*float64(cell.Score())/float64(bank.curves[cell.Item()].Steps) - 1) * 1.5 / float64(k+2)
	}
	for i, item := range bank.Items {
		unseen := !slices.ContainsFunc(given, func(c response.Cell) bool { return c.Item() == i })
		if unseen && (best < 0 || math.Abs(float64(item.B)-aim) < math.Abs(float64(bank.Items[best].B)-aim)) {
			best = i
		}
	}
	return best
}

func simulate(t testing.TB, random *rand.Rand, bank *Model, persons int, next design) *response.Data {
	data := &response.Data{Items: bank.catalog.IDs, Persons: make([]response.ID, persons), Answers: make([][]response.Cell, persons)}
	examinee, _ := bank.Examinee()
	for person := range persons {
		examinee.Draw(random)
		for item := next(random, bank, person, nil); item >= 0; item = next(random, bank, person, data.Answers[person]) {
			score, u := 0, random.Float64()
			for chances := examinee.Chance(item); u > chances[score] && score+1 < len(chances); score++ {
				u -= chances[score]
			}
			data.Answers[person] = append(data.Answers[person], response.NewCell(item, score))
		}
	}
	if err := data.Count(work.New(t.Context())); err != nil {
		t.Fatal(err)
	}
	return data
}

func modelsOf(kind Kind) Models {
	models, _ := ParseModels(string(kind))
	return models
}

func mustFit(t testing.TB, data *response.Data, options FitOptions) *Model {
	t.Helper()
	m, err := Fit(work.New(t.Context()), data, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}
