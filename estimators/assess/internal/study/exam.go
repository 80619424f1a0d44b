package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

const bankSize, testLength = 300, 20

// areaShares is the blueprint. Each area has a third of the bank.
var areaShares = []float64{0.5, 0.3, 0.2}

// plan is the constraints on a test, and how its candidates arrive.
type plan struct {
	cap       float64 // 0 for none
	blueprint bool
	// sitting is the number who sit together; 0 is all. They know of the earlier ones by a log, or by shares.
	sitting  int
	asShares bool
}

// outcome is what came of a plan.
type outcome struct {
	// exposure is the largest share of candidates who had one item, and unused the share of items that nobody had.
	exposure, unused float64
	// offBlueprint is the most items by which an area of any test missed its share.
	offBlueprint float64
	// rmse is that of the EAPs.
	rmse float64
}

// exam is the state of one run.
type exam struct {
	plan
	bank      *irt.Model
	selection assess.Selection
	random    *rand.Rand
	// The candidates so far.
	given   map[string][]int
	counts  []float64
	squares float64
	outcome outcome
}

func (p plan) run(candidates int, seed uint64) (outcome, error) {
	e := &exam{plan: p, random: rand.New(rand.NewPCG(seed, 3)), given: map[string][]int{}}
	e.counts = make([]float64, bankSize)
	if err := e.makeBank(); err != nil {
		return outcome{}, err
	}
	for len(e.given) < candidates {
		if err := e.sit(cmp.Or(p.sitting, candidates)); err != nil {
			return outcome{}, err
		}
	}
	for _, count := range e.counts {
		if count == 0 {
			e.outcome.unused += 1.0 / bankSize
		}
	}
	e.outcome.exposure = slices.Max(e.counts) / float64(candidates)
	e.outcome.rmse = math.Sqrt(e.squares / float64(candidates))
	return e.outcome, nil
}

func (e *exam) makeBank() (err error) {
	items := make([]irt.Item, bankSize)
	rows := make([]assess.BlueprintRow, bankSize)
	for j := range items {
		items[j] = irt.NewItem(response.IntegerID(int64(j)), "2pl", 1)
		items[j].A = model.Number(1.2 * math.Exp(0.3*e.random.NormFloat64()))
		items[j].B = model.Number(e.random.NormFloat64())
		area := j % len(areaShares)
		rows[j] = assess.BlueprintRow{Item: items[j].ID, Area: response.IntegerID(int64(area)), Share: areaShares[area]}
	}
	e.selection.Top = 1
	e.bank, err = irt.NewModel(items, irt.Normal(0, 1))
	if err == nil && e.blueprint {
		e.selection.Blueprint, err = assess.NewBlueprint(e.bank.Catalog(), rows)
	}
	return err
}

func (e *exam) exposure() *assess.Exposure {
	if e.cap == 0 {
		return nil
	}
	if !e.asShares {
		return &assess.Exposure{Cap: e.cap, Given: e.given}
	}
	shares := make([]float64, bankSize)
	for item, count := range e.counts {
		shares[item] = count / float64(max(1, len(e.given)))
	}
	return &assess.Exposure{Cap: e.cap, Shares: shares}
}

// sit takes some new candidates through the test together.
func (e *exam) sit(candidates int) error {
	job := work.New(context.Background())
	job.Threads = 1 // the steps are too small to share
	e.selection.Exposure = e.exposure()
	data := &response.Data{Items: e.bank.Catalog().IDs, Answers: make([][]response.Cell, candidates)}
	thetas := make([]float64, candidates)
	for person := range thetas {
		thetas[person] = e.random.NormFloat64()
		data.Persons = append(data.Persons, response.IntegerID(int64(len(e.given)+person)))
	}
	for range testLength {
		matched, err := e.match(job, data)
		if err != nil {
			return err
		}
		choices, err := assess.Next(job, matched, e.selection)
		if err != nil {
			return err
		}
		for _, choice := range choices {
			cell := response.NewCell(choice.Item, e.answer(thetas[choice.Person], choice.Item))
			data.Answers[choice.Person] = append(data.Answers[choice.Person], cell)
		}
	}
	return e.record(job, data, thetas)
}

func (e *exam) match(job *work.Job, data *response.Data) (*model.Matched, error) {
	if err := data.Count(job); err != nil {
		return nil, err
	}
	return model.Match(job, e.bank, data)
}

func (e *exam) answer(theta float64, item int) int {
	a := float64(e.bank.Items[item].A)
	b := float64(e.bank.Items[item].B)
	if e.random.Float64() < 1/(1+math.Exp(-a*(theta-b))) {
		return 1
	}
	return 0
}

func (e *exam) record(job *work.Job, data *response.Data, thetas []float64) error {
	matched, err := e.match(job, data)
	if err != nil {
		return err
	}
	moments, err := matched.Moments(job)
	if err != nil {
		return err
	}
	for person, theta := range thetas {
		e.squares += math.Pow(moments.Means(person)[0]-theta, 2)
		var items []int
		inArea := make([]float64, len(areaShares))
		for _, cell := range data.Answers[person] {
			items = append(items, cell.Item())
			e.counts[cell.Item()]++
			inArea[cell.Item()%len(areaShares)]++
		}
		e.given[data.Persons[person].Key()] = items
		for area, share := range areaShares {
			e.outcome.offBlueprint = max(e.outcome.offBlueprint, math.Abs(inArea[area]-share*testLength))
		}
	}
	return nil
}
