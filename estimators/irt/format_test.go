package irt

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func format1Models(t testing.TB) map[string][]byte {
	files, _ := filepath.Glob(filepath.Join("..", "..", "testdata", "format1", "irt-*.json"))
	if len(files) == 0 {
		t.Fatal("the stored models are missing")
	}
	models := map[string][]byte{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		models[filepath.Base(file)] = text
	}
	return models
}

// edited returns a model's JSON after a change to its tree.
func edited(t *testing.T, text []byte, edit func(document, firstItem map[string]any)) []byte {
	var document map[string]any
	if err := json.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	edit(document, document["items"].([]any)[0].(map[string]any))
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func rewritten(t testing.TB, text []byte) []byte {
	m, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	text, err = m.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFormat1IsUpgradedOnceAndGetsANorm(t *testing.T) {
	for name, text := range format1Models(t) {
		upgraded := rewritten(t, text)
		if again := rewritten(t, upgraded); string(again) != string(upgraded) {
			t.Errorf("%s changes when it is read again", name)
		}
		m, _ := Parse(upgraded)
		if m.Format != model.Format || m.Norm.Kind != m.Population.Kind || !m.Norm.SD.Known() {
			t.Errorf("%s has format %d and the norm %+v", name, m.Format, m.Norm)
		}
	}
	// The two groups are equally large, so the pooled mean is half of 0.020452, and the variance that of a mixture.
	m, _ := Parse(format1Models(t)["irt-science-groups.json"])
	if !near(m.Norm.Mean, 0.0102262) || !near(m.Norm.SD*m.Norm.SD, (1+0.9860416*0.9860416)/2+0.0102262*0.0102262) {
		t.Errorf("the norm is %+v", m.Norm)
	}
}

func TestAnEditedModelIsConsistentOrRefused(t *testing.T) {
	old := format1Models(t)["irt-lsat-3pl.json"]
	graded := rewritten(t, format1Models(t)["irt-science-groups.json"])
	type object = map[string]any
	interceptAt2 := func(m *Model) model.Number { return -2 * model.Number(m.Items[0].Scale) * m.Items[0].A }
	dropItem := func(d, _ object) { d["items"] = d["items"].([]any)[1:] }
	for _, c := range []struct {
		name  string
		text  []byte
		edit  func(document, item object)
		cause string
		holds func(*Model) bool
	}{
		{name: "b without d", edit: func(_, item object) { item["b"] = 2 }, cause: "d is"},
		{
			name: "b, with d removed", edit: func(_, item object) {
				item["b"] = 2
				item["d"] = nil
			},
			holds: func(m *Model) bool { return near(m.Items[0].D, interceptAt2(m)) },
		},
		{
			name: "b in format 1", text: old, edit: func(_, item object) { item["b"] = 2 },
			holds: func(m *Model) bool { return near(m.Items[0].D, interceptAt2(m)) },
		},
		{name: "an item removed", edit: dropItem, cause: "n_items is 5"},
		{
			name: "an item removed in format 1", text: old, edit: dropItem,
			holds: func(m *Model) bool { return m.NItems == 4 && m.NParameters == 12 && !m.AIC.Known() },
		},
		{
			name: "a step without b", text: graded, cause: "the mean of steps",
			edit: func(_, item object) { item["steps"].([]any)[0] = -9 },
		},
		{
			name: "the population without its reference group", text: graded, cause: "its reference group",
			edit: func(d, _ object) { d["population"].(object)["mean"] = 1 },
		},
		{name: "the population", edit: func(d, _ object) { d["population"].(object)["sd"] = 2 }, cause: "remove norm"},
		{
			name: "the population, with the norm removed", holds: func(m *Model) bool { return m.Norm.SD == 2 },
			edit: func(d, _ object) {
				d["population"].(object)["sd"] = 2
				d["norm"] = nil
			},
		},
		{
			name: "the norm, set apart", holds: func(m *Model) bool { return m.Norm.SD == 2 && m.Population.SD == 1 },
			edit: func(d, _ object) { d["norm"] = object{"mean": 0, "sd": 2} },
		},
		{name: "the kind", edit: func(d, _ object) { d["norm"].(object)["kind"] = "histogram" }, cause: "kind"},
		{name: "a word for a number", edit: func(_, item object) { item["a"] = "1" }, cause: "a of item"},
		{name: "a dimension", edit: func(_, item object) { item["dimension"] = "x" }, cause: "the population lacks"},
	} {
		if c.text == nil {
			c.text = rewritten(t, old)
		}
		m, err := Parse(edited(t, c.text, c.edit))
		if c.cause != "" && (err == nil || !strings.Contains(err.Error(), c.cause)) {
			t.Errorf("%s: the error is %v and should name %q", c.name, err, c.cause)
		}
		if c.cause == "" && (err != nil || !c.holds(m)) {
			t.Errorf("%s: the model is not consistent (%v)", c.name, err)
		}
	}
}

func TestItemsAndRatersReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func() model.Number { return model.Number(rapid.Float64Range(-1e6, 1e6).Draw(t, "number")) }
		nominal := NewItem(response.TextID("n"+rapid.String().Draw(t, "id")), "nrm", 1.7)
		for k := range 3 {
			nominal.Answers = append(nominal.Answers,
				NominalAnswer{Answer: response.IntegerID(int64(k)), A: number(), D: number(), SEA: 1, SED: 2})
		}
		binary := NewItem(response.RealID(1.5), TwoPL, 1)
		binary.A = number()
		binary.B = number()
		binary.Displacement = number()
		binary.Flags = response.Retired | response.Drift
		rater := Rater{ID: response.TextID("Ann"), N: new(3), Severity: number()}
		m, err := FromBank(Bank{Population: Normal(0, 1), Items: []Item{nominal, binary}, Raters: []Rater{rater}})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := m.MarshalJSON()
		back, err := Parse(text)
		if err != nil || !json.Valid(text) {
			t.Fatal(err, string(text))
		}
		first := back.Items[0]
		second := back.Items[1]
		if first.ID != nominal.ID || !reflect.DeepEqual(first.Answers, nominal.Answers) ||
			second.ID != binary.ID || second.B != binary.B || second.Displacement != binary.Displacement ||
			!back.Catalog().Status[1].Retired() || !reflect.DeepEqual(back.Raters, m.Raters) {
			t.Fatalf("%s reads back as %+v", text, back.Bank)
		}
	})
}

// Whatever text is accepted must be written as JSON that is accepted too.
func FuzzParse(f *testing.F) {
	for _, text := range format1Models(f) {
		f.Add(rewritten(f, text))
	}
	f.Add([]byte(`{"format":2,"family":"irt","population":{"dimensions":[{"dimension":"x","mean":0,"sd":1}]},` +
		`"raters":[{"rater":1,"severity":0}],` +
		`"items":[{"item":1,"model":"2pl","a":1,"b":0,"scale":1,"dimension":"x"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := Parse(text); err == nil {
			rewritten(t, rewritten(t, text))
		}
	})
}
