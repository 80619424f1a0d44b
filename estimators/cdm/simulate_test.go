package cdm

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// bankOf returns an item for each Q-vector, a bit set, in a uniform population.
func bankOf(t testing.TB, vectors []int, chance func(item, pattern, attributes int) float64) *Model {
	items := make([]Item, len(vectors))
	for i, vector := range vectors {
		var names []string
		for bit := range MaxAttributes {
			if vector>>bit&1 == 1 {
				names = append(names, fmt.Sprintf("A%02d", bit))
			}
		}
		items[i] = NewItem(response.IntegerID(int64(i)), GDINA, "", names)
		for pattern := range items[i].Patterns {
			items[i].Patterns[pattern].P = model.Number(chance(i, pattern, len(names)))
		}
	}
	m, err := NewModel(items, Population{})
	if err == nil {
		m, err = m.WithClasses(work.New(t.Context()), Uniform, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func dinaChance(guess, slip float64) func(item, pattern, attributes int) float64 {
	return func(_, pattern, attributes int) float64 {
		return guess + (1-slip-guess)*float64(gate(DINA, attributes, pattern))
	}
}

func simulate(t testing.TB, bank *Model, persons int, seed uint64) *response.Data {
	random := rand.New(rand.NewPCG(seed, 1))
	data := &response.Data{Items: bank.catalog.IDs, Persons: make([]response.ID, persons), Answers: make([][]response.Cell, persons)}
	examinee, _ := bank.Examinee()
	for person := range persons {
		examinee.Draw(random)
		for item := range bank.Items {
			score := 0
			if random.Float64() < examinee.Chance(item)[1] {
				score = 1
			}
			data.Answers[person] = append(data.Answers[person], response.NewCell(item, score))
		}
	}
	if err := data.Count(work.New(t.Context())); err != nil {
		t.Fatal(err)
	}
	return data
}

func mustFit(t testing.TB, data *response.Data, bank *Model, options FitOptions) *Model {
	t.Helper()
	m, err := Fit(work.New(t.Context()), data, bank.QMatrix(), options)
	if err != nil || !*m.Converged {
		t.Fatal("no fit: ", err)
	}
	return m
}
