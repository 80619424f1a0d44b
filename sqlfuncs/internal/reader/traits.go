package reader

import (
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// trait is a column that describes the person: a weight, a group or a matching score.
type trait struct {
	key, column string
	at          int // in a row
	values      []host.Value
}

// note takes a row's value, which must agree with the person's other rows.
func (t *trait) note(v host.Value, person int32, id response.ID) error {
	if int(person) == len(t.values) {
		t.values = append(grown(t.values), host.Own(v))
	}
	if known := t.values[person]; known != v && known.Key() != v.Key() {
		return fmt.Errorf("person %s has both %s and %s in %s=%s; it must be the same in all of a person's rows", id, known, v, t.key, t.column)
	}
	return nil
}

// faulty words the error for the first person whose value fails a test, if any does.
func (t *trait) faulty(persons []response.ID, valid func(host.Value) bool, want string) error {
	first, count := 0, 0
	for person, v := range t.values {
		if !valid(v) {
			if count++; count == 1 {
				first = person
			}
		}
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("person %s has %s in %s=%s (%s); give %s, or leave them out with WHERE",
		persons[first], t.values[first], t.key, t.column, response.RowsLike(count), want)
}

func (t *trait) present(persons []response.ID) error {
	return t.faulty(persons, func(v host.Value) bool { return !host.Blank(v) }, "each a value")
}

func (t *trait) setGroups(data *response.Data) error {
	if err := t.present(data.Persons); err != nil {
		return err
	}
	groups := newInterner()
	data.Group = make([]int32, len(t.values))
	for person, v := range t.values {
		data.Group[person] = groups.index(v)
	}
	data.Groups = groups.ids
	return storable("group", data.Groups)
}

func (t *trait) setWeights(data *response.Data, sampled bool) error {
	const most = 1e12
	want := "a whole number from 0 to 1e12"
	if sampled {
		want = "a number from 0 to 1e12"
	}
	err := t.faulty(data.Persons, func(v host.Value) bool {
		x, ok := host.Number(v)
		return ok && 0 <= x && x <= most && (sampled || x == math.Trunc(x))
	}, want)
	if err != nil {
		return err
	}
	data.Weights, data.Sampled = make([]float64, len(t.values)), sampled
	respondents := 0.0
	for person, v := range t.values {
		if data.Weights[person], _ = host.Number(v); len(data.Answers[person]) > 0 && data.Weights[person] > 0 {
			respondents++
		}
	}
	if respondents == 0 && slices.ContainsFunc(data.Answers, func(answers []response.Cell) bool { return len(answers) > 0 }) {
		return fmt.Errorf("%s=%s is 0 for every person with an answer; check that it is the right column", t.key, t.column)
	}
	if total := data.Respondents(); sampled && total > 0 {
		for person := range data.Weights {
			data.Weights[person] *= respondents / total
		}
	}
	return nil
}

// storable fails on an id that a model's JSON could not give back unchanged.
func storable(what string, ids []response.ID) error {
	for _, id := range ids {
		if err := id.Storable(); err != nil {
			return fmt.Errorf("%s %w", what, err)
		}
	}
	return nil
}
