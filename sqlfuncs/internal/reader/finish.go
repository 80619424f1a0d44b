package reader

import (
	"cmp"

	"github.com/psyql/psyql/estimators/response"
)

// finish checks what has been gathered and puts it in order.
func (g *gatherer) finish() (*Responses, error) {
	data := &response.Data{Persons: g.persons.ids, Items: g.items.ids, Lowest: g.scorer.lowest}
	if err := cmp.Or(g.fault.err(data.Lowest, g.wide), storable("item", data.Items)); err != nil {
		return nil, err
	}
	if err := g.setAnswers(data); err != nil {
		return nil, err
	}
	r := &Responses{Data: data}
	for _, t := range g.traits {
		var err error
		switch t.key {
		case "group":
			err = t.setGroups(data)
		case "match":
			r.Match, err = t.values, t.present(data.Persons)
		default:
			err = t.setWeights(data, t.key == "weight")
		}
		if err != nil {
			return nil, err
		}
	}
	if g.marker != nil && g.marker.keep {
		g.marker.reach(data.Items)
		for _, item := range g.marker.items {
			r.Choices = append(r.Choices, item.choices)
		}
	}
	if err := data.Count(g.job); err != nil {
		return nil, err
	}
	if data.Repeats && g.options.Text("repeats") != "all" {
		return nil, repeated(data)
	}
	return r, nil
}

func (g *gatherer) setAnswers(data *response.Data) (err error) {
	if g.clock == nil {
		data.Answers, err = g.answers.finish(len(data.Persons))
		return err
	}
	if !g.wide {
		attempts, err := g.attempts.finish(len(data.Persons))
		if err != nil {
			return err
		}
		return g.clock.pick(data, attempts)
	}
	var undecided []response.ID
	for person, l := range g.leaders {
		if data.Answers = append(data.Answers, l.cells); l.undecided() {
			undecided = append(undecided, data.Persons[person])
		}
	}
	if undecided != nil {
		return g.clock.undecided("person "+undecided[0].String(), len(undecided))
	}
	return nil
}
