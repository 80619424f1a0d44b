package reader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// finish checks what has been gathered, and makes responses of it.
func (g *gatherer) finish() (*Responses, error) {
	if err := g.checkGathered(); err != nil {
		return nil, err
	}
	data := &response.Data{Persons: g.persons.ids, Items: g.items.ids, Lowest: g.scorer.lowest}
	data.Reading.Options = g.record()
	data.Reading.Background = g.background()
	if err := g.collect(data); err != nil {
		return nil, err
	}
	// These tallies count symbols, and every person once.
	job := g.request.Job
	if err := data.Count(job); err != nil {
		return nil, err
	}
	recoded, err := g.scoreSymbols(data)
	if err != nil {
		return nil, err
	}
	if data.Repeats && repeatsOption.Get(g.Values) == refuseRepeats && !g.request.Sequence {
		if err := g.checkRepeats(data); err != nil {
			return nil, err
		}
	}
	for _, t := range g.traits {
		if err := t.store(t, data); err != nil {
			return nil, err
		}
	}
	if recoded || data.Weights != nil {
		if err := data.Count(job); err != nil {
			return nil, err
		}
	}
	return &Responses{Data: data, Wide: g.wide != nil}, g.checkRightOrWrong(data)
}

// checkRightOrWrong fails on partial credit if the model to be fitted has no
// room for it. A stray score is left to the fit, which names it.
func (g *gatherer) checkRightOrWrong(data *response.Data) error {
	if g.request.PartialCredit == "" {
		return nil
	}
	for item, tally := range data.Tallies {
		common := 0
		for score := range tally.Scores {
			common += count(!tally.IsStray(score))
		}
		// Only a rating scale has a category that nobody is in, below one that many are.
		emptyRating := slices.Contains(tally.Scores, 0) && len(tally.Scores) > 2 && !tally.IsStray(data.OddScore(item))
		if common <= 2 && !emptyRating {
			continue
		}
		score := data.OddScore(item)
		return faultf("score %s %s: the model has room for only right and wrong, and that item has %d scores",
			data.Code(item, score), data.Locate(item, score), len(tally.Scores)).
			mend("the items are ratings or give partial credit", setting{"model", g.request.PartialCredit}).
			advise("marks=full counts only an item's highest mark as right, and raw answers need key=")
	}
	return nil
}

// background returns the columns of a wide table that have described the persons, here or in the model's fit.
func (g *gatherer) background() []string {
	columns := slices.Clone(g.memory.Background)
	for _, t := range g.traits {
		if g.wide != nil && !slices.Contains(columns, t.column) {
			columns = append(columns, t.column)
		}
	}
	if g.wide != nil {
		columns = append(columns, g.wide.ranks...)
	}
	return columns
}

func (g *gatherer) checkGathered() (err error) {
	if g.wide != nil {
		err = g.wide.flush()
	} else {
		err = cmp.Or(g.checkSummaryPersons(), g.checkRowIDs())
	}
	if err == nil && g.marker != nil && len(g.items.ids) > 0 {
		_, err = g.marker.itemAt(int32(len(g.items.ids)-1), g.items.ids)
	}
	if err != nil {
		return err
	}
	return cmp.Or(g.marker.checkKey(), storable("item", g.items.ids))
}

// checkRowIDs fails if a column id, taken for the person for want of a better, numbers the rows.
func (g *gatherer) checkRowIDs() error {
	guessed := !personOption.Given(g.Values) && g.header.Usual(personRole.usual) == nil
	if !guessed || len(g.persons.ids) < g.rows || len(g.items.ids) < 2 {
		return nil
	}
	return fmt.Errorf("%s has another %s in every row, so that is not the person; its columns are %s; "+
		"name the person's with person=", g.name, g.title(g.person), g.header)
}

// collect puts each person's answers into the data: those of the attempts that count, in order if asked.
func (g *gatherer) collect(data *response.Data) (err error) {
	data.Answers, err = g.answers.finish(len(data.Persons))
	if err != nil {
		return err
	}
	if g.raters != nil {
		data.Raters = g.raters.ids
		data.RatedBy, err = g.ratedBy.finish(len(data.Persons))
		if err := cmp.Or(err, storable("rater", data.Raters)); err != nil {
			return err
		}
	}
	if g.clock == nil {
		return nil
	}
	moments, err := g.moments.finish(len(data.Persons))
	if err != nil {
		return err
	}
	if err := g.clock.settle(moments, g.request.Sequence); err != nil {
		return err
	}
	if picksAttempt(g.Values) {
		if err := g.pickAttempts(data, moments); err != nil {
			return err
		}
	}
	if g.request.Sequence {
		return g.sequence(data, moments)
	}
	return nil
}

// scoreSymbols turns the data's symbols into scores, and reports whether its tallies are then stale.
func (g *gatherer) scoreSymbols(data *response.Data) (recoded bool, err error) {
	s, err := newScaler(g, data)
	if err != nil {
		return false, err
	}
	scores, err := s.scale()
	if err != nil {
		return false, err
	}
	if g.marker != nil {
		scores = g.marker.describe(data, scores)
	}
	data.Reading = data.Reading.With(g.memory.Shifted(data.Lowest))
	if !g.marker.keyed() {
		data.Reading.Key = nil
	}
	if !slices.ContainsFunc(scores, func(table []int) bool { return table != nil }) {
		return data.Marks != nil, nil
	}
	const personsAtOnce = 4096
	return true, g.request.Job.Ranges(len(data.Answers), personsAtOnce, func(_, from, to int) {
		for _, answers := range data.Answers[from:to] {
			for i, cell := range answers {
				if table := scores[cell.Item()]; table != nil {
					answers[i] = response.NewCell(cell.Item(), table[cell.Score()])
				}
			}
		}
	})
}

func setMarks(data *response.Data, item int, marks []float64) {
	if data.Marks == nil {
		data.Marks = make([][]float64, len(data.Items))
	}
	data.Marks[item] = marks
}
