package bank

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// foreign lists other programs' columns, which would be wrong to ignore. Those
// with an unless are harmless beside that column of psyql's.
var foreign = []struct {
	names          []string
	unless, advice string
}{
	{[]string{"g"}, "", "rename it to c"},
	{[]string{"u"}, "", "psyql has no upper asymptote: leave the column out if it is all 1, and rename the others to a, b and c"},
	{[]string{"a1"}, "", "rename it to a, and if the table has mirt's intercept d, select -d / a1 AS b"},
	{[]string{"b1", "b2", "d1", "d2"}, "", "rename the thresholds to one column, as json_array(b1, b2, …) AS steps, beside a column model of grm, pcm or gpcm"},
	{[]string{"discrimination", "slope", "alpha", "dscrmn"}, "a", "rename it to a"},
	{[]string{"guess", "guessing", "gussng"}, "c", "rename it to c"},
	{[]string{"difficulty", "xsi", "xsi.item", "beta", "location", "dffclt"}, "b", "rename it to b if it is the ability at which the curve is steepest"},
	{[]string{"d", "intercept"}, "b", "it is an intercept, not a difficulty: do not rename it, but select -d / a AS b"},
}

func checkNames(s *source.Source) error {
	for _, f := range foreign {
		if found := s.Columns.Find(f.names...); found != nil && (f.unless == "" || !has(s, f.unless) && (f.unless != "b" || !has(s, "steps"))) {
			return fmt.Errorf("%s has the column %s, which is another program's name; %s", s.Name, s.Columns[found[0]], f.advice)
		}
	}
	if !has(s, "b", "steps") {
		return fmt.Errorf("%s is not a table of item parameters: it needs item and b, or attributes with guess and slip or with pattern and p; rename its columns, which are %s", s.Name, s.Columns)
	}
	return nil
}

func irtTable(s *source.Source) (*irt.Model, error) {
	if err := checkNames(s); err != nil {
		return nil, err
	}
	var (
		items      []irt.Item
		population = irt.Normal(0, 1)
		// A column D, in capitals, can be the constant 1.7 rather than an intercept.
		onlyScalesInD, scaleInD = has(s, "d") && !has(s, "scale"), false
	)
	optional := []string{"model", "a", "b", "c", "d", "steps", "scale", "pop_mean", "pop_sd", "n", "mean", "se_a", "se_b", "se_c", "se_steps", "flags"}
	err := eachRecord(s, nil, optional, func(r *record) {
		own := irt.Normal(float64(r.number("pop_mean", 0)), float64(r.number("pop_sd", 1)))
		if items == nil {
			population = own
		} else if host.Real(own.Mean) != host.Real(population.Mean) || host.Real(own.SD) != host.Real(population.SD) {
			r.fail("pop_mean and pop_sd are %v and %v, but %v and %v in the first row; items from different fits need irt_link or anchor=, and one population", own.Mean, own.SD, population.Mean, population.SD)
		}
		if len(items) == response.MaxItems {
			r.fail("it is number %d and the limit is %d items", len(items)+1, response.MaxItems)
		}
		it, d := irtItem(r), float64(r.aside("d"))
		normalMetric := math.Abs(d-1.701) < 0.0011
		onlyScalesInD, scaleInD = onlyScalesInD && (normalMetric || d == 1), scaleInD || normalMetric && !(math.Abs(d-float64(it.D)) < 0.02)
		items = append(items, it)
	})
	if err != nil {
		return nil, err
	}
	if onlyScalesInD && scaleInD {
		return nil, fmt.Errorf("%s has a column D that holds the constant 1.7; rename it to scale", s.Name)
	}
	m, err := irt.NewModel(items, population)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return m, nil
}

func irtItem(r *record) irt.Item {
	it := irt.NewItem(r.id(), irt.Kind(r.word("model")), float64(r.number("scale", 1)))
	it.A, it.B, it.C, it.Steps = r.number("a", 1), r.number("b", model.Unknown), r.number("c", 0), list[model.Number](r, "steps", "[-1.2, 0.4]")
	for len(it.Steps) > 0 && !it.Steps[len(it.Steps)-1].Known() {
		it.Steps = it.Steps[:len(it.Steps)-1] // from a table with a column for each step of the longest item
	}
	if !it.A.Known() && (it.B.Known() || it.Steps != nil) && (it.Kind == irt.Rasch || it.Kind == irt.PCM) {
		it.A = 1
	}
	it.N, it.Mean, it.Flags = r.count("n"), r.aside("mean"), r.flags()
	it.SEA, it.SEB, it.SEC = r.aside("se_a"), r.aside("se_b"), r.aside("se_c")
	if json.Unmarshal([]byte(r.value("se_steps").Text), &it.SESteps) != nil || len(it.SESteps) != len(it.Steps) {
		it.SESteps = nil
	}
	switch {
	case it.Kind == "" && it.Steps != nil:
		r.fail("it has steps but no model; add a column model that says grm, pcm or gpcm")
	case it.Kind == "" && it.C > 0 || it.Kind == "" && it.C < 0:
		it.Kind = irt.ThreePL
	case it.Kind == "" && !r.has("a"):
		it.Kind = irt.Rasch
	case it.Kind == irt.ThreePL && !r.has("c"):
		r.fail("its model is 3pl, but the table has no column c")
	case !r.has("a") && slices.Contains([]irt.Kind{irt.TwoPL, irt.ThreePL, irt.OnePL}, it.Kind):
		r.fail("its model is %s, but the table has no column a", it.Kind)
	}
	switch it.Kind = cmp.Or(it.Kind, irt.TwoPL); {
	case !it.B.Known() && it.Steps == nil && (r.has("a") && !it.A.Known() || it.Flags.Has(response.NoResponses)):
		it.Flags |= response.NoResponses // as a fit leaves an item that nobody answered
	case it.Kind.Polytomous() && it.C == 0:
		it.C = model.Unknown
	case !it.Kind.Polytomous() && it.Kind != irt.ThreePL && !it.C.Known():
		it.C = 0
	}
	it.Derive()
	return it
}
