package sampling

import (
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/fitting"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

// sampler is what the chains share: the answers item by item, and the shape of each item's proposals.
type sampler struct {
	*fitting.Fit
	job     *work.Job
	groupOf []int     // for each person with an answer
	answers []float64 // how many they gave
	columns []column
}

// column is the answers to one item.
type column struct {
	// persons lists the takers. It is nil where most persons are, and signs then has a place for everyone.
	persons []int32
	signs   []float32 // +1 right, −1 wrong, 0 none
	// free lists the positions in the curve that are sampled. Root times standard normals has their covariance
	// given the abilities.
	free []int
	root mat.TriDense
}

func newSampler(job *work.Job, fit *fitting.Fit) (*sampler, error) {
	data := fit.Data
	if err := job.Hold(12*float64(data.Cells), "the sampler"); err != nil {
		return nil, err
	}
	s := &sampler{Fit: fit, job: job, columns: make([]column, len(data.Items))}
	respondents := int(data.Respondents())
	for item, tally := range data.Tallies {
		c := &s.columns[item]
		// From a third of the persons on, skipping the gaps costs more than it saves.
		if 3*tally.N > respondents && !data.Repeats {
			c.signs = make([]float32, kernel.Pad(respondents))
		} else {
			c.persons = make([]int32, 0, tally.N)
			c.signs = make([]float32, kernel.Pad(tally.N))
		}
		s.shapeProposals(item)
	}
	for person, answers := range data.Answers {
		for _, cell := range answers {
			s.columns[cell.Item()].add(len(s.groupOf), cell.Score())
		}
		if len(answers) > 0 {
			s.groupOf = append(s.groupOf, data.GroupOf(person))
			s.answers = append(s.answers, float64(len(answers)))
		}
	}
	return s, nil
}

func (c *column) add(person, score int) {
	place := person
	if c.persons != nil {
		place = len(c.persons)
		c.persons = append(c.persons, int32(person))
	}
	c.signs[place] = float32(2*score - 1)
}

// shapeProposals inverts the Cholesky factor of an item's information, which its prior keeps positive definite.
// A shared slope is not sampled: the population's SD moves in its place.
func (s *sampler) shapeProposals(item int) {
	it := &s.Table.Items[item]
	c := &s.columns[item]
	for k, row := range it.Index {
		if p := &s.Table.Parameters[row]; !p.Fixed && !p.Shared {
			c.free = append(c.free, k)
		}
	}
	if c.free == nil {
		return
	}
	information := it.Evidence.Information.Block(engine.Span{To: len(it.Index)})
	s.Table.AddPrior(item, it.Curve(s.Estimate.X, nil).Parameters, make([]float64, len(it.Index)), information)
	precision := mat.NewSymDense(len(c.free), nil)
	for i, k := range c.free {
		for j, l := range c.free[:i+1] {
			precision.SetSym(i, j, *information.At(k, l))
		}
	}
	var factor mat.Cholesky
	factor.Factorize(precision)
	factor.UTo(&c.root)
	_ = c.root.InverseTri(&c.root) // only ever a warning of lost digits
}

// logChances adds each taker's log-likelihood on an item to acc, and returns their sum.
func (c *column) logChances(item itemmodel.Curve, theta, acc []float32) (sum float64) {
	const run = 1024 // a longer float32 sum would blur the ratio of two likelihoods
	a := float32(item.Slope())
	d := float32(item.Intercepts()[0])
	guessing := float32(item.Guessing())
	for from := 0; from < len(c.signs); from += run {
		signs := c.signs[from:min(from+run, len(c.signs))]
		sum += float64(kernel.Single.LogChance(acc[from:], theta[from:], signs, a, d, guessing, 1))
	}
	return sum
}

// gather returns the takers' values in the order of signs, using room if it must.
func (c *column) gather(values, room []float32) []float32 {
	if c.persons == nil {
		return values
	}
	for i, person := range c.persons {
		room[i] = values[person]
	}
	return room
}

var onlyRow, unitWeight = []uint32{0}, []float32{1}

// scatter adds the takers' values to the persons' totals.
func (c *column) scatter(totals, values []float32) {
	if c.persons == nil {
		kernel.Single.Combine(totals, values, len(totals), onlyRow, unitWeight)
	}
	for i, person := range c.persons {
		totals[person] += values[i]
	}
}
