package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	scoringMethodHandle = option.NewChoice("method", "The estimator.", irt.EAP, irt.MAP, irt.ML, irt.WLE)
	scoredFormHandle    = irtFormHandle.Explained(
		"Count only the answers to these items, given as a table, a query or a JSON array; by default all.")
)

func irtEAP() *function.Function {
	return &function.Function{
		Name:      "irt_eap",
		Help:      "Estimates each person's ability by the posterior mean.",
		Example:   "SELECT * FROM irt_eap('lsat', irt_fit('lsat')) WHERE person IN (1, 500, 1000)",
		Arguments: responsesAndModel,
		Options:   scoringOptions(scoredFormHandle.Spec),
		Table:     abilityTable(func(option.Values) irt.Method { return irt.EAP }),
	}
}

func irtScore() *function.Function {
	return &function.Function{
		Name:      "irt_score",
		Help:      "Estimates each person's ability by EAP, MAP, maximum likelihood or Warm's weighted likelihood.",
		Example:   "SELECT * FROM irt_score('lsat', irt_fit('lsat'), 'method=ml') WHERE person IN (1, 500, 1000)",
		Arguments: responsesAndModel,
		Options:   scoringOptions(scoringMethodHandle.Spec, scoredFormHandle.Spec),
		Table:     abilityTable(scoringMethodHandle.Get),
	}
}

// respondent is a row about one person.
type respondent struct {
	*model.Matched
	person int
}

func (r respondent) id() response.ID       { return r.Data.Persons[r.person] }
func (r respondent) answers() int          { return int(r.N[r.person]) }
func (r respondent) flags() response.Flags { return r.Flags[r.person] }

const answersHelp = "The number of the person's answers that were used."

// abilityRow is about one person and dimension.
type abilityRow struct {
	respondent
	irt.Ability
	dimension int
}

// tally returns the number of the person's answers on the dimension, and their total. Nominal answers have none.
func (r abilityRow) tally() (answers int, total host.Value) {
	m := r.Model.(*irt.Model)
	measures := m.Catalog().Measures
	sum, ordered := 0, true
	for _, cell := range r.Data.Answers[r.person] {
		item := r.Bank[cell.Item()]
		if item >= 0 && (measures == nil || slices.Contains(measures[item], r.dimension)) {
			answers++
			sum += cell.Score()
			ordered = ordered && m.Items[item].Answers == nil
		}
	}
	if answers == 0 || !ordered {
		return answers, host.Null
	}
	return answers, host.Int(sum)
}

func (r abilityRow) evidence() int {
	if r.Model.Catalog().Measures == nil {
		return r.answers()
	}
	answers, _ := r.tally()
	return answers
}

func (r abilityRow) total() host.Value {
	_, total := r.tally()
	return total
}

func (r abilityRow) warnings() response.Flags {
	if r.answers() == 0 {
		return r.flags()
	}
	if r.evidence() == 0 {
		return r.flags() | r.dimensionFlags() | response.NoEvidence
	}
	return r.flags() | r.dimensionFlags() | response.Unbounded.If(!r.Theta.Known())
}

func abilityTable(method func(option.Values) irt.Method) *function.Table {
	return function.NewTable(
		func(c *function.Call) (function.Rows[abilityRow], error) { return abilityRows(c, method(c.Options)) },
		personColumn(abilityRow.id),
		realColumn("theta", "The ability.", func(r abilityRow) model.Number { return r.Theta }),
		realColumn("se", "Its standard error; for EAP, the posterior SD.",
			func(r abilityRow) model.Number { return r.SE }),
		intColumn("n", "The number of the person's answers that were used, of those on the dimension.",
			abilityRow.evidence),
		function.NewField("total", function.Integer, "The sum of those scores, each counted from 0.", abilityRow.total),
		flagsColumn(abilityRow.warnings),
		irtDimensionColumn(func(r abilityRow) string { return r.Model.Catalog().Dimensions[r.dimension] }).
			Key(function.Inner),
	)
}

func irtDimensionColumn[R any](name func(R) string) function.Field[R] {
	return function.NewField("dimension", function.Text, "The dimension; NULL in a model with only one.",
		func(row R) host.Value { return dimensionValue(name(row)) })
}

func abilityRows(c *function.Call, method irt.Method) (rows function.Rows[abilityRow], err error) {
	form, err := readIRTForm(c, scoredFormHandle)
	if err != nil {
		return rows, err
	}
	return withAnswers(c, func(m *irt.Model, data *response.Data) (rows function.Rows[abilityRow], err error) {
		items, err := form.given(m)
		if err != nil {
			return rows, err
		}
		scores, err := m.Score(c.Job, data, items, method)
		dimensions := len(m.Catalog().Dimensions)
		at := func(person, dimension int) abilityRow {
			return abilityRow{
				respondent: respondent{scores.Matched, person},
				Ability:    scores.Abilities[person*dimensions+dimension],
				dimension:  dimension,
			}
		}
		return function.Rows[abilityRow]{Outer: len(data.Persons), Inner: dimensions, At: at}, err
	})
}
