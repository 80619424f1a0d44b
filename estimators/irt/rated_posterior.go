package irt

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// ratedPosterior is the posterior given scores from raters. Each score has a curve of its own, so there is no table
// of items to list. The probabilities that it gives an item are those under a rater of severity 0.
type ratedPosterior struct {
	space       *Space
	responses   *scoring.Responses
	bank        []int       // the model's index of each of the data's items
	logPriors   model.Table // by group
	likelihoods func() scoring.LogLikelihoods
}

func newRatedPosterior(job *work.Job, space *Space, responses *scoring.Responses, bank []int) (*ratedPosterior, error) {
	logPriors := model.NewTable(len(space.Groups), space.Points())
	for group := range space.Groups {
		space.Population(group, logPriors.Row(group))
	}
	logPriors.Log()
	p := &ratedPosterior{space: space, responses: responses, bank: bank, logPriors: logPriors}
	var err error
	p.likelihoods, err = responses.Likelihoods(job, space.Nodes)
	return p, err
}

func (p *ratedPosterior) Variables() int   { return 1 }
func (p *ratedPosterior) Variable(int) int { return 0 }
func (p *ratedPosterior) Points(int) int   { return p.space.Points() }

// Abilities returns the nodes.
func (p *ratedPosterior) Abilities(int) []float64 { return p.space.Nodes }

func (p *ratedPosterior) Probabilities(item int, dst model.Table) { p.space.Probabilities(item, dst) }

// RatedProbabilities implements [model.Rated].
func (p *ratedPosterior) RatedProbabilities(person, answer, from int, dst model.Table) {
	data := p.responses.Data
	curve := p.space.model.curves[p.bank[data.Answers[person][answer].Item()]].Clone()
	curve.Substitute(-p.responses.Severities[data.RatedBy[person][answer]], 1)
	curve.Probabilities(p.space.Nodes[from:][:dst.Points], dst)
}

func (p *ratedPosterior) LogLikelihood(job *work.Job) (float64, error) {
	data := p.responses.Data
	terms := make([]float64, len(data.Answers))
	err := p.responses.EachLogLikelihood(job, p.space.Nodes, func(_, person int, logs []float64) {
		floats.Add(logs, p.logPriors.Row(data.GroupOf(person)))
		terms[person] = data.Weight(person) * floats.LogSumExp(logs)
	})
	return floats.Sum(terms), err
}

func (p *ratedPosterior) NewView() model.View {
	return &ratedView{
		ratedPosterior: p,
		likelihood:     p.likelihoods(),
		person:         -1,
		live:           make([]uint32, p.space.Points()/kernel.Block),
	}
}

type ratedView struct {
	*ratedPosterior
	likelihood scoring.LogLikelihoods
	// marginal is that of person.
	person   int
	marginal []float64
	live     []uint32
}

func (v *ratedView) Marginal(person, _ int) []float64 {
	// Points this far below the highest on the log scale, e⁻³⁰ or 1e-13 of it, are left out.
	const negligible = -30
	if person != v.person {
		v.person = person
		v.marginal = v.likelihood(person)
		floats.Add(v.marginal, v.logPriors.Row(v.responses.Data.GroupOf(person)))
		total, _ := kernel.Double.Exp(v.marginal, floats.Max(v.marginal), negligible, v.live)
		floats.Scale(1/total, v.marginal)
	}
	return v.marginal
}

func (v *ratedView) Moments(person int, means, variances []float64) {
	means[0], variances[0] = stat.PopMeanVariance(v.space.Nodes, v.Marginal(person, 0))
}

func (v *ratedView) Draw(person int, random *rand.Rand, dst []float64) {
	cumulative := floats.CumSum(make([]float64, v.space.Points()), v.Marginal(person, 0))
	dst[0] = v.space.Nodes[model.Pick(cumulative, random)]
}
