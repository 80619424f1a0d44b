package cdm

import "github.com/psyql/psyql/estimators/model"

// Space is one block of a model, laid on the profiles that occur: the [model.Space] of the route Exact.
type Space struct {
	Block
	Profiles []uint32

	model  *Model
	number int   // the block's
	groups []int // see [Model.groupsOf]
}

func (m *Model) newSpace(block int, groups []int) *Space {
	s := &Space{Block: m.Population.Blocks[block], model: m, number: block, groups: groups}
	s.Profiles = make([]uint32, 0, len(s.Proportions))
	for profile, share := range s.Proportions {
		if share > 0 {
			s.Profiles = append(s.Profiles, uint32(profile))
		}
	}
	return s
}

// Points returns the number of profiles.
func (s *Space) Points() int { return len(s.Profiles) }

// Population sets each profile's share.
func (s *Space) Population(group int, dst []float64) {
	shares := s.Proportions
	if own := s.groups[group]; own >= 0 {
		shares = s.model.Population.Groups[own].Blocks[s.number].Proportions
	}
	for point, profile := range s.Profiles {
		dst[point] = shares[profile]
	}
}

// Probabilities sets a row for each score.
func (s *Space) Probabilities(item int, dst model.Table) {
	tabulate(s.model.stepsOf(item), s.Profiles, dst)
}

// tabulate sets a row for each score of an item, with a column for each profile.
// Before a step, its row holds the chance of reaching it, of which the chance of passing moves on to the next row.
func tabulate(steps []step, profiles []uint32, dst model.Table) {
	for i, s := range steps {
		stopped := dst.Row(i)
		passed := dst.Row(i + 1)
		for point, profile := range profiles {
			reached := 1.0
			if i > 0 {
				reached = stopped[point]
			}
			p := s.Chance(s.bits.Pattern(profile))
			stopped[point] = reached * (1 - p)
			passed[point] = reached * p
		}
	}
}

// Coordinates returns the block's attributes, and a row for each: 1 at the profiles that have it.
func (s *Space) Coordinates() (dimensions []int, values model.Table) {
	values = model.NewTable(len(s.Attributes), s.Points())
	for bit := range s.Attributes {
		row := values.Row(bit)
		for point, profile := range s.Profiles {
			row[point] = float64(profile >> bit & 1)
		}
	}
	return s.dimensions(), values
}

// dimensions returns the population's index of each attribute of the block.
func (s *Space) dimensions() []int {
	dimensions := make([]int, len(s.Attributes))
	for bit, name := range s.Attributes {
		dimensions[bit] = s.model.index[name]
	}
	return dimensions
}
