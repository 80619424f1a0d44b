package cdm

import (
	"errors"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Space is one block of a model, laid on the profiles that occur.
type Space struct {
	Block
	Profiles []uint32
	model    *Model
}

// ErrNoPopulation is the error for using a typed-in bank as it stands.
var ErrNoPopulation = errors.New("a table of item parameters does not say how common each profile is; " +
	"add 'classes=uniform', or 'classes=estimate' to estimate that from the responses, or use the fit's JSON")

// Space lays out one block.
func (m *Model) Space(_ *work.Job, block *model.Block) (model.Space, error) {
	if len(m.Population.Blocks) == 0 {
		return nil, ErrNoPopulation
	}
	s := &Space{Block: m.Population.Blocks[block.Index], model: m}
	for profile, share := range s.Proportions {
		if share > 0 {
			s.Profiles = append(s.Profiles, uint32(profile))
		}
	}
	return s, nil
}

// Points returns the number of profiles.
func (s *Space) Points() int { return len(s.Profiles) }

// Population sets each profile's share.
func (s *Space) Population(_ int, dst []float64) {
	for point, profile := range s.Profiles {
		dst[point] = s.Proportions[profile]
	}
}

// Probabilities sets the rows of a wrong and a right answer.
func (s *Space) Probabilities(item int, dst engine.Table) {
	it, bits, wrong, right := &s.model.Items[item], s.model.bits[item], dst.Row(0), dst.Row(1)
	for point, profile := range s.Profiles {
		right[point] = it.Chance(bits.Pattern(profile))
		wrong[point] = 1 - right[point]
	}
}

// Bits returns where an item's attributes stand in the block's profiles.
func (s *Space) Bits(item int) Bits { return s.model.bits[item] }

// Mastered returns a row for each attribute of the block: 1 at the profiles that have it.
func (s *Space) Mastered() engine.Table {
	t := engine.NewTable(len(s.Attributes), s.Points())
	for bit := range s.Attributes {
		row := t.Row(bit)
		for point, profile := range s.Profiles {
			row[point] = float64(profile >> bit & 1)
		}
	}
	return t
}
