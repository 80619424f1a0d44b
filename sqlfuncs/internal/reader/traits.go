package reader

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// trait is a column that describes the person, such as a weight, a group or a covariate.
type trait struct {
	*role
	column string
	place  int
	values []host.Value // by person
}

// note takes a row's value, which must agree with the person's other rows.
func (t *trait) note(v host.Value, person int32, id response.ID) error {
	if int(person) < len(t.values) && t.values[person] == v {
		return nil
	}
	if t.optional && isNobody(v) {
		v = host.Null
	}
	if int(person) == len(t.values) {
		t.values = append(grown(t.values), host.Own(v))
	}
	switch known := t.values[person]; {
	case known == v || tidy(known.Key()) == tidy(v.Key()) || t.optional && v == host.Null:
	case t.optional && known == host.Null:
		t.values[person] = host.Own(v)
	default:
		return fmt.Errorf("person %s has both %s and %s in %s=%s; it must be the same in all of a person's rows",
			id, known, v, t.key, t.column)
	}
	return nil
}

// require fails on the first person whose value is not valid. Want words what would be.
func (t *trait) require(persons []response.ID, valid func(host.Value) bool, want string) error {
	first := slices.IndexFunc(t.values, func(v host.Value) bool { return !valid(v) })
	if first < 0 {
		return nil
	}
	faulty := 0
	for _, v := range t.values[first:] {
		faulty += count(!valid(v))
	}
	return fmt.Errorf("person %s has %s in %s=%s (%s); give %s, or leave them out with WHERE",
		persons[first], t.values[first], t.key, t.column, response.RowsLike(faulty), want)
}

func (t *trait) requireValues(persons []response.ID) error {
	return t.require(persons, func(v host.Value) bool { return !host.Blank(v) }, "each a value")
}

func (t *trait) storeGroups(data *response.Data) error {
	if err := t.requireValues(data.Persons); err != nil {
		return err
	}
	groups := newInterner(func(v host.Value) bool { return v == host.Null })
	data.Group = make([]int32, len(t.values))
	for person, v := range t.values {
		data.Group[person] = groups.index(v)
	}
	data.Groups = groups.ids
	return storable("group", data.Groups)
}

// storeComplete stores a covariate that every person must have.
func (t *trait) storeComplete(data *response.Data) error {
	if err := t.requireValues(data.Persons); err != nil {
		return err
	}
	return t.storeCovariate(data)
}

// storeCovariate makes numbers of a column whose texts are all numbers. Codes with leading zeros stay text.
func (t *trait) storeCovariate(data *response.Data) error {
	numeric := !slices.ContainsFunc(t.values, func(v host.Value) bool {
		_, isNumber := host.Number(v)
		return v != host.Null && (!isNumber || hasLeadingZero(v.Text))
	})
	for person, v := range t.values {
		if v.Kind != response.Text {
			continue
		}
		t.values[person] = host.Text(tidy(v.Text))
		if n, whole := t.values[person].Whole(); numeric && whole {
			t.values[person] = host.Int(n)
		} else if x, _ := host.Number(v); numeric {
			t.values[person] = host.Real(x)
		}
	}
	covariate := response.Covariate{Role: t.key, Name: t.column, Values: t.values, Numeric: numeric}
	data.Covariates = append(data.Covariates, covariate)
	return nil
}

// hasLeadingZero reports whether a text is a code such as 007, which is not the number 7.
func hasLeadingZero(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) >= 2 && text[0] == '0' && text[1] != '.'
}

// mostWeight keeps sums of counts exact in a float64.
const mostWeight = 1e12

func (t *trait) storeCounts(data *response.Data) error {
	_, err := t.setWeights(data, "a whole number from 0 to 1e12", func(x float64) bool { return x == math.Trunc(x) })
	return err
}

// storeWeights rescales sampling weights to sum to the number of persons who count.
func (t *trait) storeWeights(data *response.Data) error {
	respondents, err := t.setWeights(data, "a number from 0 to 1e12", func(float64) bool { return true })
	if err != nil {
		return err
	}
	data.Sampled = true
	if total := data.Respondents(); total > 0 {
		for person := range data.Weights {
			data.Weights[person] *= float64(respondents) / total
		}
	}
	return nil
}

// setWeights returns the number of persons who have both an answer and a weight.
func (t *trait) setWeights(data *response.Data, want string, valid func(float64) bool) (respondents int, err error) {
	err = t.require(data.Persons, func(v host.Value) bool {
		x, isNumber := host.Number(v)
		return isNumber && 0 <= x && x <= mostWeight && valid(x)
	}, want)
	if err != nil {
		return 0, err
	}
	data.Weights = make([]float64, len(t.values))
	answered := false
	for person, v := range t.values {
		data.Weights[person], _ = host.Number(v)
		if len(data.Answers[person]) > 0 {
			answered = true
			respondents += count(data.Weights[person] > 0)
		}
	}
	if answered && respondents == 0 {
		return 0, fmt.Errorf("%s=%s is 0 for every person with an answer; check that it is the right column",
			t.key, t.column)
	}
	return respondents, nil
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
