package cdm

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// fittedBlock is the result for one block.
type fittedBlock struct {
	*structure
	engine.Estimate
	loglik     float64
	block      Block
	attributes []Attribute
	described  []Item
}

func (f refined) conclude() (_ *fittedBlock, err error) {
	estimate, x, counts := f.Estimate, f.X, f.counts
	covariances := make([]*engine.Symmetric, len(f.items))
	if !f.SkipErrors {
		if covariances, err = f.covariances(x, f.logP, counts); err != nil {
			return nil, err
		}
	}
	r := &fittedBlock{structure: f.structure, Estimate: estimate, loglik: f.loglik, described: make([]Item, len(f.items))}
	r.block = Block{f.names, f.lattice.spread(f.weights(x))}
	unmeasured, ambiguous := f.unmeasured(), f.lattice.ambiguous()
	shared := response.NotConverged.If(!estimate.Converged)
	for bit, name := range f.names {
		r.attributes = append(r.attributes, Attribute{Name: name, Flags: shared | response.NotIdentified.If((unmeasured|ambiguous)>>bit&1 == 1)})
	}
	return r, f.eachItem(func(item int, s *shape) {
		var names []string
		for _, bit := range s.bits {
			names = append(names, f.names[bit])
		}
		it := NewItem(f.layout.Data.Items[item], f.Model, f.Link, names)
		it.Flags = shared | response.NotIdentified.If(s.bits.Pattern(unmeasured) != 0)
		own := slices.Clone(f.spans[item].Of(x))
		empty := f.Model == GDINA && FillUnreached(own, s.reached)
		Estimate{s.Rule, own, f.collect(item, counts), f.persons(item, counts), covariances[item]}.Describe(&it, f.layout.Data.Tallies[item])
		for pattern := 0; empty && pattern < len(it.Patterns); pattern++ {
			it.Patterns[pattern].Flags |= response.NotIdentified.If(!s.reached[pattern])
			it.Flags |= response.NotIdentified
		}
		r.described[item] = it
	})
}

// FillUnreached gives each pattern that the hierarchy rules out the highest
// probability among those it contains, and reports whether there was any.
func FillUnreached(p []float64, reached []bool) bool {
	for pattern := range p {
		if reached[pattern] {
			continue
		}
		p[pattern] = 0
		for bit := 1; bit <= pattern; bit *= 2 {
			p[pattern] = max(p[pattern], p[pattern&^bit])
		}
	}
	return slices.Contains(reached, false)
}

// persons returns the expected takers of an item with each pattern.
func (f *fit) persons(item int, counts engine.Table) []float64 {
	s, l, rows := f.items[item], f.lattice, f.layout.Item(counts, item)
	if len(s.bits) > MaxItemAttributes {
		return nil
	}
	persons, wrong, right := make([]float64, 1<<len(s.bits)), rows.Row(0), rows.Row(1)
	for i, profile := range l.profiles {
		class := l.classOf[i]
		persons[s.bits.Pattern(profile)] += (wrong[class] + right[class]) / l.sizes[class]
	}
	return persons
}

// unmeasured returns the attributes that the design cannot determine: one that
// a single item measures, whose prevalence trades off against that item's
// parameters, or all if there are more parameters than free patterns of answers.
func (s *structure) unmeasured() (attributes uint32) {
	if float64(s.parameters()) >= math.Ldexp(1, len(s.items)) {
		return math.MaxUint32
	}
	var once, twice uint32
	for _, item := range s.items {
		for _, bit := range item.bits {
			once, twice = once|1<<bit, twice|once&(1<<bit)
		}
	}
	if s.Classes == Uniform && s.Model.Gated() {
		return 0
	}
	return once &^ twice
}

// assemble joins the blocks into one model, with the items in the data's order.
func assemble(data *response.Data, q *QMatrix, needs [][]int, blocks []*fittedBlock, options FitOptions) (*Model, error) {
	items, population := make([]Item, len(data.Items)), Population{Classes: options.Classes}
	loglik, parameters, iterations, converged := 0.0, 0, 0, true
	for _, b := range blocks {
		for i, item := range b.part.Item {
			items[item] = b.described[i]
		}
		population.Blocks, population.Attributes = append(population.Blocks, b.block), append(population.Attributes, b.attributes...)
		loglik, parameters = loglik+b.loglik, parameters+b.parameters()
		iterations, converged = max(iterations, b.Iterations), converged && b.Converged
	}
	population.setPrevalences()
	for item, tally := range data.Tallies {
		if tally.N == 0 && len(needs[item]) > 0 {
			it := NewItem(data.Items[item], options.Model, options.Link, q.Names(needs[item]))
			it.N, it.Flags = new(0), response.NoResponses|response.NotConverged.If(!converged)
			for pattern := range it.Patterns {
				it.Patterns[pattern].N, it.Patterns[pattern].Flags = 0, it.Flags
			}
			items[item] = it
		}
	}
	m := &Model{Population: population, Items: slices.DeleteFunc(items, func(it Item) bool { return it.Kind == "" })}
	m.Summary = model.NewSummary(model.Diagnosis, string(options.Model), len(m.Items), parameters)
	m.SetFit(data, loglik, iterations, converged)
	return m, m.prepare()
}
