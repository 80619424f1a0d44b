package irt

import (
	"errors"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// What the statistics of fit need of a model with one dimension.

// AtEstimates implements [model.Unidimensional]. The probabilities are net of each answer's rater.
func (m *Model) AtEstimates(job *work.Job, matched *model.Matched, see func(int, []model.Answer)) error {
	const personsPerTask = 256
	if m.Multidimensional() {
		return errors.New("person fit is for a model with one dimension")
	}
	responses, err := m.responses(job, matched)
	if err != nil {
		return err
	}
	estimates, err := m.estimate(job, responses, WLE)
	if err != nil {
		return err
	}
	return job.Ranges(len(estimates), personsPerTask, func(_, from, to int) {
		var characteristics scoring.Characteristics
		var given []scoring.Answer
		var answers []model.Answer
		var p, gradients []float64
		for person := from; person < to; person++ {
			if math.IsNaN(estimates[person].Theta) {
				continue
			}
			given = responses.Answers(person, given)
			answers, p, gradients = answers[:0], p[:0], gradients[:0]
			for _, answer := range given {
				start := len(p)
				p, gradients = characteristics.At(estimates[person].Theta, answer, p, gradients)
				answers = append(answers, model.Answer{Score: answer.Score, P: p[start:], Gradient: gradients[start:]})
			}
			see(person, answers)
		}
	})
}

// ItemDerivatives implements [model.Differentiable]: ∂P/∂parameter is P times the score. A slope that is fixed or
// common to all items is left out, since the population's SD moves the probabilities in the same way.
func (s *Space) ItemDerivatives(item int, see func(shared string, derivative model.Table)) {
	curve := s.model.curves[item]
	evaluator := itemmodel.Evaluator{Nodes: s.Nodes}
	p := evaluator.Probabilities(curve)
	scores := evaluator.Scores(curve, p)
	for k := range curve.Parameters {
		parameter, shared := curve.Describe(k), ""
		if parameter.Sharing != itemmodel.Own && parameter.Role == itemmodel.Slope {
			continue
		}
		if parameter.Sharing == itemmodel.Shared {
			shared = curve.Model.Name + " " + strconv.Itoa(curve.Steps) + " " + strconv.Itoa(k)
		}
		derivative := scores.Rows(k*p.Len(), p.Len())
		floats.Mul(derivative.Values, p.Values)
		see(shared, derivative)
	}
}

// PopulationDerivatives implements [model.Differentiable]. The mean and the SD move each share in proportion to z and
// z², centred. A histogram's further freedom is represented by z³ and z⁴, which is about all that answers can tell.
func (s *Space) PopulationDerivatives(group int, see func(derivative []float64)) {
	moments := 2
	if s.Groups[group].Nodes != nil {
		moments = 4
	}
	mean, sd := s.Groups[group].moments()
	shares, derivative := make([]float64, len(s.Nodes)), make([]float64, len(s.Nodes))
	s.Population(group, shares)
	for power := 1; power <= moments; power++ {
		for q, theta := range s.Nodes {
			derivative[q] = math.Pow((theta-mean)/sd, float64(power))
		}
		floats.AddConst(-floats.Dot(derivative, shares), derivative)
		floats.Mul(derivative, shares)
		see(derivative)
	}
}
