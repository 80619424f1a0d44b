package scoring

import (
	"math/rand/v2"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Retest returns the responses of everyone taking their own items again, before the same raters, some number of times.
// Each person's sittings are together. Abilities sets a person's ability in each, and returns the random numbers for
// their answers; workers call it at the same time.
func (r *Responses) Retest(
	job *work.Job, sittings int, abilities func(worker, person int, thetas []float64) *rand.Rand,
) (*Responses, error) {
	data := r.Data
	size := len(data.Answers) * sittings
	if err := job.Afford(4*float64(data.Cells*sittings)+64*float64(size), "the simulated retests"); err != nil {
		return nil, err
	}
	again := &response.Data{Answers: make([][]response.Cell, size), Groups: data.Groups, Cells: data.Cells * sittings}
	for person := range data.Answers {
		if data.Group != nil {
			again.Group = append(again.Group, slices.Repeat(data.Group[person:person+1], sittings)...)
		}
		if r.Severities != nil {
			again.RatedBy = append(again.RatedBy, slices.Repeat(data.RatedBy[person:person+1], sittings)...)
		}
	}
	scorers := newScorers(job)
	err := job.Ranges(len(data.Answers), personsPerTask, func(worker, from, to int) {
		s := scorers.Get(worker)
		thetas := zeros(&s.nodes, kernel.Pad(sittings))
		for person := from; person < to; person++ {
			random := abilities(worker, person, thetas[:sittings])
			r.answerAgain(s, person, thetas, random, again.Answers[person*sittings:][:sittings])
		}
	})
	return &Responses{Data: again, Items: r.Items, Severities: r.Severities}, err
}

func (r *Responses) answerAgain(
	s *scorer, person int, thetas []float64, random *rand.Rand, sittings [][]response.Cell,
) {
	cells := r.Data.Answers[person]
	room := make([]response.Cell, len(cells)*len(sittings))
	for k := range sittings {
		sittings[k] = room[k*len(cells):][:len(cells)]
	}
	for i, cell := range cells {
		answer := r.answer(person, i)
		var p []float64
		if answer.categories > 0 {
			p = s.probabilities(thetas, &answer)
		}
		for k := range sittings {
			score := 0
			for u := random.Float64(); score < answer.categories-1 && u >= p[score*len(thetas)+k]; score++ {
				u -= p[score*len(thetas)+k]
			}
			sittings[k][i] = response.NewCell(cell.Item(), score)
		}
	}
}
