package quadrature

import (
	"slices"

	"github.com/psyql/psyql/estimators/work"
)

// sitting is the answers of one person that one rater scored, or without raters all of them.
type sitting struct {
	rater    int32
	from, to uint32 // its part of sittings.answers
}

// sittings is the responses as lists of table rows.
type sittings struct {
	all     []sitting
	starts  []uint32 // each person's first sitting, and then their number
	answers []uint32 // rows
	// blocks holds the first person of each run that is summed in one go, and then the number of persons. They
	// depend on the data alone, so results do not depend on the threads.
	blocks []int
}

func (s *sittings) of(person int) []sitting { return s.all[s.starts[person]:s.starts[person+1]] }

func (s *sittings) rowsOf(one sitting) []uint32 { return s.answers[one.from:one.to] }

func newSittings(t *tables) (*sittings, error) {
	data := t.data
	if err := t.job.Hold(8*float64(data.Cells), "laying out the responses"); err != nil {
		return nil, err
	}
	s := &sittings{answers: work.MakeDense[uint32](data.Cells)[:0], starts: make([]uint32, 1, len(data.Answers)+1)}
	var keyed []uint64
	for person, answers := range data.Answers {
		from := len(s.answers)
		for _, cell := range answers {
			s.answers = append(s.answers, uint32(t.first[cell.Item()]+cell.Score()))
		}
		switch {
		case len(answers) == 0:
		case data.RatedBy == nil:
			s.all = append(s.all, sitting{from: uint32(from), to: uint32(len(s.answers))})
		default:
			keyed = s.splitByRater(from, data.RatedBy[person], keyed[:0])
		}
		s.starts = append(s.starts, uint32(len(s.all)))
	}
	s.cutBlocks(len(data.Answers), data.Cells)
	return s, nil
}

// splitByRater sorts the latest person's rows, which start at from, into sittings. It returns its scratch space.
func (s *sittings) splitByRater(from int, raters []int32, keyed []uint64) []uint64 {
	for i, rater := range raters {
		keyed = append(keyed, uint64(rater)<<32|uint64(s.answers[from+i]))
	}
	slices.Sort(keyed)
	for i, key := range keyed {
		at := uint32(from + i)
		s.answers[at] = uint32(key)
		if i == 0 || key>>32 != keyed[i-1]>>32 {
			s.all = append(s.all, sitting{rater: int32(key >> 32), from: at})
		}
		s.all[len(s.all)-1].to = at + 1
	}
	return keyed
}

func (s *sittings) cutBlocks(persons, answers int) {
	const (
		mostPersons  = 4096   // beyond this, float32 counts lose too many digits
		leastAnswers = 20_000 // repay waking a thread
		enough       = 16
	)
	count := max(1, min(enough, answers/leastAnswers), (persons+mostPersons-1)/mostPersons)
	for block := range count + 1 {
		s.blocks = append(s.blocks, block*persons/count)
	}
}
