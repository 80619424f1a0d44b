package cdm

import (
	"errors"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/fit"
	"github.com/psyql/psyql/estimators/cdm/internal/higherorder"
	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// WithClasses returns the same items and hierarchy with another population:
// Uniform, or any other from the data with the items fixed.
func (m *Model) WithClasses(job *work.Job, classes Classes, data *response.Data) (changed *Model, err error) {
	p := &plan{names: m.Population.names(), classes: classes}
	p.Hierarchy = m.hierarchy
	for _, item := range m.catalog.Usable() {
		p.links = append(p.links, m.catalog.Measures[item])
	}
	if m.Population.Classes == Blocks && (classes == Uniform || classes == Estimated) {
		p.classes = Blocks
	}
	changed = &Model{Summary: m.Summary, Bank: Bank{Items: m.Items}}
	if classes == Uniform {
		changed.Population, err = p.uniform(job)
	} else {
		changed.Population, err = m.estimatePopulation(job, p, data)
	}
	if err != nil {
		return nil, err
	}
	changed.Population.Classes = classes
	// A table of a fit's rows has the flag on its items alone.
	unsound := !slices.ContainsFunc(m.Items, func(item Item) bool { return !item.Flags.Has(response.NoSignal) })
	noSignal := m.flags()&response.NoSignal | response.NoSignal.If(unsound)
	for i := range changed.Population.Attributes {
		attribute := &changed.Population.Attributes[i]
		attribute.Flags = attribute.Flags&response.NotConverged | noSignal
		attribute.Flags |= m.Population.Attributes[m.index[attribute.Name]].Flags & response.Flat
	}
	return changed, changed.prepare()
}

// uniform makes all profiles that the hierarchy allows equally common.
func (p *plan) uniform(job *work.Job) (population Population, _ error) {
	blocks := p.partition()
	bytes := 0.0
	largest := 0
	for _, attributes := range blocks {
		names := p.namesOf(attributes)
		for _, name := range names {
			population.Attributes = append(population.Attributes, Attribute{Name: name})
		}
		population.Hierarchy = append(population.Hierarchy, prerequisites(p.Hierarchy.Among(attributes), names)...)
		bytes += math.Ldexp(16, len(attributes))
		largest = max(largest, len(attributes))
	}
	if largest > MaxAttributes && p.Hierarchy.Flat() {
		// Each attribute is then a coin toss, whatever the ability.
		zeros := make([]float64, len(population.Attributes))
		population.setAbility(&higherorder.Model{Slopes: zeros, Intercepts: zeros}, true)
		return population, nil
	}
	if err := p.checkSize(largest); err != nil {
		return population, err
	}
	if err := job.Hold(bytes, "the proportions of the profiles"); err != nil {
		return population, err
	}
	for _, attributes := range blocks {
		shares := profiles.Uniform{Lattice: profiles.NewLattice(p.Hierarchy.Among(attributes))}.Shares(nil, 0)
		population.Blocks = append(population.Blocks, Block{Attributes: p.namesOf(attributes), Proportions: shares})
	}
	return population, nil
}

func (m *Model) estimatePopulation(job *work.Job, p *plan, data *response.Data) (none Population, _ error) {
	if data == nil {
		return none, errors.New("there are no responses here to estimate the classes from; use 'classes=uniform'")
	}
	inBank, err := m.catalog.Locate(data.Items, "the source")
	if err != nil {
		return none, err
	}
	if err := m.checkScores(data, inBank); err != nil {
		return none, err
	}
	first := []int{0}
	for _, item := range inBank {
		for i := 0; item >= 0 && i < len(m.stepsOf(item)); i++ {
			s := m.stepsOf(item)[i]
			fixed := fit.Item{Kind: GDINA, Needs: s.needs, Start: s.Chance}
			if s.Kind.Gated() {
				fixed.Kind = s.Kind
			}
			p.Items = append(p.Items, fixed)
		}
		first = append(first, len(p.Items))
	}
	pooled := *data
	pooled.Group = nil
	pooled.Groups = nil
	p.Data, err = bySteps(job, &pooled, first)
	if err != nil {
		return none, err
	}
	p.FixedItems = true
	p.SkipErrors = true
	// A small proportion must be right in its own digits, since it is a factor in its profile's posterior.
	p.Control = model.Control{Tolerance: 2e-4}
	o, err := p.run(job)
	if err != nil {
		return none, err
	}
	return o.population, nil
}

// WithRoute returns the model with its posteriors worked out another way. Only a higher-order population has a choice.
func (m *Model) WithRoute(route Route) (*Model, error) {
	if route == m.Population.Route {
		return m, nil
	}
	if m.Population.Kind != ByAbility {
		return nil, errors.New("only a higher-order population has a choice of route; fit it with classes=higher_order")
	}
	changed := &Model{Summary: m.Summary, Bank: m.Bank}
	changed.Population.Route = route
	return changed, changed.prepare()
}
