package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

func irtEAP() *function.Function {
	return &function.Function{
		Name: "irt_eap", Help: "Estimates each person's ability by the posterior mean.",
		Example:   "SELECT * FROM irt_eap('lsat', irt_fit('lsat')) WHERE person IN (1, 500, 1000)",
		Arguments: responsesAndModel, Options: irtOptions(),
		Table: abilityTable(func(*function.Call) irt.Method { return irt.EAP }),
	}
}

func irtScore() *function.Function {
	return &function.Function{
		Name: "irt_score", Help: "Estimates each person's ability by EAP, MAP, maximum likelihood or Warm's weighted likelihood.",
		Example:   "SELECT * FROM irt_score('lsat', irt_fit('lsat'), 'method=ml') WHERE person IN (1, 500, 1000)",
		Arguments: responsesAndModel,
		Options:   irtOptions(option.Choice("method", "The estimator.", irt.EAP, irt.MAP, irt.ML, irt.WLE)),
		Table:     abilityTable(func(c *function.Call) irt.Method { return irt.Method(c.Options.Text("method")) }),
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

type abilityRow struct {
	respondent
	irt.Ability
}

func (r abilityRow) total() host.Value {
	if r.answers() == 0 {
		return host.Null
	}
	total := 0
	for _, cell := range r.Data.Answers[r.person] {
		if r.Bank[cell.Item()] >= 0 {
			total += cell.Score()
		}
	}
	return host.Int(total)
}

func abilityTable(method func(*function.Call) irt.Method) *function.Table {
	return function.NewTable(func(c *function.Call) (function.Rows[abilityRow], error) {
		return withMatched(c, func(_ *irt.Model, matched *model.Matched) (function.Rows[abilityRow], error) {
			abilities, err := irt.Score(c.Job, matched, method(c))
			return function.Rows[abilityRow]{Outer: len(abilities), Inner: 1, At: func(person, _ int) abilityRow {
				return abilityRow{respondent{matched, person}, abilities[person]}
			}}, err
		})
	},
		personColumn(abilityRow.id),
		realColumn("theta", "The ability.", func(r abilityRow) model.Number { return r.Theta }),
		realColumn("se", "Its standard error; for EAP, the posterior SD.", func(r abilityRow) model.Number { return r.SE }),
		intColumn("n", answersHelp, abilityRow.answers),
		function.NewField("total", function.Integer, "The sum of those scores, each counted from 0.", abilityRow.total),
		flagsColumn(func(r abilityRow) response.Flags {
			return r.flags() | response.Unbounded.If(r.answers() > 0 && !r.Theta.Known())
		}),
	)
}
