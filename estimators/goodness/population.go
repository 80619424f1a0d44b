package goodness

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// population is the answers to one block of a model, and that block's population
// on a list of points. It gives what the model expects of several items together.
type population struct {
	response.Part
	// bank is the model's index of each of the part's items.
	bank    []int
	catalog *model.Catalog
	space   model.Space
}

// A model that does not list its points has its population sampled. The sample
// adds to a statistic's variance in the ratio of persons to points, times the small
// share of an answer's variance that lies between the points.
const (
	pointsPerPerson = 2
	leastPoints     = 1 << 12
	mostPoints      = 1 << 15
)

// populations returns one for each block. It has none where a sample could not
// stand for the groups, or where the chances depend on the rater too.
func populations(job *work.Job, matched *model.Matched) (all []population, _ error) {
	catalog := matched.Model.Catalog()
	for _, block := range matched.Blocks {
		all = append(all, population{Part: block.Part, bank: block.Bank, catalog: catalog, space: block.Space})
	}
	if _, rated := matched.Posterior.(model.Rated); all != nil || rated {
		return all, nil
	}
	// An item with few answers enters no statistic of several items.
	into := make([]int, len(matched.Bank))
	persons := matched.Respondents()
	var bank []int
	for item, inBank := range matched.Bank {
		if inBank >= 0 && enough(float64(matched.Data.Tallies[item].N), persons) {
			bank = append(bank, inBank)
		} else {
			into[item] = -1
		}
	}
	space, err := samplePopulation(job, matched, bank)
	if space == nil || err != nil {
		return nil, err
	}
	return []population{{Part: matched.Data.Split(into, 1)[0], bank: bank, catalog: catalog, space: space}}, nil
}

func samplePopulation(job *work.Job, matched *model.Matched, items []int) (model.Space, error) {
	// Thousands of items get fewer points, so that their tables stay under about 200 MiB.
	const mostEntries = 1 << 23
	points := min(max(leastPoints, pointsPerPerson*len(matched.N)), mostPoints,
		max(leastPoints/4, mostEntries/(len(items)+1)))
	if quadrature, ok := matched.Model.(model.Quadrature); ok {
		return quadrature.Quadrature(job, matched, points)
	}
	if items == nil || len(matched.Data.Groups) > 1 {
		return nil, nil
	}
	examinee, err := matched.Model.Examinee()
	if err != nil {
		return nil, err
	}
	space := sample{points: points, probabilities: map[int]engine.Table{}}
	for _, item := range items {
		categories := matched.Model.Catalog().Categories[item]
		if err := job.Hold(8*float64(categories*points), "a sample of the population"); err != nil {
			return nil, err
		}
		space.probabilities[item] = engine.NewTable(categories, points)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for point := 0; point < points && job.Err() == nil; point++ {
		examinee.Draw(random)
		for _, item := range items {
			p := space.probabilities[item]
			for score, chance := range examinee.Chance(item) {
				p.Row(score)[point] = chance
			}
		}
	}
	return space, job.Err()
}

// sample is a [model.Space] whose points are simulated persons.
type sample struct {
	points        int
	probabilities map[int]engine.Table
}

func (s sample) Points() int { return s.points }

func (s sample) Population(_ int, dst []float64) {
	copy(dst, slices.Repeat([]float64{1 / float64(s.points)}, s.points))
}

func (s sample) Probabilities(item int, dst engine.Table) {
	copy(dst.Values, s.probabilities[item].Values)
}

func (sample) Coordinates() ([]int, engine.Table) { return nil, engine.Table{} }

// probabilities returns a row for each score of an item of the part.
func (p population) probabilities(item int) engine.Table {
	table := engine.NewTable(p.catalog.Categories[p.bank[item]], p.space.Points())
	p.space.Probabilities(p.bank[item], table)
	return table
}

// shares returns each point's share among some persons, going by their groups alone.
func (p population) shares(persons form.Form) []float64 {
	shares := make([]float64, p.space.Points())
	own := make([]float64, len(shares))
	weight := persons.Weight(p.Data)
	for _, members := range persons.ByGroup(p.Data) {
		p.space.Population(p.GroupOf(int(members[0])), own)
		floats.AddScaled(shares, members.Weight(p.Data)/weight, own)
	}
	return shares
}
