package cdm

import (
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Classification is a person's most probable profile.
type Classification struct {
	// Profiles has one for each block. In a tie it is one with the fewest attributes.
	Profiles []uint32
	P        float64
	Tie      bool
	// Repeat is the chance that two draws from the posterior agree.
	Repeat float64
}

// Names lists the attributes that a classification has.
func (m *Model) Names(c Classification) []string {
	names := []string{}
	for b, block := range m.Population.Blocks {
		names = append(names, block.Names(int(c.Profiles[b]))...)
	}
	return names
}

// Classify finds every person's most probable profile.
func Classify(job *work.Job, matched *model.Matched) ([]Classification, error) {
	persons, blocks := len(matched.N), len(matched.Blocks)
	if err := job.Hold(float64(persons)*float64(48+4*blocks), "the profiles"); err != nil {
		return nil, err
	}
	all, profiles := make([]Classification, persons), make([]uint32, persons*blocks)
	for person := range all {
		all[person] = Classification{Profiles: profiles[person*blocks:][:blocks], P: 1, Repeat: 1}
	}
	for b, block := range matched.Blocks {
		space, seen := block.Space.(*Space), make([]bool, persons)
		_, err := block.Layout.Posteriors(job, block.LogP, func(_, i int, weights []float64, scale float64) {
			all[block.Person[i]].add(b, space.mode(weights, scale))
			seen[block.Person[i]] = true
		})
		if err != nil {
			return nil, err
		}
		shares := make([]float64, space.Points())
		space.Population(0, shares)
		unseen := space.mode(shares, 1)
		for person := range all {
			if !seen[person] {
				all[person].add(b, unseen)
			}
		}
	}
	return all, nil
}

type mode struct {
	profile   uint32
	p, repeat float64
	tie       bool
}

func (c *Classification) add(block int, m mode) {
	c.Profiles[block], c.P, c.Repeat, c.Tie = m.profile, c.P*m.p, c.Repeat*m.repeat, c.Tie || m.tie
}

func (s *Space) mode(weights []float64, scale float64) mode {
	top, found := floats.Max(weights), 0
	m := mode{p: min(1, top*scale), repeat: floats.Dot(weights, weights) * scale * scale}
	for point, profile := range s.Profiles {
		if weights[point] >= top*(1-tieMargin) {
			if found++; found == 1 || bits.OnesCount32(profile) < bits.OnesCount32(m.profile) {
				m.profile = profile
			}
		}
	}
	m.tie = found > 1
	return m
}
