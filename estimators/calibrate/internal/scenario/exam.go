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
	// Leak is what each attribute adds to the chance of success on the items that
	// do not list it. The bank knows nothing of it, and so fits only roughly.
	Leak float64
}

// Exam is a bank, and persons who have taken a test from it.
type Exam struct {
	Bank       *cdm.Model
	Attributes []string
	// Mastered has the attributes of each person.
	Mastered []map[string]bool

	leak    float64
	job     *work.Job
	random  *rand.Rand
	answers *response.Data
}

func (d Design) newExam(seed uint64) *Exam {
	e := &Exam{
		leak:    d.Leak,
		job:     work.New(context.Background()),
		random:  rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15*seed)),
		answers: &response.Data{Answers: make([][]response.Cell, d.Persons)},
	}
	for i := range d.Attributes {
		e.Attributes = append(e.Attributes, "A"+strconv.Itoa(i+1))
	}
	for person := range d.Persons {
		e.answers.Persons = append(e.answers.Persons, response.IntegerID(int64(person+1)))
	}
	return e
}

func (e *Exam) drawBank(d Design, population cdm.Population) (err error) {
	e.Bank, err = cdm.NewModel(d.Bank.Draw(e.random, e.Attributes, "old", d.BankSize), population)
	if err == nil {
		e.answers.Items = e.Bank.Catalog().IDs
	}
	return err
}

// Give draws a bank and persons. Each gets an item at random, and the rest by PWKL.
func (d Design) Give(seed uint64) (*Exam, error) {
	e := d.newExam(seed)
	block := cdm.Block{Attributes: e.Attributes, Proportions: d.proportions()}
	population := cdm.Population{Classes: cdm.Estimated, Blocks: []cdm.Block{block}}
	for _, name := range e.Attributes {
		population.Attributes = append(population.Attributes, cdm.Attribute{Name: name})
	}
	if err := e.drawBank(d, population); err != nil {
		return nil, err
	}
	profiles := distuv.NewCategorical(block.Proportions, e.random)
	for person := range d.Persons {
		e.Mastered = append(e.Mastered, map[string]bool{})
		for _, name := range block.Names(int(profiles.Rand())) {
			e.Mastered[person][name] = true
		}
		item := e.random.IntN(d.BankSize)
		e.answer(e.answers, person, item, &e.Bank.Items[item])
	}
	for range d.TestLength - 1 {
		if err := e.giveNext(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// GiveAtRandom is [Design.Give] for any number of attributes. They rise with
// one ability, whatever the Correlation, and all items are given at random.
func (d Design) GiveAtRandom(seed uint64) (*Exam, error) {
	// With this slope two attributes have a tetrachoric correlation of about 0.4.
	const slope = 1.4
	e := d.newExam(seed)
	population := cdm.Population{Kind: cdm.ByAbility, Classes: cdm.HigherOrder, Route: cdm.Propagation}
	for _, name := range e.Attributes {
		attribute := cdm.Attribute{Name: name, Slope: new(model.Number(slope)), Intercept: new(model.Number(0))}
		population.Attributes = append(population.Attributes, attribute)
	}
	if err := e.drawBank(d, population); err != nil {
		return nil, err
	}
	for person := range d.Persons {
		mastery := 1 / (1 + math.Exp(-slope*e.random.NormFloat64()))
		e.Mastered = append(e.Mastered, map[string]bool{})
		for _, name := range e.Attributes {
			e.Mastered[person][name] = e.random.Float64() < mastery
		}
		for _, item := range e.random.Perm(d.BankSize)[:d.TestLength] {
			e.answer(e.answers, person, item, &e.Bank.Items[item])
		}
	}
	return e, nil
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
	pattern := 0
	for bit, name := range it.Attributes {
		if e.Mastered[person][name] {
			pattern |= 1 << bit
		}
	}
	p := it.Chance(pattern)
	for i := 0; e.leak != 0 && i < len(e.Attributes); i++ {
		switch name := e.Attributes[i]; {
		case slices.Contains(it.Attributes, name):
		case e.Mastered[person][name]:
			p += e.leak / 2
		default:
			p -= e.leak / 2
		}
	}
	score := 0
	if e.random.Float64() < p {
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
	choices, err := assess.Next(e.job, matched, assess.Selection{Rule: assess.PWKL, Top: 1})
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
	data := &response.Data{
		Persons: e.answers.Persons,
		Items:   slices.Clone(e.answers.Items),
		Answers: make([][]response.Cell, len(e.Mastered)),
	}
	for i := range items {
		for _, person := range e.random.Perm(len(e.Mastered))[:takers] {
			if data.Answers[person] == nil {
				data.Answers[person] = slices.Clone(e.answers.Answers[person])
			}
			e.answer(data, person, len(data.Items), &items[i])
		}
		data.Items = append(data.Items, items[i].ID)
	}
	return data, data.Count(e.job)
}
