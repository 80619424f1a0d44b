package cdm

import (
	"testing"

	"github.com/psyql/psyql/estimators/response"
)

// A learner with 100 answers, on a bank of 18,000 items and 120 attributes.
func BenchmarkMasteryOfOneLearner(b *testing.B) {
	items := make([]Item, 18_000)
	data := &response.Data{Persons: make([]response.ID, 1), Answers: make([][]response.Cell, 1)}
	for i := range items {
		names := []string{attributeName(i % 120)}
		if i%7 == 0 {
			names = append(names, attributeName((i+1)%120))
		}
		items[i] = NewItem(response.IntegerID(int64(i)), DINA, "", names)
		items[i].Guess = 0.2
		items[i].Slip = 0.1
		items[i].Derive()
		if i%181 == 0 {
			data.Answers[0] = append(data.Answers[0], response.NewCell(len(data.Items), i%2))
			data.Items = append(data.Items, items[i].ID)
		}
	}
	m := must(NewModel(items, abilityOf(120, 1.5, Propagation)))
	must(data, data.Count(newJob()))
	match(m, data)
	for b.Loop() {
		must(Masteries(newJob(), match(m, data)))
	}
}
