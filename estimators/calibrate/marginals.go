package calibrate

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// A search considers Q-vectors of up to mostAttributes, and stops short of the
// size at which a set of attributes would have more than mostSubsets of them.
const (
	mostAttributes = 6
	mostSubsets    = 5000
)

// largestSearched returns the most attributes in a Q-vector that is searched for among so many.
func largestSearched(attributes int) (largest int) {
	subsets := 0
	for largest < min(attributes, mostAttributes) {
		subsets += combin.Binomial(attributes, largest+1)
		if subsets > mostSubsets {
			break
		}
		largest++
	}
	return largest
}

// marginals is what the old items say about some persons on a set of attributes.
//
// It keeps each person's moments, P(has every attribute of S), for the small
// subsets S alone. They give the posterior of a small Q-vector's patterns
// exactly, in far less room than the posterior over all 2^K profiles.
type marginals struct {
	// attributes[i] is bit i of a subset.
	attributes []int
	// largest is the size of the largest subsets.
	largest int
	subsets []uint32
	column  map[uint32]int // the inverse of subsets

	// row gives each person of the data their row of moments. If it is nil, the rows are one sample's takers, in order.
	row []int32
	// posterior holds the moments, and modal those of the most probable profile, if the method classifies.
	posterior, modal []float64
	// measured reports whether a person answered an old item that bears on these attributes.
	measured func(person int32) bool
}

func newMarginals(attributes []int, largest int) *marginals {
	m := &marginals{attributes: attributes, largest: largest, column: map[uint32]int{}}
	for subset := range uint32(1) << len(attributes) {
		if bits.OnesCount32(subset) <= largest {
			m.column[subset] = len(m.subsets)
			m.subsets = append(m.subsets, subset)
		}
	}
	return m
}

func (m *marginals) allocate(rows int, modal bool) {
	m.posterior = make([]float64, rows*len(m.subsets))
	if modal {
		m.modal = make([]float64, len(m.posterior))
	}
}

// rowOf returns the row of a person who is the i-th taker of a sample.
func (m *marginals) rowOf(i int, person int32) int {
	if m.row == nil {
		return i
	}
	return int(m.row[person])
}

func (m *marginals) measures(persons []int32) bool { return slices.ContainsFunc(persons, m.measured) }

// holds reports whether the moments give the patterns of a Q-vector.
func (m *marginals) holds(q []int) bool {
	outside := func(attribute int) bool { return !slices.Contains(m.attributes, attribute) }
	return len(q) <= m.largest && !slices.ContainsFunc(q, outside)
}

// subsetsOf lists the subsets of a Q-vector in the order of its patterns.
func (m *marginals) subsetsOf(q []int) []uint32 {
	subsets := make([]uint32, 1, 1<<len(q))
	for _, attribute := range q {
		bit := uint32(1) << slices.Index(m.attributes, attribute)
		for _, subset := range subsets {
			subsets = append(subsets, subset|bit)
		}
	}
	return subsets
}

// setRow fills in one person from the probability of every profile. It overwrites that, and scratch of the same size.
func (m *marginals) setRow(row int, mass, scratch []float64) {
	if m.modal != nil {
		// Profiles that tie for the top share the person.
		least := floats.Max(mass) * (1 - 1e-9)
		for profile, p := range mass {
			scratch[profile] = 0
			if p >= least {
				scratch[profile] = p
			}
		}
		m.setMoments(m.modal[row*len(m.subsets):], scratch)
	}
	m.setMoments(m.posterior[row*len(m.subsets):], mass)
}

// setMoments sums the mass on each profile's supersets, one attribute at a time, and normalises.
func (m *marginals) setMoments(moments, mass []float64) {
	for bit := 1; bit < len(mass); bit *= 2 {
		for from := 0; from < len(mass); from += 2 * bit {
			lacking := mass[from:][:bit]
			for i, having := range mass[from+bit:][:bit] {
				lacking[i] += having
			}
		}
	}
	scale := 1 / mass[0]
	for i, subset := range m.subsets {
		moments[i] = mass[subset] * scale
	}
}

// measureTakers works out what the old items say about everyone who took a new one.
func (c *calibration) measureTakers(items []*newItem) (err error) {
	if c.matched.Blocks == nil {
		c.moments, err = c.matched.Moments(c.job)
		if err != nil {
			return err
		}
		return c.affordSamples(items)
	}
	row := make([]int32, len(c.matched.N))
	rows := 0
	for person, took := range c.whoTook(items) {
		row[person] = -1
		if took {
			row[person] = int32(rows)
			rows++
		}
	}
	moments := 0.0
	for _, block := range c.matched.Blocks {
		m := c.newBlockMarginals(block)
		m.row = row
		c.blocks = append(c.blocks, m)
		moments += float64(rows) * float64(len(m.subsets))
	}
	if c.Method.classifies() {
		moments *= 2
	}
	if err := c.job.Hold(8*moments, "the persons' posteriors"); err != nil {
		return err
	}
	if err := c.affordSamples(items); err != nil {
		return err
	}
	for b, m := range c.blocks {
		m.allocate(rows, c.Method.classifies())
		if err := c.fillBlock(m, b); err != nil {
			return err
		}
	}
	return nil
}

func (c *calibration) newBlockMarginals(block *model.Block) *marginals {
	var attributes []int
	for _, name := range block.Space.(*cdm.Space).Attributes {
		attributes = append(attributes, slices.Index(c.attributes, name))
	}
	m := newMarginals(attributes, largestSearched(len(attributes)))
	m.measured = func(person int32) bool {
		at, listed := slices.BinarySearch(block.Person, int(person))
		return listed && len(block.Answers[at]) > 0
	}
	return m
}

func (c *calibration) fillBlock(m *marginals, block int) error {
	profiles := c.matched.Blocks[block].Space.(*cdm.Space).Profiles
	size := 1 << len(m.attributes)
	scratch := work.NewPerWorker(c.job, func() *[]float64 { return new(make([]float64, 2*size)) })
	return c.matched.EachPerson(c.job, func(worker int, view model.View, person int) {
		if m.row[person] < 0 {
			return
		}
		own := *scratch.Get(worker)
		mass := own[:size]
		clear(mass)
		posterior := view.Marginal(person, block)
		for point, profile := range profiles {
			mass[profile] = posterior[point]
		}
		m.setRow(int(m.row[person]), mass, own[size:])
	})
}

// marginalsOf returns marginals that hold a Q-vector of the bank's attributes.
func (c *calibration) marginalsOf(s *sample, q []int) *marginals {
	at := slices.IndexFunc(c.blocks, func(m *marginals) bool { return m.holds(q) })
	if at >= 0 {
		return c.blocks[at]
	}
	return c.ownMarginals(s, q, len(q))
}

// ownMarginals works out one sample's marginals on any few attributes of the bank.
func (c *calibration) ownMarginals(s *sample, attributes []int, largest int) *marginals {
	m := newMarginals(attributes, largest)
	m.measured = func(person int32) bool { return c.matched.N[person] > 0 }
	m.allocate(len(s.persons), c.Method.classifies())
	mass := make([]float64, 1<<len(attributes))
	scratch := make([]float64, len(mass))
	for row, person := range s.persons {
		s.joint.Patterns(int(person), attributes, mass)
		m.setRow(row, mass, scratch)
	}
	return m
}
