package irt

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// benchmarkBank has every figure that a fit reports.
func benchmarkBank(b *testing.B, kind Kind, size int) *Model {
	random := rand.New(rand.NewPCG(1, 2))
	items := make([]Item, size)
	for i := range items {
		item := NewItem(response.IntegerID(int64(i)), kind, 1)
		item.N = new(20)
		item.Mean = model.Number(random.Float64())
		item.A = model.Number(0.6 + 1.2*random.Float64())
		item.B = model.Number(random.NormFloat64())
		item.C = 0
		if kind == ThreePL {
			item.C = 0.2
		}
		item.SEA = model.Number(random.Float64())
		item.SEB = model.Number(random.Float64())
		items[i] = item
	}
	m, err := NewModel(items, Normal(0, 1))
	if err != nil {
		b.Fatal(err)
	}
	return m
}

// benchmarkAnswers gives each person a run of the bank's items.
func benchmarkAnswers(b *testing.B, m *Model, persons, length int) *response.Data {
	random := rand.New(rand.NewPCG(3, 4))
	data := &response.Data{Items: m.catalog.IDs}
	for person := range persons {
		theta := random.NormFloat64()
		first := random.IntN(len(m.Items))
		cells := make([]response.Cell, length)
		for k := range cells {
			index := (first + 7*k) % len(m.Items)
			item := &m.Items[index]
			curve, _ := NewLogistic(float64(item.A), float64(item.B), float64(item.C), 1)
			cells[k] = response.NewCell(index, 0)
			if chance, _ := curve.At(theta); random.Float64() < chance {
				cells[k] = response.NewCell(index, 1)
			}
		}
		data.Persons = append(data.Persons, response.IntegerID(int64(person)))
		data.Answers = append(data.Answers, cells)
	}
	if err := data.Count(benchmarkJob()); err != nil {
		b.Fatal(err)
	}
	return data
}

func benchmarkJob() *work.Job {
	job := work.New(context.Background())
	job.Threads = 1
	return job
}

func BenchmarkWrite50000Items(b *testing.B) {
	m := benchmarkBank(b, TwoPL, 50_000)
	for b.Loop() {
		if _, err := m.MarshalJSON(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse50000Items(b *testing.B) {
	text, _ := benchmarkBank(b, TwoPL, 50_000).MarshalJSON()
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}

// Each design has a million answers.
func BenchmarkScore(b *testing.B) {
	for _, design := range []struct {
		name          string
		kind          Kind
		items, length int
	}{
		{"form", TwoPL, 50, 50}, {"form3pl", ThreePL, 50, 50}, {"thin", TwoPL, 50_000, 80},
		{"thin3pl", ThreePL, 50_000, 80},
	} {
		m := benchmarkBank(b, design.kind, design.items)
		data := benchmarkAnswers(b, m, 1_000_000/design.length, design.length)
		for _, method := range []Method{EAP, ML, WLE} {
			b.Run(design.name+"/"+string(method), func(b *testing.B) {
				for b.Loop() {
					if _, err := m.Score(benchmarkJob(), data, nil, method); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkScoreTable5000Items(b *testing.B) {
	for _, kind := range []Kind{TwoPL, ThreePL} {
		m := benchmarkBank(b, kind, 5000)
		for _, method := range []Method{EAP, WLE, TCC} {
			b.Run(string(kind)+"/"+string(method), func(b *testing.B) {
				for b.Loop() {
					if _, err := m.ScoreTable(benchmarkJob(), m.catalog.Usable(), method, false); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
