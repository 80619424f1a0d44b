package irt

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func (r *fitReporter) raters() ([]Rater, error) {
	if r.data.RatedBy == nil {
		return nil, nil
	}
	fitted := r.fit.Raters
	infit, outfit, err := r.fit.RaterFit()
	if err != nil {
		return nil, err
	}
	var anchors response.Index
	if r.Anchor != nil {
		anchors = r.Anchor.raterIndex()
	}
	raters := make([]Rater, len(r.data.Raters))
	anchored := make([]bool, len(raters))
	for i, id := range r.data.Raters {
		if known := anchors.Find(id); known >= 0 && r.Anchor.Raters[known].Severity.Known() {
			raters[i] = r.Anchor.Raters[known]
			raters[i].Flags &^= response.NotConverged
			anchored[i] = true
		} else {
			raters[i] = r.estimatedRater(i)
		}
		if n := fitted.Answers[i]; n > 0 {
			raters[i].Infit = model.Number(infit[i])
			raters[i].Outfit = model.Number(outfit[i])
			raters[i].Flags = raters[i].Flags&^response.Misfit | response.Misfit.If(misfits(infit[i], n))
		}
		raters[i].Flags |= r.shared
	}
	for i, connected := range connectedRaters(r.data, fitted.Answers, anchored) {
		raters[i].Flags |= response.NotConnected.If(!connected && fitted.Answers[i] > 0)
	}
	shortenFlags(raters)
	return raters, nil
}

func (r *fitReporter) estimatedRater(i int) Rater {
	fitted := r.fit.Raters
	rater := NewRater(r.data.Raters[i])
	n := int(math.Round(fitted.Answers[i]))
	rater.N = &n
	if fitted.Answers[i] == 0 {
		rater.Flags = response.NoResponses
		return rater
	}
	row := fitted.Rows.From + i
	rater.Severity = model.Number(r.unit * r.x[row])
	rater.Flags = response.Prior.If(fitted.Regularised[i]) | response.FewResponses.If(n < response.FewResponsesBelow) |
		response.Boundary.If(fitted.Extreme[i] && !fitted.Regularised[i])
	if se := r.standardError(row); se != nil && !rater.Flags.Has(response.Boundary) {
		rater.SE = *se
		rater.Flags |= response.NotIdentified.If(!se.Known())
	}
	return rater
}

// misfits reports whether an infit mean square over n scores is outside 0.5 to 1.5, the range that is productive for
// measurement (Wright & Linacre 1994), and is too far from 1 for chance. The cube root of χ²(n)/n has the SD √(2/9n).
func misfits(infit, n float64) bool {
	const least, most, critical = 0.5, 1.5, 3
	return (infit < least || infit > most) && math.Abs(math.Cbrt(infit)-1) > critical*math.Sqrt(2/(9*n))
}

// shortenFlags drops the flags of thin data where most of many raters have them, as for the items of a thin bank.
func shortenFlags(raters []Rater) {
	const manyRaters = 200
	thin := 0
	for _, rater := range raters {
		if rater.Flags.Has(response.Prior) {
			thin++
		}
	}
	for i := 0; thin >= manyRaters && 2*thin > len(raters) && i < len(raters); i++ {
		raters[i].Flags &^= response.Prior | response.FewResponses
	}
}

// connectedRaters reports of each rater whether their severity can be compared with the others'. That takes a chain
// of shared persons, or else it cannot be told from their persons' ability, and a chain of shared items, or else it
// cannot be told from their items' difficulty.
func connectedRaters(data *response.Data, answers []float64, anchored []bool) []bool {
	byPersons := response.NewPartition(len(answers))
	byItems := response.NewPartition(len(answers))
	firstRater := slices.Repeat([]int{-1}, len(data.Items))
	for person, raters := range data.RatedBy {
		for i := 0; i < len(raters) && data.Weight(person) > 0; i++ {
			rater := int(raters[i])
			item := data.Answers[person][i].Item()
			if firstRater[item] < 0 {
				firstRater[item] = rater
			}
			byPersons.Join(int(raters[0]), rater)
			byItems.Join(firstRater[item], rater)
		}
	}
	connected := inMainSet(byPersons, answers, anchored)
	for rater, byItem := range inMainSet(byItems, answers, anchored) {
		connected[rater] = connected[rater] && byItem
	}
	return connected
}

// inMainSet reports of each rater whether their set holds an anchored rater or, if there is none, is the one with
// most answers. A rater who stands alone among several is in no main set.
func inMainSet(sets response.Partition, answers []float64, anchored []bool) []bool {
	totals := make([]float64, len(answers))
	main := make([]bool, len(answers))
	for rater, n := range answers {
		totals[sets.Root(rater)] += n
		main[sets.Root(rater)] = main[sets.Root(rater)] || anchored[rater]
	}
	if !slices.Contains(main, true) {
		largest := slices.Index(totals, slices.Max(totals))
		main[largest] = totals[largest] > answers[largest] || len(answers) == 1
	}
	in := make([]bool, len(answers))
	for rater := range in {
		in[rater] = main[sets.Root(rater)]
	}
	return in
}
