package irt

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// ratersOf returns the model's record of each of the data's raters. One whom it lacks has unknown figures.
func (m *Model) ratersOf(data *response.Data) []Rater {
	index := m.raterIndex()
	raters := make([]Rater, len(data.Raters))
	for r, id := range data.Raters {
		raters[r] = NewRater(id)
		if known := index.Find(id); known >= 0 {
			raters[r] = m.Raters[known]
		}
	}
	return raters
}

// flagUnconnectedRaters marks the persons who have no score from a connected rater. What they have in common cannot
// be told from their raters' severity.
func (m *Model) flagUnconnectedRaters(matched *model.Matched) {
	if m.Raters == nil {
		return
	}
	raters := m.ratersOf(matched.Data)
	connected := func(r int32) bool { return !raters[r].Flags.Has(response.NotConnected) }
	for person, own := range matched.Data.RatedBy {
		matched.Flags[person] |= response.NotConnected.If(len(own) > 0 && !slices.ContainsFunc(own, connected))
	}
}

// addRatersErrors widens each estimate's error by those of its raters' severities, which it takes as independent.
// An estimate moves by I·se² times a change in a severity, where I is the information in that rater's scores.
func (m *Model) addRatersErrors(job *work.Job, matched *model.Matched, estimates []scoring.Estimate) error {
	const personsPerTask = 256
	data := matched.Data
	if m.Raters == nil || data.RatedBy == nil {
		return nil
	}
	raters := m.ratersOf(data)
	return job.Ranges(len(estimates), personsPerTask, func(_, from, to int) {
		evaluator := itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)}
		information := make([]float64, kernel.Block)
		byRater := map[int32]float64{}
		for person := from; person < to; person++ {
			estimate := &estimates[person]
			total := 0.0
			for i, r := range data.RatedBy[person] {
				if item := matched.Bank[data.Answers[person][i].Item()]; item >= 0 {
					evaluator.Nodes[0] = estimate.Theta - float64(raters[r].Severity)
					evaluator.Information(m.curves[item], information)
					byRater[r] += information[0]
					total += information[0]
				}
			}
			// An estimate never moves further than all of its raters together.
			precision := max(total, 1/(estimate.SE*estimate.SE))
			for _, r := range data.RatedBy[person] {
				if raters[r].SE.Known() && byRater[r] > 0 {
					estimate.SE = math.Hypot(estimate.SE, float64(raters[r].SE)*byRater[r]/precision)
				}
				delete(byRater, r)
			}
		}
	})
}
