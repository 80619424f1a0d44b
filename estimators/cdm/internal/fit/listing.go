package fit

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/cdm/internal/profiles"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/rule"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// listing is the exact route: what every start shares.
type listing struct {
	*design
	classes
}

// classes is the latent points of the exact route, and their population.
type classes struct {
	lattice *profiles.Lattice
	layout  *engine.Layout
	form    profiles.Population
	// cellOf gives, for each shape, the cell of each class.
	cellOf [][]uint16
}

// list fits the model on every class of profiles.
func list(job *work.Job, p *Problem) (*Result, error) {
	l, err := newListing(job, p)
	if err != nil {
		return nil, err
	}
	r := &run{em: l.newEM(job)}
	r.Estimate, err = l.explore(job)
	if err != nil {
		return nil, err
	}
	fitRoughly := func() error { return r.resume(l.rough(toPlaceCounts, r.Iterations)) }
	if err := r.settlePriors(fitRoughly); err != nil {
		return nil, err
	}
	if p.Form == Shrunk && l.hasAbility() && l.personsPerClass() >= fewPerClass {
		if err := fitRoughly(); err != nil {
			return nil, err
		}
		r.freeProportions(priorPerClass * l.priorShare())
	}
	for again := true; again; again = r.protect() {
		if err := r.refine(); err != nil {
			return nil, err
		}
	}
	if r.reorient() {
		if err := r.refine(); err != nil {
			return nil, err
		}
	}
	return r.conclude()
}

func newListing(job *work.Job, p *Problem) (l *listing, err error) {
	l = &listing{design: newDesign(p)}
	l.lattice = profiles.NewLattice(p.Hierarchy)
	// Merging cannot shrink a saturated model, so that one is refused before the work.
	const bytesPerItemAndClass = 72
	what := fmt.Sprintf("%d items on %d attributes", len(p.Items), p.attributes())
	if slices.ContainsFunc(l.shapes, func(s *shape) bool { return !s.kind.Gated() }) {
		bytes := bytesPerItemAndClass * float64(len(p.Items)) * float64(len(l.lattice.Profiles))
		if err := job.Afford(bytes, what); err != nil {
			return nil, err
		}
	}
	if err := l.classify(job, what); err != nil {
		return nil, err
	}
	l.form = l.firstForm()
	classes := l.lattice.Classes()
	l.layout, err = engine.NewLayout(job, p.Data, slices.Repeat([]int{2}, len(p.Items)), classes)
	if err != nil {
		return nil, err
	}
	// The E steps in float32 and in float64 each have their tables.
	const tables, bytesPerCount = 4, 4 + 8
	return l, l.layout.AffordCounts(job, classes, tables, bytesPerCount)
}

// classify merges the profiles that every item treats alike, and finds each class's cells.
func (l *listing) classify(job *work.Job, what string) error {
	for i := 0; i < len(l.shapes) && job.Err() == nil; i++ {
		l.lattice.Divide(l.shapes[i], l.shapes[i].needs)
	}
	// Independence tells every profile apart, whatever the items.
	for attribute := 0; l.Form == Independent && attribute < l.attributes(); attribute++ {
		l.lattice.Divide(rule.New(rule.GDINA, 1, false), []int{attribute})
	}
	l.lattice.Finish()
	if err := job.Afford(2*float64(len(l.shapes))*float64(l.lattice.Classes()), what); err != nil {
		return err
	}
	l.cellOf = make([][]uint16, len(l.shapes))
	return job.Each(len(l.shapes), func(_, i int) {
		s := l.shapes[i]
		l.cellOf[i] = make([]uint16, l.lattice.Classes())
		for class, profile := range l.lattice.First {
			l.cellOf[i][class] = uint16(s.Cell(profiles.Pattern(s.needs, profile)))
		}
	})
}

// firstForm returns the population with which estimation begins.
func (l *listing) firstForm() profiles.Population {
	groups := l.Data.GroupCount()
	switch l.Form {
	case Shrunk, HigherOrder:
		if l.Form == Shrunk && l.Data.Groups == nil && l.personsPerClass() >= plentyPerClass {
			break
		}
		return profiles.HigherOrder{Estimator: l.abilityEstimator(), Lattice: l.lattice}
	case Uniform:
		return profiles.Uniform{Lattice: l.lattice}
	case Independent:
		form := profiles.Independent{Attributes: l.attributes(), Groups: groups}
		if l.Prior != model.None {
			form.PriorPersons = 1 // Laplace's rule of succession
		}
		return form
	case NearUniform:
		if l.personsPerClass() >= plentyPerClass {
			break
		}
		// The estimate from a few persons would put everyone in their own profiles. The prior fades as persons grow
		// many.
		uniform := profiles.Uniform{Lattice: l.lattice}.Shares(nil, 0)
		return profiles.Saturated{
			Lattice:      l.lattice,
			Groups:       groups,
			Centres:      slices.Repeat([][]float64{uniform}, groups),
			PriorPersons: min(8, 200/l.Data.Respondents()),
		}
	}
	return profiles.Saturated{Lattice: l.lattice, Groups: groups}
}

func (c *classes) hasAbility() bool {
	_, has := c.form.(profiles.HigherOrder)
	return has
}

// How free proportions are shrunk, by the number of persons for each class of each group.
const (
	// With fewer, free proportions fit more noise than they remove bias, and the higher-order model stands alone.
	fewPerClass = 8
	// With this many they need no prior.
	plentyPerClass = 200
	// The prior is worth up to this many persons for each class, and fades on the way to plenty.
	priorPerClass = 2
)

func (l *listing) personsPerClass() float64 {
	return l.Data.Respondents() / float64(l.lattice.Classes()*l.Data.GroupCount())
}

// priorShare returns how much of the prior on free proportions is left. With groups it
// all stays, since some may be small however large the others are.
func (l *listing) priorShare() float64 {
	if l.Data.Groups != nil {
		return 1
	}
	return 1 - l.personsPerClass()/plentyPerClass
}

// freeProportions replaces the higher-order population by free proportions whose prior centres on it.
func (r *run) freeProportions(priorPerClass float64) {
	free := profiles.Saturated{
		Lattice:      r.lattice,
		Groups:       r.Data.GroupCount(),
		PriorPersons: priorPerClass * float64(r.lattice.Classes()),
	}
	x := append(r.X[:r.itemSize:r.itemSize], make([]float64, free.Size())...)
	for group := range free.Groups {
		centre := r.form.Shares(r.population(r.X), group)
		free.Centres = append(free.Centres, centre)
		roots := free.Roots(r.population(x), group)
		r.lattice.Gather(roots, func(profile uint32) float64 { return centre[profile] })
		engine.ToRoots(roots, roots)
	}
	r.form = free
	r.X = x
}

// conclude describes the estimate at which the last exact E step was taken.
func (r *run) conclude() (*Result, error) {
	result := &Result{
		Estimate:   r.Estimate,
		LogLik:     r.loglik,
		Parameters: r.itemParameters() + r.form.Free(),
		Items:      r.results(r.X),
		ClassSteps: r.classSteps,
	}
	if r.hasAbility() {
		result.Ability = new(r.abilityEstimator().Model(r.population(r.X)))
	}
	mixed := make([]float64, len(r.lattice.ClassOf))
	for group := range r.Data.GroupCount() {
		shares := r.form.Shares(r.population(r.X), group)
		for profile, share := range shares {
			mixed[profile] += share
		}
		if !r.hasAbility() {
			result.Shares = append(result.Shares, shares)
		}
	}
	ambiguous := r.lattice.Ambiguous()
	for attribute := range r.attributes() {
		result.Ambiguous = append(result.Ambiguous, ambiguous>>attribute&1 == 1)
	}
	if r.FixedItems {
		return result, nil
	}
	// A class's takers divide among its profiles as its share does.
	within := r.lattice.Spread(slices.Repeat([]float64{1}, r.lattice.Classes()), mixed)
	err := r.each(func(item int, s *shape) { result.Items[item].Persons = r.takers(item, s, within) })
	if err != nil || r.SkipErrors {
		return result, err
	}
	return result, r.addCovariances(result)
}

// takers returns the expected takers of an item with each pattern.
func (r *run) takers(item int, s *shape, within []float64) []float64 {
	if len(s.needs) > MostListedAttributes {
		return nil
	}
	if !s.kind.Gated() {
		return r.cells[item].Total
	}
	rows := r.layout.Item(r.counts, item)
	wrong := rows.Row(0)
	right := rows.Row(1)
	persons := make([]float64, 1<<len(s.needs))
	for _, profile := range r.lattice.Profiles {
		class := r.lattice.ClassOf[profile]
		persons[profiles.Pattern(s.needs, profile)] += (wrong[class] + right[class]) * within[profile]
	}
	return persons
}
