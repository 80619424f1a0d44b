package scenario

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Design is a testing programme.
type Design struct {
	Attributes, BankSize, TestLength, Persons int
	// Correlation is that of the normal variables which, cut at 0, give the attributes.
	Correlation float64
	Bank        Items
}

// Exam is a bank, and persons who have taken an adaptive test from it.
type Exam struct {
	Bank       *cdm.Model
	Attributes []string
	Profiles   []int

	job     *work.Job
	random  *rand.Rand
	answers *response.Data
}

// Give draws a bank and persons. Each gets an item at random, and the rest by PWKL.
func (d Design) Give(seed uint64) (e *Exam, err error) {
	e = &Exam{job: work.New(context.Background()), random: rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15*seed))}
	population := cdm.Population{Classes: cdm.Estimated}
	for i := range d.Attributes {
		e.Attributes = append(e.Attributes, "A"+strconv.Itoa(i+1))
		population.Attributes = append(population.Attributes, cdm.Attribute{Name: e.Attributes[i], Prevalence: 0.5})
	}
	population.Blocks = []cdm.Block{{Attributes: e.Attributes, Proportions: d.proportions()}}
	if e.Bank, err = cdm.NewModel(d.Bank.Draw(e.random, e.Attributes, "old", d.BankSize), population); err != nil {
		return nil, err
	}
	e.answers = &response.Data{Items: e.Bank.Catalog().IDs, Answers: make([][]response.Cell, d.Persons)}
	profiles := distuv.NewCategorical(population.Blocks[0].Proportions, e.random)
	for person := range d.Persons {
		e.Profiles, e.answers.Persons = append(e.Profiles, int(profiles.Rand())), append(e.answers.Persons, response.IntegerID(int64(person+1)))
		item := e.random.IntN(d.BankSize)
		e.answer(e.answers, person, item, &e.Bank.Items[item])
	}
	for step := 1; step < d.TestLength && err == nil; step++ {
		err = e.giveNext()
	}
	return e, err
}

// proportions integrates over the factor that the attributes share.
func (d Design) proportions() []float64 {
	shares := make([]float64, 1<<d.Attributes)
	for factor := -5.0; factor <= 5; factor += 0.25 {
		mastery := distuv.UnitNormal.CDF(factor * math.Sqrt(d.Correlation/(1-d.Correlation)))
		for profile := range shares {
			share := distuv.UnitNormal.Prob(factor)
			for bit := range d.Attributes {
				share *= [2]float64{1 - mastery, mastery}[profile>>bit&1]
			}
			shares[profile] += share
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

func (e *Exam) answer(data *response.Data, person, item int, it *cdm.Item) {
	score := 0
	if e.random.Float64() < Chance(it, e.Attributes, e.Profiles[person]) {
		score = 1
	}
	data.Answers[person] = append(data.Answers[person], response.NewCell(item, score))
}

func (e *Exam) giveNext() error {
	if err := e.answers.Count(e.job); err != nil {
		return err
	}
	matched, err := model.Match(e.job, e.Bank, e.answers)
	if err != nil {
		return err
	}
	choices, err := assess.Next(e.job, matched, assess.Selection{Rule: assess.PWKL, Top: 1, Eligible: e.Bank.Catalog().Usable()})
	for _, c := range choices {
		e.answer(e.answers, c.Person, c.Item, &e.Bank.Items[c.Item])
	}
	return err
}

// Write draws new items.
func (e *Exam) Write(spec Items, n int) []cdm.Item {
	return spec.Draw(e.random, e.Attributes, "new", n)
}

// Seed gives each new item to so many persons at random, and returns the
// answers, old and new, of everyone who got one.
func (e *Exam) Seed(items []cdm.Item, takers int) (*response.Data, error) {
	data := &response.Data{Persons: e.answers.Persons, Items: slices.Clone(e.answers.Items), Answers: make([][]response.Cell, len(e.Profiles))}
	for i := range items {
		for _, person := range e.random.Perm(len(e.Profiles))[:takers] {
			if data.Answers[person] == nil {
				data.Answers[person] = slices.Clone(e.answers.Answers[person])
			}
			e.answer(data, person, len(data.Items), &items[i])
		}
		data.Items = append(data.Items, items[i].ID)
	}
	return data, data.Count(e.job)
}
