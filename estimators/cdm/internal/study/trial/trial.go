// Package trial simulates a test, fits it with the defaults, and holds what the fit claims against the truth.
// Its generators are unlike the model and its priors on purpose.
package trial

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Design is one cell of the study.
type Design struct {
	Persons, Attributes int
	// AnswersPerItem, unless it is 0, draws each person's test from a bank so large that an item gets about so many.
	AnswersPerItem int
	// Kind is DINA or GDINA, both for the truth and for the fit.
	Kind cdm.Kind
	// Groups, unless it is 0, divides the persons into groups that are up to an SD apart.
	Groups int
}

// A test has this many items for each attribute: half need it alone, and half with one or two others.
const itemsPerAttribute = 6

// exam is simulated answers, and the truth behind them.
type exam struct {
	data    *response.Data
	q       *cdm.QMatrix
	chances [][]float64 // by item and pattern
	held    [][]bool    // by person and attribute
}

func (d Design) simulate(job *work.Job, seed uint64) (*exam, error) {
	random := rand.New(rand.NewPCG(seed, uint64(d.Persons*100+d.Attributes)))
	e := &exam{data: &response.Data{Persons: make([]response.ID, d.Persons)}, q: &cdm.QMatrix{}}
	for attribute := range d.Attributes {
		e.q.Attributes = append(e.q.Attributes, fmt.Sprint("A", attribute))
	}
	length := itemsPerAttribute * d.Attributes
	forms := 1
	if d.AnswersPerItem > 0 {
		forms = max(1, d.Persons/d.AnswersPerItem)
	}
	for item := range forms * length {
		d.addItem(e, item%length, random)
	}
	e.data.Items = e.q.Items
	for group := range d.Groups {
		e.data.Groups = append(e.data.Groups, response.IntegerID(int64(group)))
	}
	population := newPopulation(d.Attributes, seed, random)
	for person := range d.Persons {
		shift := 0.0
		if d.Groups > 0 {
			e.data.Group = append(e.data.Group, int32(person%d.Groups))
			shift = float64(person%d.Groups)/float64(d.Groups) - 0.5
		}
		e.held = append(e.held, population.draw(shift, random))
		answers := make([]response.Cell, length)
		for place := range answers {
			item := place + length*random.IntN(forms)
			score := 0
			if random.Float64() < e.chance(person, item) {
				score = 1
			}
			answers[place] = response.NewCell(item, score)
		}
		e.data.Answers = append(e.data.Answers, answers)
	}
	return e, e.data.Count(job)
}

func (e *exam) chance(person, item int) float64 {
	pattern := 0
	for i, attribute := range e.q.Needs[item] {
		if e.held[person][attribute] {
			pattern |= 1 << i
		}
	}
	return e.chances[item][pattern]
}

// addItem draws guess and slip uniformly from 0.05 to 0.35. A G-DINA item rises between them by random amounts.
func (d Design) addItem(e *exam, place int, random *rand.Rand) {
	needs := []int{place % d.Attributes}
	if place >= itemsPerAttribute/2*d.Attributes {
		for range 1 + random.IntN(2) {
			needs = append(needs, random.IntN(d.Attributes))
		}
	}
	needs = slices.Compact(slices.Sorted(slices.Values(needs)))
	low := 0.05 + 0.3*random.Float64()
	high := 0.95 - 0.3*random.Float64()
	chances := slices.Repeat([]float64{low}, 1<<len(needs))
	for pattern := 1; d.Kind == cdm.GDINA && pattern < len(chances); pattern++ {
		for bit := 1; bit <= pattern; bit *= 2 {
			chances[pattern] = max(chances[pattern], chances[pattern&^bit])
		}
		chances[pattern] += (high - chances[pattern]) * random.Float64() * random.Float64()
	}
	chances[len(chances)-1] = high
	e.q.Items = append(e.q.Items, response.IntegerID(int64(len(e.q.Items))))
	e.q.Needs = append(e.q.Needs, needs)
	e.chances = append(e.chances, chances)
}

// population cuts normal variables that load on a general factor and on one of two
// others. By the seed the loadings are nil, moderate or high, and prevalences run from 0.2 to 0.8.
type population struct {
	general, specific float64
	thresholds        []float64
}

func newPopulation(attributes int, seed uint64, random *rand.Rand) population {
	p := [3]population{{}, {general: 0.5, specific: 0.5}, {general: 0.8, specific: 0.35}}[seed%3]
	for range attributes {
		p.thresholds = append(p.thresholds, distuv.UnitNormal.Quantile(0.2+0.6*random.Float64()))
	}
	return p
}

func (p population) draw(shift float64, random *rand.Rand) []bool {
	general := shift + random.NormFloat64()
	specific := [2]float64{random.NormFloat64(), random.NormFloat64()}
	own := math.Sqrt(1 - p.general*p.general - p.specific*p.specific)
	held := make([]bool, len(p.thresholds))
	for attribute, threshold := range p.thresholds {
		held[attribute] = p.general*general+p.specific*specific[attribute%2]+own*random.NormFloat64() > threshold
	}
	return held
}
