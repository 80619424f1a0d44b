package cdm

import (
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Joint gives persons' posteriors over any few attributes, on either route. It
// is for one goroutine, and is fastest when the calls about a person come together.
type Joint struct {
	model   *Model
	matched *model.Matched
	view    model.View
	inBlock []float64
}

// NewJoint looks at responses that are matched to a diagnosis model.
func NewJoint(matched *model.Matched) *Joint {
	return &Joint{model: matched.Model.(*Model), matched: matched, view: matched.Posterior.NewView()}
}

// Patterns sets the probability of each pattern of some attributes, which are indices into the population's.
func (j *Joint) Patterns(person int, attributes []int, dst []float64) {
	if b, propagated := j.view.(*beliefs); propagated {
		b.of(person).Patterns(attributes, dst)
		return
	}
	dst = dst[:1<<len(attributes)]
	for pattern := range dst {
		dst[pattern] = 1
	}
	// Blocks are independent, so a pattern's probability is the product of its parts'.
	done := 0
	for i, attribute := range attributes {
		if done>>i&1 == 0 {
			part := j.sumInBlock(person, j.model.places[attribute].block, attributes)
			for pattern := range dst {
				dst[pattern] *= j.inBlock[pattern&part]
			}
			done |= part
		}
	}
}

// sumInBlock sets inBlock to the posterior of those of the attributes that a block has, and returns them as a pattern.
func (j *Joint) sumInBlock(person, block int, attributes []int) (part int) {
	bits := make(Bits, len(attributes))
	for i, attribute := range attributes {
		if at := j.model.places[attribute]; at.block == block {
			bits[i] = at.bit
			part |= 1 << i
		}
	}
	j.inBlock = append(j.inBlock[:0], make([]float64, 1<<len(attributes))...)
	posterior := j.view.Marginal(person, block)
	for point, profile := range j.matched.Blocks[block].Space.(*Space).Profiles {
		if p := posterior[point]; p > 0 {
			j.inBlock[bits.Pattern(profile)&part] += p
		}
	}
	return part
}

// answerPass looks at the posterior behind each answer to a step.
type answerPass struct {
	// size returns how many numbers look sets for a step. With 0 the step is left out.
	size func(step int) int
	// Workers call look at the same time. Add is then shown the numbers, one
	// answer at a time and in the order of the data, so that sums do not depend on the threads.
	look func(joint *Joint, person, step int, dst []float64)
	add  func(answer response.Cell, weight float64, values []float64)
}

func (p answerPass) run(job *work.Job, matched *model.Matched) error {
	const personsPerTask = 32
	type seen struct {
		joint   *Joint
		answers []response.Cell
		weights []float64
		values  []float64
	}
	m := matched.Model.(*Model)
	persons := len(matched.N)
	workers := work.NewPerWorker(job, func() *seen { return &seen{joint: NewJoint(matched)} })
	return job.Ordered((persons+personsPerTask-1)/personsPerTask, func(worker, task int) {
		s := workers.Get(worker)
		*s = seen{joint: s.joint, answers: s.answers[:0], weights: s.weights[:0], values: s.values[:0]}
		for person := task * personsPerTask; person < min(persons,
			(task+1)*personsPerTask) && job.Err() == nil; person++ {
			s.answers = m.stepAnswers(s.answers, matched, person)
			for _, answer := range s.answers[len(s.weights):] {
				s.weights = append(s.weights, matched.Data.Weight(person))
				if size := p.size(answer.Item()); size > 0 {
					s.values = append(s.values, make([]float64, size)...)
					p.look(s.joint, person, answer.Item(), s.values[len(s.values)-size:])
				}
			}
		}
	}, func(worker, _ int) {
		s := workers.Get(worker)
		values := s.values
		for i, answer := range s.answers {
			if size := p.size(answer.Item()); size > 0 {
				p.add(answer, s.weights[i], values[:size])
				values = values[size:]
			}
		}
	})
}
