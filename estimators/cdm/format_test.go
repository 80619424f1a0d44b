package cdm

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

type object = map[string]any

func decode(text []byte) (tree object) { return must(tree, json.Unmarshal(text, &tree)) }

// contains reports whether a tree of JSON has every member of another.
func contains(whole, part any) bool {
	switch part := part.(type) {
	case object:
		members, _ := whole.(object)
		for name, value := range part {
			if !contains(members[name], value) {
				return false
			}
		}
		return true
	case []any:
		elements, _ := whole.([]any)
		for i := 0; len(elements) == len(part) && i < len(part); i++ {
			if !contains(elements[i], part[i]) {
				return false
			}
		}
		return len(elements) == len(part)
	}
	return whole == part
}

func TestFormat1OpensWhole(t *testing.T) {
	paths := must(filepath.Glob("../../testdata/format1/cdm-*.json"))
	if len(paths) != 3 {
		t.Fatalf("the fixtures are %v", paths)
	}
	for _, path := range paths {
		text := must(os.ReadFile(path))
		upgraded := must(must(Parse(text)).MarshalJSON())
		old := decode(text)
		old["format"] = 2.0
		if !contains(decode(upgraded), old) || !bytes.Equal(must(must(Parse(upgraded)).MarshalJSON()), upgraded) {
			t.Errorf("%s changes as it is upgraded", path)
		}
		// Release 0.1.0 opened this edit, and never read delta or prevalence.
		edited := strings.NewReplacer(`"delta":0.`, `"delta":1.`, `"prevalence":0.`,
			`"prevalence":0.0`).Replace(string(text))
		if !bytes.Equal(must(must(Parse([]byte(edited))).MarshalJSON()), upgraded) {
			t.Errorf("%s keeps derived members that are wrong", path)
		}
	}
}

func first(tree object, path ...string) object {
	for _, name := range path {
		if list, isList := tree[name].([]any); isList {
			tree = list[0].(object)
		} else {
			tree = tree[name].(object)
		}
	}
	return tree
}

func TestAnEditedModelIsConsistentOrRefused(t *testing.T) {
	bank := bankOf(threeAttributes, dinaChance(0.2, 0.1))
	options := FitOptions{
		Model:   DINA,
		Classes: HigherOrder,
		Models:  []ItemKind{{response.IntegerID(1), GDINA}},
		Starts:  1,
	}
	text := must(mustFit(t, simulate(bank, 200, 1), bank, options).MarshalJSON())
	saturated := func(tree object) object { return tree["items"].([]any)[1].(object) }
	for cause, edit := range map[string]func(object){
		"n_items is 13":        func(tree object) { tree["items"] = tree["items"].([]any)[1:] },
		"guess or 1 − slip":    func(tree object) { first(tree, "items")["guess"] = 0.4 },
		"delta is":             func(tree object) { first(saturated(tree), "patterns")["p"] = 0.01 },
		"has only p":           func(tree object) { saturated(tree)["guess"] = 0.2 },
		"blocks disagrees":     func(tree object) { first(tree, "population", "attributes")["slope"] = 3 },
		"prevalence is 0.99":   func(tree object) { first(tree, "population", "attributes")["prevalence"] = 0.99 },
		"needs a slope":        func(tree object) { delete(first(tree, "population", "attributes"), "slope") },
		"has only proportions": func(tree object) { first(tree, "population")["kind"] = "profiles" },
		"kind is \"normal\"":   func(tree object) { first(tree, "population")["kind"] = "normal" },
	} {
		tree := decode(text)
		edit(tree)
		if _, err := Parse(must(json.Marshal(tree))); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	tree := decode(text)
	first(tree, "items")["guess"] = 0.4
	delete(first(tree, "items"), "patterns")
	if p := must(Parse(must(json.Marshal(tree)))).Items[0].Patterns; p[0].P != 0.4 || p[1].Delta != p[1].P-0.4 {
		t.Errorf("the patterns are worked out as %+v", p)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must(steppedBank(Exact).MarshalJSON()))
	f.Add(must(steppedBank(Propagation).MarshalJSON()))
	f.Add(must(bankOf([]int{1, 3}, dinaChance(0.2, 0.1)).MarshalJSON()))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		if _, err := Parse(must(m.MarshalJSON())); err != nil {
			t.Errorf("a model does not read back: %v", err)
		}
	})
}

// New items and attributes must leave every old score as it was.
func TestUpkeepKeepsOldScores(t *testing.T) {
	items := itemsOf([]int{1, 2, 3, 1 | 4}, dinaChance(0.2, 0.1))
	for _, bank := range []*Model{
		bankOf([]int{1, 2, 3}, dinaChance(0.2, 0.1)),
		must(NewModel(items[:3], abilityOf(2, 1.5, Exact))),
		must(NewModel(items[:3], abilityOf(2, 1.5, Propagation))),
	} {
		data := simulate(bank, 5, 1)
		added := must(NewModel(items[2:], Population{}))
		grown := must(bank.Edit(Edits{Add: added, Retire: []response.ID{items[0].ID}}))
		grown = must(Parse(must(grown.MarshalJSON())))
		before := must(Masteries(newJob(), match(bank, data)))
		after := must(Masteries(newJob(), match(grown, data)))
		for person := range 5 {
			if math.Abs(before.P(person, 0)-after.P(person, 0)) > 1e-9 || after.N(person, 2) != 0 {
				t.Errorf("%s: mastery moves from %v to %v", bank.Population.Kind, before.P(person, 0),
					after.P(person, 0))
			}
		}
		newcomer := grown.Population.Attributes[2]
		if len(grown.catalog.Active()) != 3 || math.Abs(float64(newcomer.Prevalence)-0.5) > 1e-9 {
			t.Errorf("%d items are active, and the new attribute is %+v", len(grown.catalog.Active()), newcomer)
		}
		if shrunk := must(grown.Drop([]response.ID{items[3].ID})); shrunk.NItems != 3 || shrunk.LogLik.Known() {
			t.Errorf("after a drop the summary is %+v", shrunk.Summary)
		}
		other := must(NewModel(itemsOf([]int{1}, dinaChance(0.3, 0.1)), Population{}))
		if _, err := grown.Add(other); err == nil {
			t.Error("an item is added with other parameters than it has")
		}
		if replaced := must(grown.Replace(other.Items...)); replaced.Items[0].Chance(0) != 0.3 ||
			!replaced.catalog.Status[0].Retired() {
			t.Errorf("the replaced item is %+v", replaced.Items[0])
		}
	}
}

func TestItemDerivativesMatchDifferences(t *testing.T) {
	m := steppedBank(Exact)
	space := m.newSpace(0, []int{-1})
	tabulated := func() model.Table {
		table := model.NewTable(4, space.Points())
		space.Probabilities(3, table)
		return table
	}
	base := tabulated()
	parameter := 0
	space.ItemDerivatives(3, func(_ string, derivative model.Table) {
		// Each step has two patterns, and the probabilities are linear in each of them.
		p := &m.Items[3].Steps[parameter/2].Patterns[parameter%2].P
		*p += 0.1
		want := tabulated().Values
		*p -= 0.1
		floats.Sub(want, base.Values)
		floats.Scale(10, want)
		if !floats.EqualApprox(derivative.Values, want, 1e-9) {
			t.Errorf("parameter %d: %v, want %v", parameter, derivative.Values, want)
		}
		parameter++
	})
	if parameter != 6 {
		t.Errorf("%d parameters", parameter)
	}
}
