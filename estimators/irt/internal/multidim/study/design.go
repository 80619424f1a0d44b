package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// design has scales of length items each. With general, they are testlets within one more dimension.
type design struct {
	name                    string
	kind                    irt.Kind
	scales, length, persons int
	correlation             model.Number
	general                 bool
	// skipped is the share of the items that a person is not given.
	skipped float64
}

var designs = []design{
	{
		name:        "5 scales of 8, r = 0.6, 2,000 persons",
		kind:        irt.TwoPL,
		scales:      5,
		length:      8,
		persons:     2000,
		correlation: 0.6,
	},
	{
		name: "the same, 60% not given",
		kind: irt.TwoPL, scales: 5, length: 8, persons: 2000, correlation: 0.6, skipped: 0.6,
	},
	{
		name:        "3 graded scales of 3, r = 0.9, 1,000",
		kind:        irt.GRM,
		scales:      3,
		length:      3,
		persons:     1000,
		correlation: 0.9,
	},
	{
		name:        "3PL, 2 scales of 15, r = 0.7, 2,000",
		kind:        irt.ThreePL,
		scales:      2,
		length:      15,
		persons:     2000,
		correlation: 0.7,
	},
	{name: "bifactor, 3 of 5, graded, 1,000", kind: irt.GRM, scales: 3, length: 5, persons: 1000, general: true},
	{name: "Rasch, 6 testlets of 4, 1,000", kind: irt.Rasch, scales: 6, length: 4, persons: 1000, general: true},
	{name: "3 scales of 8, r = 0.6, 60 persons", kind: irt.TwoPL, scales: 3, length: 8, persons: 60, correlation: 0.6},
}

// bank draws slopes from a log-normal distribution with the median 1.2, and difficulties from N(0, 0.8²).
func (d design) bank(random *rand.Rand) (*irt.Model, error) {
	var population irt.Population
	if d.general {
		population.Dimensions = []irt.Dimension{{Name: "general", SD: 1}}
	}
	for scale := range d.scales {
		population.Dimensions = append(population.Dimensions, irt.Dimension{Name: fmt.Sprint(scale), SD: 1})
		for other := scale + 1; other < d.scales && !d.general; other++ {
			pair := irt.Correlation{Dimension: fmt.Sprint(scale), Other: fmt.Sprint(other), Correlation: d.correlation}
			population.Correlations = append(population.Correlations, pair)
		}
	}
	items := make([]irt.Item, d.scales*d.length)
	for i := range items {
		it := irt.NewItem(response.IntegerID(int64(i)), d.kind, 1)
		if d.general {
			it.Loadings = []irt.Loading{{Dimension: "general"}}
		}
		it.Loadings = append(it.Loadings, irt.Loading{Dimension: fmt.Sprint(i % d.scales)})
		for k := range it.Loadings {
			it.Loadings[k].A = model.Number(1.2 * math.Exp(0.25*random.NormFloat64()))
			if d.kind == irt.Rasch {
				it.Loadings[k].A = 1
			}
		}
		it.B = model.Number(0.8 * random.NormFloat64())
		switch d.kind {
		case irt.GRM:
			it.Steps = []model.Number{it.B - 0.8, it.B, it.B + 0.8}
		case irt.ThreePL:
			it.C = model.Number(0.12 + 0.16*random.Float64())
		}
		items[i] = it
	}
	return irt.NewModel(items, population)
}

// simulate returns the answers, and each person's abilities by name.
func (d design) simulate(job *work.Job, m *irt.Model, random *rand.Rand) (*response.Data, []map[string]float64, error) {
	examinee, err := m.Examinee()
	if err != nil {
		return nil, nil, err
	}
	data := &response.Data{Items: m.Catalog().IDs, Persons: make([]response.ID, d.persons)}
	var abilities []map[string]float64
	for range d.persons {
		examinee.Draw(random)
		abilities = append(abilities, examinee.Truth().(map[string]float64))
		var answers []response.Cell
		for item := range m.Items {
			if chances := examinee.Chance(item); random.Float64() >= d.skipped {
				score := model.Pick(floats.CumSum(chances, chances), random)
				answers = append(answers, response.NewCell(item, score))
			}
		}
		data.Answers = append(data.Answers, answers)
	}
	return data, abilities, data.Count(job)
}
