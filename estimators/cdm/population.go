package cdm

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Classes is the form of the population.
type Classes string

// The forms of population.
const (
	Estimated   Classes = "estimate"    // a free proportion for each profile
	Uniform     Classes = "uniform"     // all profiles equally common
	Independent Classes = "independent" // a prevalence for each attribute
	Blocks      Classes = "blocks"      // free within sets of attributes that share items
)

// Population says how common each profile is. A typed-in bank has no Blocks.
type Population struct {
	Classes    Classes     `json:"classes,omitempty"`
	Attributes []Attribute `json:"attributes"`
	Blocks     []Block     `json:"blocks,omitempty"`
}

// Attribute is one skill.
type Attribute struct {
	Name       string         `json:"attribute"`
	Prevalence model.Number   `json:"prevalence"`
	Flags      response.Flags `json:"flags"`
}

// Block is a set of attributes that is independent of the others.
type Block struct {
	Attributes []string `json:"attributes"`
	// Proportions is indexed by profile.
	Proportions []float64 `json:"proportions"`
}

// Names lists the attributes that a profile has.
func (b Block) Names(profile int) []string {
	names := []string{}
	for bit, name := range b.Attributes {
		if profile>>bit&1 == 1 {
			names = append(names, name)
		}
	}
	return names
}

func (b Block) prevalence(bit int) (share float64) {
	for profile, p := range b.Proportions {
		share += p * float64(profile>>bit&1)
	}
	return min(share, 1)
}

// place is where an attribute stands among the blocks.
type place struct{ block, bit int }

// places checks the blocks and locates every attribute in them.
func (p Population) places() (map[string]place, error) {
	places, total := map[string]place{}, 0
	for b, block := range p.Blocks {
		k := len(block.Attributes)
		if k == 0 || k > MaxAttributes || len(block.Proportions) != 1<<k || floats.Min(block.Proportions) < 0 || math.Abs(floats.Sum(block.Proportions)-1) > 1e-6 {
			return nil, fmt.Errorf("block %d of the population needs a proportion for each profile, and they must sum to 1", b+1)
		}
		for bit, name := range block.Attributes {
			places[name], total = place{b, bit}, total+1
		}
	}
	listed := map[string]bool{}
	for _, attribute := range p.Attributes {
		if _, placed := places[attribute.Name]; placed {
			listed[attribute.Name] = true
		}
	}
	if len(listed) != total || len(p.Attributes) != total {
		return nil, errors.New("each attribute of the population must stand in exactly one block")
	}
	return places, nil
}

// setPrevalences works out each attribute's share from the blocks.
func (p *Population) setPrevalences() {
	places, _ := p.places()
	for i := range p.Attributes {
		at := places[p.Attributes[i].Name]
		p.Attributes[i].Prevalence = model.Number(p.Blocks[at.block].prevalence(at.bit))
	}
}
