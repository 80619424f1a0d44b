package irt

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// errRatersWithDimensions is the error for the one feature that dimensions do not go with.
var errRatersWithDimensions = errors.New("raters do not go with several dimensions; fit each dimension's ratings apart")

// dimensionAnswers is the answers to the items of a multidimensional model, ready to be set against any prior.
type dimensionAnswers struct {
	*dimensionSpace
	model  *Model
	layout *propagation.Layout
	// bank is the model's index of each of the layout's items.
	bank []int
}

// layAnswers keeps every person, and the answers to the items that the model has.
func (m *Model) layAnswers(job *work.Job, matched *model.Matched, space *dimensionSpace) (*dimensionAnswers, error) {
	if m.Raters != nil {
		return nil, errRatersWithDimensions
	}
	data, bank, err := knownAnswers(job, matched)
	if err != nil {
		return nil, err
	}
	categories := make([]int, len(bank))
	axisOf := make([]int, len(bank))
	for item, inBank := range bank {
		categories[item] = m.catalog.Categories[inBank]
		axisOf[item] = space.axisOf[inBank]
	}
	layout, err := propagation.NewLayout(job, data, categories, axisOf)
	return &dimensionAnswers{dimensionSpace: space, model: m, layout: layout, bank: bank}, err
}

// knownAnswers returns the data without the items that the model lacks, and the model's index of those left.
func knownAnswers(job *work.Job, matched *model.Matched) (data *response.Data, bank []int, err error) {
	if !slices.Contains(matched.Bank, -1) {
		return matched.Data, matched.Bank, nil
	}
	if err := job.Hold(4*float64(matched.Data.Cells), "the responses"); err != nil {
		return nil, nil, err
	}
	blockOf := make([]int, len(matched.Bank))
	for item, inBank := range matched.Bank {
		blockOf[item] = min(inBank, 0)
	}
	part := matched.Data.Split(blockOf, 1)[0]
	for _, item := range part.Item {
		bank = append(bank, matched.Bank[item])
	}
	// A part leaves out the persons who have no answer in it.
	whole := *part.Data
	whole.Persons = matched.Data.Persons
	whole.Weights = matched.Data.Weights
	whole.Group = matched.Data.Group
	whole.Answers = make([][]response.Cell, len(matched.Data.Answers))
	for i, person := range part.Person {
		whole.Answers[person] = part.Answers[i]
	}
	return &whole, bank, nil
}

func (a *dimensionAnswers) curve(item int) itemmodel.Curve {
	return a.model.compositeCurve(a.bank[item])
}

// conditionDimensions is [Model.Condition] for several dimensions.
func (m *Model) conditionDimensions(job *work.Job, matched *model.Matched) (model.Posterior, error) {
	groups, err := m.Population.Of(matched.Data.Groups)
	if err != nil {
		return nil, err
	}
	space, err := m.dimensionSpace(groups)
	if err != nil {
		return nil, err
	}
	answers, err := m.layAnswers(job, matched, space)
	if err != nil {
		return nil, err
	}
	priors := propagation.Model{Axes: space.axes}
	for _, group := range groups {
		priors.Groups = append(priors.Groups, group.normal(space.order))
	}
	tables, err := propagation.Resolve(job, answers.layout, priors, answers.curve)
	return &dimensionPosterior{dimensionAnswers: answers, tables: tables}, err
}

// dimensionPosterior is a [model.Posterior] by expectation propagation. Its variables are the axes.
type dimensionPosterior struct {
	*dimensionAnswers
	tables *propagation.Tables[float64]
}

func (p *dimensionPosterior) Variables() int        { return len(p.axes) }
func (p *dimensionPosterior) Variable(item int) int { return p.axisOf[item] }
func (p *dimensionPosterior) Points(int) int        { return p.tables.Grid().Points }

// Abilities returns the value at each of a variable's points: a dimension's, or that of a composite of several.
func (p *dimensionPosterior) Abilities(variable int) []float64 {
	nodes := make([]float64, p.Points(variable))
	p.tables.Grid().Nodes(variable, nodes)
	return nodes
}

func (p *dimensionPosterior) Probabilities(item int, dst model.Table) {
	p.model.compositeCurve(item).Probabilities(p.Abilities(p.axisOf[item]), dst)
}

func (p *dimensionPosterior) LogLikelihood(job *work.Job) (float64, error) {
	return p.tables.LogLikelihood(job, nil)
}

func (p *dimensionPosterior) NewView() model.View { return p.newView() }

func (p *dimensionPosterior) newView() *dimensionView {
	return &dimensionView{
		order:    p.order,
		solver:   p.tables.NewSolver(),
		person:   -1,
		marginal: make([]float64, p.tables.Grid().Points),
		theta:    make([]float64, len(p.order.Place)),
	}
}

// dimensionView solves a person when they are first asked for.
type dimensionView struct {
	order           propagation.Order
	solver          *propagation.Solver[float64]
	person          int
	marginal, theta []float64
}

func (v *dimensionView) solved(person int) *propagation.Solver[float64] {
	if v.person != person {
		v.solver.Solve(person, nil, propagation.Converged)
		v.person = person
	}
	return v.solver
}

func (v *dimensionView) Marginal(person, variable int) []float64 {
	v.solved(person).Marginal(variable, v.marginal)
	return v.marginal
}

func (v *dimensionView) Moments(person int, means, variances []float64) {
	solver := v.solved(person)
	for d, place := range v.order.Place {
		means[d] = solver.Mean(place)
		variances[d] = solver.Covariance(place, place)
	}
}

func (v *dimensionView) Draw(person int, random *rand.Rand, dst []float64) {
	v.solved(person).Draw(random, v.theta)
	for d, place := range v.order.Place {
		dst[d] = v.theta[place]
	}
}
