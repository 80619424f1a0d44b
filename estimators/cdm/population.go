package cdm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Classes says how a population is estimated.
type Classes string

// The ways to estimate a population.
const (
	// AutoClasses is free proportions shrunk towards HigherOrder, or that alone where classes are many.
	AutoClasses Classes = "auto"
	Estimated   Classes = "estimate"     // a free proportion for each profile
	Uniform     Classes = "uniform"      // all profiles equally common
	Independent Classes = "independent"  // a prevalence for each attribute
	Blocks      Classes = "blocks"       // free within sets of attributes that share items
	HigherOrder Classes = "higher_order" // each attribute a logistic curve in one ability
)

// PopulationKind says which figures of a population are its parameters.
type PopulationKind string

// The kinds of population. A typed-in bank has neither.
const (
	// ByProfiles has the proportions in Blocks: each group's, if it has groups.
	ByProfiles PopulationKind = "profiles"
	// ByAbility has each attribute's Slope and Intercept, and each group's Mean.
	ByAbility PopulationKind = "higher_order"
)

// Route says how a person's posterior is worked out.
type Route string

// The routes.
const (
	AutoRoute   Route = "auto"
	Exact       Route = "exact"       // by listing every profile
	Propagation Route = "propagation" // by belief propagation, in a population that is ByAbility
)

// Population says how common each profile is. With groups, it is all of them pooled.
type Population struct {
	Kind       PopulationKind `json:"kind,omitempty"`
	Classes    Classes        `json:"classes,omitempty"`
	Route      Route          `json:"route,omitempty"`
	Attributes []Attribute    `json:"attributes"`
	// Blocks lists the profiles. It is nil on the route Propagation.
	Blocks    []Block        `json:"blocks,omitempty"`
	Hierarchy []Prerequisite `json:"hierarchy,omitempty"`
	Groups    []Group        `json:"groups,omitempty"`
}

// Attribute is one skill.
type Attribute struct {
	Name       string         `json:"attribute"`
	Prevalence model.Number   `json:"prevalence"`
	Flags      response.Flags `json:"flags"`
	// In a population that is ByAbility, a person who has what the attribute
	// requires masters it with probability logistic(Slope·θ + Intercept).
	Slope     *model.Number `json:"slope,omitempty"`
	Intercept *model.Number `json:"intercept,omitempty"`
}

// Block is a set of attributes that is independent of the others.
type Block struct {
	Attributes []string `json:"attributes"`
	// Proportions is indexed by profile.
	Proportions []float64 `json:"proportions"`
}

// Prerequisite says that nobody masters Attribute without Requires.
type Prerequisite struct {
	Attribute string `json:"attribute"`
	Requires  string `json:"requires"`
}

// Group is the population of some of the persons.
type Group struct {
	ID response.ID `json:"group"`
	// N is the group's weight in the pooled population.
	N float64 `json:"n"`
	// Mean is that of θ, whose SD is 1, in a population that is ByAbility.
	Mean *model.Number `json:"mean,omitempty"`
	// Prevalences and Blocks are parallel to the population's Attributes and Blocks.
	Prevalences []model.Number `json:"prevalences"`
	Blocks      []Block        `json:"blocks,omitempty"`
	Flags       response.Flags `json:"flags"`
}

// Stated reports whether the population says how common the profiles are. That of a typed-in bank does not.
func (p *Population) Stated() bool {
	return p.Kind == ByAbility || len(p.Blocks) > 0 || len(p.Groups) > 0
}

// ErrNoPopulation is the error for using a typed-in bank as it stands.
var ErrNoPopulation = errors.New("a table of item parameters does not say how common each profile is; " +
	"add 'classes=uniform', or 'classes=estimate' to estimate that from the responses, or use the fit's JSON")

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

func (p *Population) names() []string {
	names := make([]string, len(p.Attributes))
	for i, attribute := range p.Attributes {
		names[i] = attribute.Name
	}
	return names
}

// place is where an attribute stands among the blocks.
type place struct{ block, bit int }

// structure is a population in the form that calculations use. Attributes are numbered by their order in it.
type structure struct {
	index     map[string]int
	hierarchy higherorder.Hierarchy
	places    []place // by attribute, where profiles are listed
	// In a population that is ByAbility: its tables, and the distribution of θ with the groups pooled.
	tables *higherorder.Tables
	pooled higherorder.Row
}

// derive checks the parameters, and works out the figures that follow from them in memory of their own.
func (p *Population) derive() (s structure, err error) {
	p.Attributes = slices.Clone(p.Attributes)
	p.Groups = slices.Clone(p.Groups)
	s.index = make(map[string]int, len(p.Attributes))
	for i, attribute := range p.Attributes {
		if _, twice := s.index[attribute.Name]; twice {
			return s, fmt.Errorf("the population lists the attribute '%s' twice; keep one", attribute.Name)
		}
		s.index[attribute.Name] = i
	}
	s.hierarchy, err = newHierarchy(p.names(), p.Hierarchy)
	if err != nil || !p.Stated() && p.Kind == "" {
		return s, err
	}
	for _, group := range p.Groups {
		if !(group.N >= 0) || p.persons() == 0 {
			return s, fmt.Errorf("group %s has n %v; give each group its number of persons", group.ID, group.N)
		}
	}
	switch p.Kind {
	case "", ByProfiles:
		err = p.deriveFromProfiles(&s)
	case ByAbility:
		err = p.deriveFromAbility(&s)
	default:
		err = fmt.Errorf("the population's kind is %q; the kinds are %s and %s", p.Kind, ByProfiles, ByAbility)
	}
	return s, err
}

func (p *Population) persons() (n float64) {
	for _, group := range p.Groups {
		n += group.N
	}
	return n
}

func (p *Population) deriveFromProfiles(s *structure) (err error) {
	p.Kind = ByProfiles
	p.Route = Exact
	for g := range p.Groups {
		group := &p.Groups[g]
		places, err := s.locate(group.Blocks)
		if err != nil || g > 0 && !slices.Equal(places, s.places) {
			return fmt.Errorf("group %s needs the same blocks as the others, each with proportions that sum to 1",
				group.ID)
		}
		s.places = places
		group.Prevalences = prevalences(group.Blocks, places)
	}
	if len(p.Groups) > 0 {
		p.poolBlocks()
	}
	s.places, err = s.locate(p.Blocks)
	if err != nil {
		return err
	}
	for i, prevalence := range prevalences(p.Blocks, s.places) {
		p.Attributes[i].Prevalence = prevalence
	}
	return nil
}

// poolBlocks mixes the groups' proportions, block by block.
func (p *Population) poolBlocks() {
	p.Blocks = slices.Clone(p.Groups[0].Blocks)
	for b := range p.Blocks {
		pooled := make([]float64, len(p.Blocks[b].Proportions))
		for _, group := range p.Groups {
			floats.AddScaled(pooled, group.N/p.persons(), group.Blocks[b].Proportions)
		}
		p.Blocks[b].Proportions = pooled
	}
}

// locate checks some blocks and finds every attribute in them.
func (s *structure) locate(blocks []Block) ([]place, error) {
	errPlaces := errors.New("each attribute of the population must stand in exactly one block")
	nowhere := place{block: -1}
	places := slices.Repeat([]place{nowhere}, len(s.index))
	for b, block := range blocks {
		k := len(block.Attributes)
		shares := block.Proportions
		complete := 0 < k && k <= MaxAttributes && len(shares) == 1<<k
		if !complete || floats.Min(shares) < 0 || math.Abs(floats.Sum(shares)-1) > 1e-6 {
			return nil, fmt.Errorf("block %d of the population needs a proportion for each profile, "+
				"and they must sum to 1", b+1)
		}
		for bit, name := range block.Attributes {
			attribute, listed := s.index[name]
			if !listed || places[attribute] != nowhere {
				return nil, errPlaces
			}
			places[attribute] = place{block: b, bit: bit}
		}
	}
	if slices.Contains(places, nowhere) {
		return nil, errPlaces
	}
	return places, nil
}

func prevalences(blocks []Block, places []place) []model.Number {
	shares := make([]model.Number, len(places))
	for attribute, at := range places {
		shares[attribute] = model.Number(min(1, profiles.Holders(blocks[at.block].Proportions, at.bit)))
	}
	return shares
}

func (p *Population) deriveFromAbility(s *structure) error {
	ability, err := p.ability()
	if err != nil {
		return err
	}
	s.tables = ability.Tables()
	s.pooled = higherorder.Normal(0)
	if len(p.Groups) > 0 {
		clear(s.pooled[:])
	}
	for g := range p.Groups {
		group := &p.Groups[g]
		weights := &s.tables.Weights[g]
		floats.AddScaled(s.pooled[:], group.N/p.persons(), weights[:])
		group.Prevalences = s.prevalencesByAbility(weights)
		group.Blocks = p.listedByAbility(s, weights)
	}
	for i, prevalence := range s.prevalencesByAbility(&s.pooled) {
		p.Attributes[i].Prevalence = prevalence
	}
	p.Blocks = p.listedByAbility(s, &s.pooled)
	for bit := 0; p.Blocks != nil && bit < len(p.Attributes); bit++ {
		s.places = append(s.places, place{bit: bit})
	}
	return nil
}

// mostListedShares keeps the proportions that are worked out for all groups within 128 MiB.
const mostListedShares = 1 << 24

// ability checks and returns the parameters of a population that is ByAbility.
func (p *Population) ability() (m higherorder.Model, _ error) {
	switch k := len(p.Attributes); {
	case p.Route != Exact && p.Route != Propagation:
		return m, fmt.Errorf("the population's route is %q; the routes are %s and %s", p.Route, Exact, Propagation)
	case k == 0 || k > MaxLinkedAttributes:
		return m, fmt.Errorf("the population has %d attributes and needs from 1 to %d", k, MaxLinkedAttributes)
	case k > MaxAttributes && p.Route == Exact:
		return m, fmt.Errorf("the population has %d attributes and the limit for the route %s is %d; use %s",
			k, Exact, MaxAttributes, Propagation)
	case p.Route == Exact && len(p.Groups)<<k > mostListedShares:
		return m, fmt.Errorf("%d groups with %d attributes have too many profiles for the route %s; use %s",
			len(p.Groups), k, Exact, Propagation)
	}
	known := func(n *model.Number) bool { return n != nil && n.Known() }
	for _, attribute := range p.Attributes {
		if !known(attribute.Slope) || !known(attribute.Intercept) {
			return m, fmt.Errorf("the attribute '%s' needs a slope and an intercept", attribute.Name)
		}
		m.Slopes = append(m.Slopes, float64(*attribute.Slope))
		m.Intercepts = append(m.Intercepts, float64(*attribute.Intercept))
	}
	for _, group := range p.Groups {
		if !known(group.Mean) || math.Abs(float64(*group.Mean)) > higherorder.LargestMean {
			return m, fmt.Errorf("group %s needs a mean from −%d to %[2]d", group.ID, higherorder.LargestMean)
		}
		m.Means = append(m.Means, float64(*group.Mean))
	}
	return m, nil
}

func (s *structure) prevalencesByAbility(weights *higherorder.Row) []model.Number {
	shares := make([]model.Number, len(s.index))
	for attribute, ancestors := range s.hierarchy.Ancestors {
		shares[attribute] = model.Number(s.tables.Prevalence(weights, attribute, ancestors))
	}
	return shares
}

// listedByAbility returns the one block of the exact route, and nil on the other.
func (p *Population) listedByAbility(s *structure, weights *higherorder.Row) []Block {
	if p.Route != Exact {
		return nil
	}
	return []Block{{Attributes: p.names(), Proportions: higherorder.NewProfiles(s.hierarchy, s.tables).Shares(weights)}}
}

// newHierarchy resolves prerequisites among the named attributes.
func newHierarchy(names []string, links []Prerequisite) (h higherorder.Hierarchy, _ error) {
	requires := make([][]int, len(names))
	for _, link := range links {
		for _, name := range []string{link.Attribute, link.Requires} {
			if !slices.Contains(names, name) {
				return h, fmt.Errorf("hierarchy= names the attribute '%s', which the Q-matrix lacks; it has %q",
					name, names[:min(len(names), MaxAttributes)])
			}
		}
		attribute := slices.Index(names, link.Attribute)
		requires[attribute] = append(requires[attribute], slices.Index(names, link.Requires))
	}
	h, cyclic := higherorder.NewHierarchy(requires)
	if cyclic >= 0 {
		return h, fmt.Errorf("hierarchy= has a cycle: '%s' requires itself; remove one of its links", names[cyclic])
	}
	return h, nil
}
