package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
		informations := m.ratedInformation(matched, raters, estimates, from, to)
		byRater := map[int32]float64{}
		for person := from; person < to; person++ {
			own := informations[:len(data.RatedBy[person])]
			informations = informations[len(own):]
			for i, r := range data.RatedBy[person] {
				byRater[r] += own[i]
			}
			estimate := &estimates[person]
			// An estimate never moves further than all of its raters together.
			precision := max(floats.Sum(own), 1/(estimate.SE*estimate.SE))
			for _, r := range data.RatedBy[person] {
				if information := byRater[r]; information > 0 && raters[r].SE.Known() {
					estimate.SE = math.Hypot(estimate.SE, float64(raters[r].SE)*information/precision)
				}
				delete(byRater, r)
			}
		}
	})
}

// ratedInformation returns the information in each answer of some persons, in order, at their estimates and net of
// its rater. The answers to one item are evaluated together, which fills the kernels' vectors.
func (m *Model) ratedInformation(
	matched *model.Matched, raters []Rater, estimates []scoring.Estimate, from, to int,
) []float64 {
	var values []float64 // first the ability net of the rater, and then the information there
	byItem := map[int][]int{}
	for person := from; person < to; person++ {
		for i, r := range matched.Data.RatedBy[person] {
			net := 0.0
			if item := matched.Bank[matched.Data.Answers[person][i].Item()]; item >= 0 {
				byItem[item] = append(byItem[item], len(values))
				net = estimates[person].Theta - float64(raters[r].Severity)
			}
			values = append(values, net)
		}
	}
	var evaluator itemmodel.Evaluator
	for item, places := range byItem {
		evaluator.Nodes = make([]float64, kernel.Pad(len(places)))
		for k, place := range places {
			evaluator.Nodes[k] = values[place]
		}
		information := make([]float64, len(evaluator.Nodes))
		evaluator.Information(m.curves[item], information)
		for k, place := range places {
			values[place] = information[k]
		}
	}
	return values
}
