package bank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// itemStep tells apart the rows of a table that describe different items, or different steps of one.
type itemStep struct {
	item string
	step int
}

// diagnosisTable reads a row of guess and slip for each item, or a row for each of its patterns.
func diagnosisTable(s *source.Source) (*cdm.Model, error) {
	required := []string{"attributes", "guess", "slip"}
	usual := cdm.DINA
	byPattern := has(s, "pattern") && has(s, "p")
	if byPattern {
		required = []string{"attributes", "pattern", "p"}
		usual = cdm.GDINA
	}
	optional := []string{
		"model", "step", "n", "mean", "se", "se_guess", "se_slip", "q_prob", "flags", "retired", "status",
		"codes", "flat_attributes",
	}
	var codes codesColumn
	flat := map[string]bool{}
	var items []cdm.Item
	index := map[itemStep]int{}
	err := eachRecord(s, required, optional, func(r *record) {
		step, err := readStep(r.value("step"))
		if err != nil {
			r.fail("%w", err)
		}
		codes.read(r)
		for _, name := range list[string](r, "flat_attributes", `["carry"]`) {
			flat[name] = true
		}
		kind := cmp.Or(cdm.Kind(r.word("model")), usual)
		attributes := attributeNames(r)
		i, seen := index[itemStep{r.id().Key(), step}]
		if !seen {
			i = len(items)
			index[itemStep{r.id().Key(), step}] = i
			items = append(items, cdm.NewItem(r.id(), kind, "", attributes))
			items[i].Step = step
		}
		switch it := &items[i]; {
		case len(items) > response.MaxItems:
			r.fail("it is number %d and the limit is %d items", len(items), response.MaxItems)
		case byPattern && (kind != it.Kind || !slices.Equal(attributes, it.Attributes)):
			r.fail("its rows differ in model or attributes; they must all have %s and %q", it.Kind, it.Attributes)
		case byPattern:
			readPattern(r, it)
		case seen:
			r.fail("it has more than one row; keep one")
		case !kind.Gated():
			r.fail("its model is %s, but a table of guess and slip holds dina or dino", kind)
		default:
			readGuessAndSlip(r, it)
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range items {
		items[i].Derive()
	}
	m, err := cdm.NewModel(items, cdm.Population{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	m.Reading = codes.reading
	for i := range m.Population.Attributes {
		attribute := &m.Population.Attributes[i]
		attribute.Flags |= response.Flat.If(flat[attribute.Name])
	}
	return m, nil
}

// readStep reads the number of a step, which is 0 for a blank.
func readStep(v host.Value) (int, error) {
	if host.Blank(v) {
		return 0, nil
	}
	x, isNumber := host.Number(v)
	if !isNumber || x < 1 || x >= response.MaxCategories || x != float64(int(x)) {
		return 0, fmt.Errorf("step is %s; give a whole number from 1 to %d", v, response.MaxCategories-1)
	}
	return int(x), nil
}

// attributeNames reads a JSON array of names, or a list of them with commas.
func attributeNames(r *record) []string {
	names, err := splitNames(r.value("attributes"), true)
	if err != nil {
		r.fail("%w", err)
	}
	return names
}

func readGuessAndSlip(r *record, it *cdm.Item) {
	it.Guess = r.number("guess", 0)
	it.Slip = r.number("slip", 0)
	it.SEGuess = r.aside("se_guess")
	it.SESlip = r.aside("se_slip")
	it.N = r.count("n")
	it.Mean = r.aside("mean")
	it.Flags = r.flags()
}

func readPattern(r *record, it *cdm.Item) {
	k := len(it.Attributes)
	if k == 0 || k > cdm.MaxItemAttributes {
		return // the model's own check words these
	}
	v := r.value("pattern")
	digits := strings.TrimSpace(v.Key())
	if v.Kind != response.Text && digits != "" && len(digits) < k {
		digits = strings.Repeat("0", k-len(digits)) + digits // a numeric column has lost its leading zeros
	}
	if len(digits) != k || strings.Trim(digits, "01") != "" {
		r.fail("pattern %s must have a 0 or 1 for each of its %d attributes", v, k)
		return
	}
	mastered := 0
	for i, digit := range digits {
		mastered |= int(digit-'0') << i
	}
	pattern := &it.Patterns[mastered]
	if pattern.P.Known() {
		r.fail("pattern %s has more than one row; keep one", v)
	}
	pattern.P = r.number("p", model.Unknown)
	pattern.N = r.aside("n")
	pattern.SE = r.aside("se")
	pattern.Flags = r.flags()
	it.Flags |= pattern.Flags & (response.Retired | response.NoSignal)
	it.QProb = r.aside("q_prob")
}
