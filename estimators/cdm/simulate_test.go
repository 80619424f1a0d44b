package cdm

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// tester is what both testing and rapid give a test.
type tester interface {
	Helper()
	Fatal(...any)
}

func newJob() *work.Job { return work.New(context.Background()) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func attributeName(attribute int) string { return fmt.Sprintf("A%02d", attribute) }

type chanceFunc func(item, pattern, attributes int) float64

// itemsOf returns a G-DINA item for each Q-vector, which is a bit set.
func itemsOf(vectors []int, chance chanceFunc) []Item {
	items := make([]Item, len(vectors))
	for i, vector := range vectors {
		var names []string
		for bit := range bits.Len(uint(vector)) {
			if vector>>bit&1 == 1 {
				names = append(names, attributeName(bit))
			}
		}
		items[i] = NewItem(response.IntegerID(int64(i)), GDINA, "", names)
		for pattern := range items[i].Patterns {
			items[i].Patterns[pattern].P = model.Number(chance(i, pattern, len(names)))
		}
		items[i].Derive()
	}
	return items
}

// bankOf puts the items of some Q-vectors in a uniform population.
func bankOf(vectors []int, chance chanceFunc) *Model {
	return must(must(NewModel(itemsOf(vectors, chance), Population{})).WithClasses(newJob(), Uniform, nil))
}

// abilityOf returns a higher-order population whose intercepts run from −1 to 1.
func abilityOf(attributes int, slope model.Number, route Route) Population {
	p := Population{Kind: ByAbility, Classes: HigherOrder, Route: route}
	for k := range attributes {
		intercept := model.Number(k%5-2) / 2
		p.Attributes = append(p.Attributes, Attribute{Name: attributeName(k), Slope: &slope, Intercept: &intercept})
	}
	return p
}

func dinaChance(guess, slip float64) chanceFunc {
	return func(_, pattern, attributes int) float64 {
		return guess + (1-slip-guess)*float64(DINA.Gate(attributes, pattern))
	}
}

// kindChance rises from 0.15 to 0.85 as the kind says.
func kindChance(kind Kind) chanceFunc {
	link := kind.Link("")
	return func(_, pattern, attributes int) float64 {
		share := float64(bits.OnesCount(uint(pattern))) / float64(attributes)
		if kind.Gated() {
			share = float64(kind.Gate(attributes, pattern))
		}
		p, _ := link.Invert(link.Apply(0.15) + share*(link.Apply(0.85)-link.Apply(0.15)))
		return p
	}
}

var threeAttributes = []int{1, 2, 4, 1, 2, 4, 1, 2, 4, 3, 5, 6, 7}

// ring gives each attribute some items of its own, and one with the next attribute.
func ring(attributes, alone int) (vectors []int) {
	for bit := range attributes {
		for range alone {
			vectors = append(vectors, 1<<bit)
		}
		vectors = append(vectors, 1<<bit|1<<((bit+1)%attributes))
	}
	return vectors
}

func simulate(bank *Model, persons int, seed uint64) *response.Data {
	random := rand.New(rand.NewPCG(seed, 1))
	data := &response.Data{Items: bank.catalog.IDs, Persons: make([]response.ID, persons)}
	examinee := must(bank.Examinee())
	for range persons {
		examinee.Draw(random)
		answers := make([]response.Cell, len(bank.Items))
		for item := range answers {
			chances := examinee.Chance(item)
			answers[item] = response.NewCell(item, model.Pick(floats.CumSum(chances, chances), random))
		}
		data.Answers = append(data.Answers, answers)
	}
	return must(data, data.Count(newJob()))
}

func mustFit(t tester, data *response.Data, bank *Model, options FitOptions) *Model {
	t.Helper()
	m, err := Fit(newJob(), data, bank.QMatrix(), options)
	if err != nil || !*m.Converged {
		t.Fatal("no fit: ", err)
	}
	return m
}

func match(m *Model, data *response.Data) *model.Matched { return must(model.Match(newJob(), m, data)) }

// forSeeds runs a check on twenty seeds.
func forSeeds(t *testing.T, check func(seed uint64)) {
	t.Helper()
	for seed := range uint64(20) {
		check(seed)
	}
}
