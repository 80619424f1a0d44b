// Package scenario simulates responses with a known truth, for tests and studies. Its distributions are unlike the
// priors of the fit: slopes are skewed, and difficulties and severities are uniform.
package scenario

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Scenario describes a bank, its persons, and who answers what.
type Scenario struct {
	Model          *itemmodel.Model
	Items, Persons int
	// Design chooses each person's items; by default all.
	Design Design
	// Means has the mean ability of each group, among which the persons are dealt in turn. By default there is one
	// group, at 0. The SD is 1.
	Means []float64
	// Skewed draws abilities from a gamma distribution with a skewness of 0.7.
	Skewed bool
	// Each person is scored by RatersEach of the Raters.
	Raters, RatersEach int
}

// Truth is what a scenario drew.
type Truth struct {
	Curves     []itemmodel.Curve
	Severities []float64
}

// Sample is some persons' responses and their true abilities.
type Sample struct {
	*response.Data
	Abilities []float64
}

// Steps is the number that a polytomous item has.
const Steps = 3

// Random returns the generator of one replication.
func Random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func uniform(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

// Draw draws a bank, and responses to it.
func (s Scenario) Draw(seed int) (Truth, Sample) {
	random := Random(seed)
	truth := s.Bank(random)
	return truth, s.Respond(random, truth)
}

// Bank draws the items, with difficulties that reach 1.5 beyond the groups' means, and the raters.
func (s Scenario) Bank(random *rand.Rand) (truth Truth) {
	means := s.means()
	for range s.Items {
		b := uniform(random, floats.Min(means)-1.5, floats.Max(means)+1.5)
		truth.Curves = append(truth.Curves, s.curve(random, b))
	}
	for range s.Raters {
		truth.Severities = append(truth.Severities, uniform(random, -0.9, 0.9))
	}
	floats.AddConst(-floats.Sum(truth.Severities)/float64(s.Raters), truth.Severities)
	return truth
}

func (s Scenario) means() []float64 {
	if s.Means == nil {
		return []float64{0}
	}
	return s.Means
}

func (s Scenario) curve(random *rand.Rand, b float64) itemmodel.Curve {
	r := itemmodel.Reported{A: math.Exp(0.1 + 0.3*random.NormFloat64()), B: b, C: uniform(random, 0.12, 0.3)}
	if s.Model.Slope != itemmodel.Own {
		r.A = 1
	}
	for k := 0; s.Model.Polytomous && k < Steps; k++ {
		step := b/2 + float64(k-1)
		if !s.Model.SharedSteps {
			step += uniform(random, -0.25, 0.25)
		}
		r.Steps = append(r.Steps, step)
	}
	if s.Model.Nominal {
		r.Slopes = []float64{0, r.A, uniform(random, -0.7, 0.3), uniform(random, -0.3, 0.7)}
		r.Intercepts = []float64{0, 0.8 - b/2, uniform(random, -0.7, 0.3), uniform(random, -0.5, 0.5)}
	}
	return s.Model.Curve(r)
}

func (s Scenario) ability(random *rand.Rand) float64 {
	if !s.Skewed {
		return random.NormFloat64()
	}
	const shape = 8
	sum := 0.0
	for range shape {
		sum += random.ExpFloat64()
	}
	return (sum - shape) / math.Sqrt(shape)
}

func numbered(n int) []response.ID {
	ids := make([]response.ID, n)
	for i := range ids {
		ids[i] = response.IntegerID(int64(i))
	}
	return ids
}

// Respond draws new persons and their responses to a bank. Items, groups and raters are numbered from 0.
func (s Scenario) Respond(random *rand.Rand, truth Truth) Sample {
	data := &response.Data{Items: numbered(s.Items), Persons: numbered(s.Persons)}
	data.Answers = make([][]response.Cell, s.Persons)
	if len(s.Means) > 1 {
		data.Groups = numbered(len(s.Means))
	}
	if s.Raters > 0 {
		data.Raters = numbered(s.Raters)
		data.RatedBy = make([][]int32, s.Persons)
	}
	design := s.Design
	if design == nil {
		design = Complete
	}
	sample := Sample{Data: data}
	sitting := Sitting{
		Random:    random,
		Bank:      truth.Curves,
		evaluator: itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)},
	}
	for person := range s.Persons {
		group := person % len(s.means())
		if data.Groups != nil {
			data.Group = append(data.Group, int32(group))
		}
		theta := s.means()[group] + s.ability(random)
		sample.Abilities = append(sample.Abilities, theta)
		sitting.Person = person
		sitting.GroupMean = s.means()[group]
		if s.Raters == 0 {
			data.Answers[person] = sitting.run(design, theta)
		}
		for _, rater := range distinct(random, s.Raters, s.RatersEach, person) {
			for _, cell := range sitting.run(design, theta-truth.Severities[rater]) {
				data.Answers[person] = append(data.Answers[person], cell)
				data.RatedBy[person] = append(data.RatedBy[person], int32(rater))
			}
		}
	}
	Recount(data)
	for item, curve := range truth.Curves {
		// As from the reader, an item has all its categories even if nobody reached the highest.
		if tally := &data.Tallies[item]; tally.N > 0 {
			tally.Scores = append(tally.Scores, make([]float64, curve.Steps+1-len(tally.Scores))...)
		}
	}
	return sample
}

// Recount sets the tallies of data that have been changed.
func Recount(data *response.Data) {
	_ = data.Count(work.New(context.Background())) // it fails only when cancelled
}

// Sitting is one person's way through a test.
type Sitting struct {
	Random    *rand.Rand
	Bank      []itemmodel.Curve
	Person    int
	GroupMean float64
	// Given holds the answers so far.
	Given []response.Cell

	evaluator itemmodel.Evaluator
}

func (s *Sitting) run(design Design, theta float64) []response.Cell {
	s.Given = nil
	s.evaluator.Nodes[0] = theta
	design(s)
	return s.Given
}

// Ask has the person answer an item.
func (s *Sitting) Ask(item int) {
	p := s.evaluator.Probabilities(s.Bank[item])
	cumulative := make([]float64, p.Len())
	for category := range cumulative {
		cumulative[category] = p.Row(category)[0]
	}
	score := model.Pick(floats.CumSum(cumulative, cumulative), s.Random)
	s.Given = append(s.Given, response.NewCell(item, score))
}
