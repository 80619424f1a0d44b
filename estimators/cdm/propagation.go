package cdm

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/cdm/internal/propagate"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// network is a model as belief propagation sees it. Its items are the model's steps.
type network struct {
	*propagate.Network
	parameters *propagate.Parameters
	// variables lists the attributes on which items depend: the network's vectors, and then those of items with steps.
	variables  []propagate.Vector
	variableOf []int // by item
}

func (m *Model) newNetwork() *network {
	items := make([]propagate.Item, len(m.steps))
	for i, s := range m.steps {
		items[i] = propagate.Item{Kind: s.Kind, Needs: s.needs}
	}
	n := &network{Network: propagate.NewNetwork(items, m.hierarchy), variableOf: make([]int, len(m.Items))}
	n.parameters = n.NewParameters()
	n.parameters.Population = m.tables
	for i, s := range m.steps {
		n.parameters.SetItem(i, s.cellChances())
	}
	n.variables = slices.Clone(n.Vectors)
	for item := range m.Items {
		switch steps := len(m.stepsOf(item)); {
		case steps == 1:
			n.variableOf[item] = int(n.VectorOf[m.firstStep[item]])
		case steps > 1:
			n.variableOf[item] = len(n.variables)
			n.variables = append(n.variables, propagate.Vector{Kind: GDINA, Needs: m.catalog.Measures[item]})
		}
	}
	return n
}

// cellChances returns the chance of success on each side of a gate, or else for each pattern.
func (it *Item) cellChances() []float64 {
	if it.Kind.Gated() {
		return []float64{float64(it.Guess), 1 - float64(it.Slip)}
	}
	chances := make([]float64, len(it.Patterns))
	for pattern := range chances {
		chances[pattern] = it.Chance(pattern)
	}
	return chances
}

// propagated is the [model.Posterior] of the route Propagation. An item's
// variable is the side of its gate, or else the pattern of its attributes.
type propagated struct {
	*network
	model   *Model
	matched *model.Matched
	groups  []int
}

func (p *propagated) Variables() int          { return len(p.variables) }
func (p *propagated) Variable(item int) int   { return p.variableOf[item] }
func (p *propagated) Points(variable int) int { return p.variables[variable].Cells() }

func (p *propagated) Probabilities(item int, dst model.Table) {
	steps := p.model.stepsOf(item)
	if len(steps) == 1 {
		chances := p.parameters.Chances(p.model.firstStep[item])
		copy(dst.Row(0), chances.Wrong)
		copy(dst.Row(1), chances.Right)
		return
	}
	// The variable's patterns serve as profiles of the item's attributes.
	attributes := p.variables[p.variableOf[item]].Needs
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].bits = positions(steps[i].needs, attributes)
	}
	tabulate(steps, kernel.Sequence(dst.Points), dst)
}

// positions returns where each of some values stands in a list, or −1.
func positions[T comparable](some, list []T) []int {
	found := make([]int, len(some))
	for i, value := range some {
		found[i] = slices.Index(list, value)
	}
	return found
}

// LogLikelihood is Bethe's approximation.
func (p *propagated) LogLikelihood(job *work.Job) (float64, error) {
	each := make([]float64, len(p.matched.N))
	err := p.matched.EachPerson(job, func(_ int, view model.View, person int) {
		each[person] = p.matched.Data.Weight(person) * view.(*beliefs).of(person).LogLikelihood()
	})
	return floats.Sum(each), err
}

// beliefs is the [model.View] of the route Propagation.
type beliefs struct {
	*propagated
	solver   *propagate.Solver
	person   int // whom the solver last saw, or −1
	answers  []response.Cell
	marginal []float64
}

func (p *propagated) NewView() model.View {
	return &beliefs{propagated: p, solver: propagate.NewSolver(p.parameters), person: -1}
}

// of returns the solver, at one person's posterior.
func (b *beliefs) of(person int) *propagate.Solver {
	if b.person == person {
		return b.solver
	}
	b.person = person
	weights := &b.model.pooled
	if group := b.groups[b.matched.Data.GroupOf(person)]; group >= 0 {
		weights = &b.model.tables.Weights[group]
	}
	// In the order of the model's items, the result does not depend on that of the rows.
	b.answers = b.model.stepAnswers(b.answers[:0], b.matched, person)
	slices.Sort(b.answers)
	b.solver.Solve(b.answers, weights)
	return b.solver
}

func (b *beliefs) Marginal(person, variable int) []float64 {
	b.marginal = append(b.marginal[:0], make([]float64, kernel.Pad(b.Points(variable)))...)
	if variable < len(b.Vectors) {
		b.of(person).Cells(variable, b.marginal)
	} else {
		b.of(person).Patterns(b.variables[variable].Needs, b.marginal)
	}
	return b.marginal
}

func (b *beliefs) Moments(person int, means, variances []float64) {
	solver := b.of(person)
	for attribute := range b.Attributes() {
		p := solver.Mastery(attribute)
		means[attribute] = p
		variances[attribute] = p * (1 - p)
	}
}

func (b *beliefs) Draw(person int, random *rand.Rand, dst []float64) { b.of(person).Draw(random, dst) }
