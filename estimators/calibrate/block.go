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
// size at which a block would have more than mostSets of them.
const (
	mostAttributes = 6
	mostSets       = 5000
)

// block is what the old items say about the takers in one block of attributes.
//
// It keeps each person's moments, P(has every attribute of S), for the small
// sets S alone. They give the posterior of a small Q-vector's patterns exactly,
// in far less room than the posterior over 2^K profiles.
type block struct {
	cdm.Block
	index   int
	largest int            // the most attributes in a candidate
	sets    []uint32       // in the order of the moments
	column  map[uint32]int // the inverse of sets
	// row is each person's row of moments. Row 0 is the population's, for those with no old answer.
	row       []int32
	rows      int
	posterior []float64
	// assumed is the posterior, or under JEA the most probable profile.
	assumed []float64
}

func newBlocks(job *work.Job, matched *model.Matched, targets []*target, modal bool) (blocks []*block, err error) {
	targets = workable(targets)
	taker := make([]bool, len(matched.N))
	for _, t := range targets {
		for _, person := range slices.Concat(t.takers[:]...) {
			taker[person] = true
		}
	}
	moments := 0.0
	for _, answers := range matched.Blocks {
		b := newBlock(answers, targets, taker)
		blocks, moments = append(blocks, b), moments+float64(b.rows)*float64(len(b.sets))
	}
	if modal {
		moments *= 2
	}
	if err := job.Hold(8*moments+4*float64(len(blocks)*len(taker)), "the persons' posteriors"); err != nil {
		return nil, err
	}
	if err := affordSamples(job, blocks, targets); err != nil {
		return nil, err
	}
	for i, b := range blocks {
		if err := b.fill(job, matched.Blocks[i], modal); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}

func newBlock(answers *model.Block, targets []*target, taker []bool) *block {
	b := &block{Block: answers.Space.(*cdm.Space).Block, index: answers.Index, column: map[uint32]int{}, row: make([]int32, len(taker)), rows: 1}
	for k, sets := len(b.Attributes), 0; b.largest < min(k, mostAttributes); b.largest++ {
		if sets += combin.Binomial(k, b.largest+1); sets > mostSets {
			break
		}
	}
	for set := range uint32(len(b.Proportions)) {
		if bits.OnesCount32(set) <= b.largest {
			b.keep(set)
		}
	}
	for _, t := range targets {
		if t.known.block == b.index {
			for _, set := range subsets(t.known.mask) {
				b.keep(set)
			}
		}
	}
	for i, person := range answers.Person {
		if taker[person] && len(answers.Answers[i]) > 0 {
			b.row[person], b.rows = int32(b.rows), b.rows+1
		}
	}
	return b
}

func (b *block) keep(set uint32) {
	if _, kept := b.column[set]; !kept {
		b.column[set], b.sets = len(b.sets), append(b.sets, set)
	}
}

// subsets lists the subsets of a Q-vector in the order of its patterns.
func subsets(mask uint32) []uint32 {
	sets := make([]uint32, 1<<bits.OnesCount32(mask))
	for i := 1; i < len(sets); i++ {
		sets[i] = (sets[i-1] - mask) & mask
	}
	return sets
}

// measures reports whether any of the persons answered an old item of the block.
func (b *block) measures(persons []int32) bool {
	return slices.ContainsFunc(persons, func(person int32) bool { return b.row[person] != 0 })
}

func (b *block) fill(job *work.Job, answers *model.Block, modal bool) error {
	b.posterior = make([]float64, b.rows*len(b.sets))
	b.setMoments(b.posterior, 0, slices.Clone(b.Proportions))
	if b.assumed = b.posterior; modal {
		b.assumed = slices.Clone(b.posterior)
	}
	profiles := answers.Space.(*cdm.Space).Profiles
	scratch := work.NewPerWorker(job, func() *[]float64 { return new(make([]float64, len(b.Proportions))) })
	_, err := answers.Layout.Posteriors(job, answers.LogP, func(worker, person int, weights []float64, _ float64) {
		row, mass := int(b.row[answers.Person[person]]), *scratch.Get(worker)
		set := func(moments []float64, least float64) {
			clear(mass)
			for point, profile := range profiles {
				if weights[point] >= least {
					mass[profile] = weights[point]
				}
			}
			b.setMoments(moments, row, mass)
		}
		if row != 0 {
			set(b.posterior, 0)
		}
		if row != 0 && modal {
			// Profiles that tie for the top share the person.
			set(b.assumed, floats.Max(weights)*(1-1e-9))
		}
	})
	return err
}

// setMoments sums the mass on each profile's supersets, one attribute at a time, and normalises.
func (b *block) setMoments(moments []float64, row int, mass []float64) {
	for bit := 1; bit < len(mass); bit *= 2 {
		for from := 0; from < len(mass); from += 2 * bit {
			lacking, having := mass[from:][:bit], mass[from+bit:][:bit]
			for i, m := range having {
				lacking[i] += m
			}
		}
	}
	own, scale := moments[row*len(b.sets):], 1/mass[0]
	for i, set := range b.sets {
		own[i] = mass[set] * scale
	}
}
