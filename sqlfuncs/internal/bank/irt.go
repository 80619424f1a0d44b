package bank

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// irtColumns are those of a table of IRT parameters that psyql reads: all that a fit's rows have.
var irtColumns = []string{
	"model", "a", "b", "c", "d", "steps", "answers", "scale", "dimension", "correlations",
	"pop_mean", "pop_sd", "norm_mean", "norm_sd", "codes",
	"n", "mean", "se_a", "se_b", "se_c", "se_steps", "displacement", "flags", "retired", "status",
}

func irtTable(s *source.Source) (*irt.Model, error) {
	if err := checkNames(s); err != nil {
		return nil, err
	}
	var merger irt.ItemMerger
	var populations populationColumns
	var codes codesColumn
	var stated []model.Number // each item's d
	// In a copy of a fit's rows, d and the b of an item with steps are known to be derived, and follow an UPDATE.
	isCopy := has(s, "d") && has(s, "scale") && has(s, "pop_mean", "se_b")
	err := eachRecord(s, nil, irtColumns, func(r *record) {
		codes.read(r)
		if !isCopy {
			checkLocation(r)
		}
		row := irt.ItemRow{Item: irtItem(r), Dimension: strings.TrimSpace(r.value("dimension").Key())}
		populations.read(r, row.Dimension)
		if err := merger.Add(&row); err != nil {
			r.fail("%w", err)
		}
		if len(stated) < len(merger.Items) {
			stated = append(stated, r.aside("d"))
		}
		if len(merger.Items) > response.MaxItems {
			r.fail("it is number %d and the limit is %d items", len(merger.Items), response.MaxItems)
		}
	})
	if err != nil {
		return nil, err
	}
	parts, err := populations.bank()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	parts.Items = merger.Items
	m, err := irt.FromBank(parts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	m.Reading = codes.reading
	if isCopy {
		return m, nil
	}
	return m, checkIntercepts(s, m.Items, stated)
}

func irtItem(r *record) irt.Item {
	it := irt.NewItem(r.id(), irt.Kind(r.word("model")), float64(r.number("scale", 1)))
	it.A = r.number("a", 1)
	it.B = r.number("b", model.Unknown)
	it.C = r.number("c", 0)
	it.Steps = readSteps(r)
	it.Answers = list[irt.NominalAnswer](r, "answers", `[{"answer": "A", "a": 0.8, "d": 0.3}, …]`)
	readIRTRecord(r, &it)
	it.Kind = cmp.Or(it.Kind, impliedKind(r, &it))
	unitSlope := it.Kind == irt.Rasch || it.Kind == irt.PCM
	switch {
	case it.Kind == irt.ThreePL && !r.has("c"):
		r.fail("its model is 3pl, but the table has no column c")
	case !r.has("a") && slices.Contains([]irt.Kind{irt.TwoPL, irt.ThreePL, irt.OnePL}, it.Kind):
		r.fail("its model is %s, but the table has no column a", it.Kind)
	case unitSlope && !it.A.Known() && it.HasParameters():
		it.A = 1
	}
	switch {
	case !it.HasParameters() && (r.has("a") && !it.A.Known() || it.Flags.Has(response.NoResponses)):
		it.Flags |= response.NoResponses // as a fit leaves an item that nobody answered
	case it.Kind.Nominal():
		it.A = model.Unknown
		it.C = model.Unknown
	case it.Kind.Polytomous() && it.C == 0:
		it.C = model.Unknown
	case !it.Kind.Polytomous() && it.Kind != irt.ThreePL && !it.C.Known():
		it.C = 0
	}
	it.Derive()
	return it
}

// impliedKind returns the model of an item whose row names none.
func impliedKind(r *record, it *irt.Item) irt.Kind {
	switch {
	case it.Kind != "":
		return it.Kind
	case it.Answers != nil:
		return "nrm"
	case it.Steps != nil:
		r.fail("it has steps but no model; add a column model that says grm, pcm or gpcm")
	case it.C.Known() && it.C != 0:
		return irt.ThreePL
	case !r.has("a"):
		return irt.Rasch
	}
	return irt.TwoPL
}

// rounding is how far two figures that were each rounded to two decimals can be apart.
const rounding = 0.011

// readSteps reads an item's thresholds.
func readSteps(r *record) []model.Number {
	steps := list[model.Number](r, "steps", "[-1.2, 0.4]")
	// A table with a column for each step of the longest item pads the others.
	for len(steps) > 0 && !steps[len(steps)-1].Known() {
		steps = steps[:len(steps)-1]
	}
	if len(steps) == 0 {
		return nil
	}
	return steps
}

// checkLocation fails if an item has both steps and a b that is not their mean.
func checkLocation(r *record) {
	steps := readSteps(r)
	b := r.aside("b")
	mean := 0.0
	for _, step := range steps {
		mean += float64(step) / float64(len(steps))
	}
	if steps != nil && math.Abs(mean-float64(b)) > rounding {
		r.fail("its b is %v, but the mean of its steps is %.3g; the steps are thresholds on the scale of ability, "+
			"so if yours are centred on a location b, add it to each (or take each from it, where the program "+
			"writes b − d), and leave b out", b, mean)
	}
}

// readIRTRecord reads the figures that describe an item's calibration, and have no say in its curve.
func readIRTRecord(r *record, it *irt.Item) {
	it.N = r.count("n")
	it.Mean = r.aside("mean")
	it.Flags = r.flags()
	it.Displacement = r.aside("displacement")
	it.SEA = r.aside("se_a")
	it.SEB = r.aside("se_b")
	it.SEC = r.aside("se_c")
	if text := r.value("se_steps").Text; text != "" {
		err := json.Unmarshal([]byte(text), &it.SESteps)
		if err != nil || len(it.SESteps) != len(it.Steps) {
			it.SESteps = nil
		}
	}
}

// checkIntercepts fails if the column d is not the intercept that a and b imply.
// Other programs give that name to the constant 1.7, or to an upper asymptote.
func checkIntercepts(s *source.Source, items []irt.Item, stated []model.Number) error {
	first := -1
	allOne := true
	allScales := true
	allShares := true
	for i, item := range items {
		d := float64(stated[i])
		if math.IsNaN(d) {
			continue
		}
		// The rounding of a and of b carries into their product.
		tolerance := rounding * (1 + item.Scale*(math.Abs(float64(item.A))+math.Abs(float64(item.B))))
		if first < 0 && math.Abs(d-float64(item.D)) > tolerance {
			first = i
		}
		allOne = allOne && d == 1
		allScales = allScales && (d == 1 || math.Abs(d-1.701) < 0.0011)
		allShares = allShares && 0.5 < d && d <= 1
	}
	switch {
	case first < 0 || allOne:
		return nil
	case allScales && !has(s, "scale"):
		return fmt.Errorf("%s has a column D that holds the constant 1.7; rename it to scale", s.Name)
	case allShares:
		return fmt.Errorf("%s: item %s has d = %v, which looks like an upper asymptote; %s",
			s.Name, items[first].ID, stated[first], noUpperAsymptote)
	}
	return fmt.Errorf("%s: item %s has d = %v, but its intercept −scale · a · b is %.4g; "+
		"d follows from the others, so leave the column out, or set it to NULL where they have changed",
		s.Name, items[first].ID, stated[first], float64(items[first].D))
}
