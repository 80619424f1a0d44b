package bank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

func diagnosisTable(s *source.Source) (*cdm.Model, error) {
	required, kind := []string{"attributes", "guess", "slip"}, cdm.DINA
	if has(s, "pattern") && has(s, "p") {
		required, kind = []string{"attributes", "pattern", "p"}, cdm.GDINA
	}
	var items []cdm.Item
	index := map[string]int{}
	optional := []string{"model", "n", "mean", "se", "se_guess", "se_slip", "q_prob", "flags"}
	err := eachRecord(s, required, optional, func(r *record) {
		i, seen := index[r.id().Key()]
		own := cmp.Or(cdm.Kind(r.word("model")), kind)
		if !seen {
			i, items = len(items), append(items, cdm.NewItem(r.id(), own, "", attributeNames(r)))
			index[r.id().Key()] = i
		}
		switch it := &items[i]; {
		case len(items) > response.MaxItems:
			r.fail("it is number %d and the limit is %d items", len(items), response.MaxItems)
		case kind == cdm.GDINA && (own != it.Kind || !slices.Equal(attributeNames(r), it.Attributes)):
			r.fail("its rows differ in model or attributes; they must all have %s and %q", it.Kind, it.Attributes)
		case kind == cdm.GDINA:
			readPattern(r, it)
		case seen:
			r.fail("it has more than one row; keep one")
		case !own.Gated():
			r.fail("its model is %s, but a table of guess and slip holds dina or dino", own)
		default:
			it.Guess, it.Slip, it.SEGuess, it.SESlip = r.number("guess", 0), r.number("slip", 0), r.aside("se_guess"), r.aside("se_slip")
			it.N, it.Mean, it.Flags = r.count("n"), r.aside("mean"), r.flags()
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
	return m, nil
}

func attributeNames(r *record) (names []string) {
	for _, name := range list[response.ID](r, "attributes", `["add", "carry"]`) {
		if name.Key() == "" {
			r.fail("one of its attributes has no name")
		}
		names = append(names, name.Key())
	}
	return names
}

func readPattern(r *record, it *cdm.Item) {
	v, k := r.value("pattern"), len(it.Attributes)
	digits := strings.TrimSpace(v.Key())
	if v.Kind != response.Text && digits != "" && len(digits) < k {
		digits = strings.Repeat("0", k-len(digits)) + digits // a numeric column has lost its leading zeros
	}
	if k == 0 || k > cdm.MaxItemAttributes {
		return // the model's own check words these
	}
	if len(digits) != k || strings.Trim(digits, "01") != "" {
		r.fail("pattern %s must have a 0 or 1 for each of its %d attributes", v, k)
		return
	}
	pattern := 0
	for i, digit := range digits {
		pattern |= int(digit-'0') << i
	}
	p := &it.Patterns[pattern]
	if p.P.Known() {
		r.fail("pattern %s has more than one row; keep one", v)
	}
	p.P, p.N, p.SE, p.Flags, it.QProb = r.number("p", model.Unknown), r.aside("n"), r.aside("se"), r.flags(), r.aside("q_prob")
}
