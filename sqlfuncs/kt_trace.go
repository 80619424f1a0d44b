package sqlfuncs

import (
	"math"
	"sort"

	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var ktArguments = []function.Argument{responsesArgument, ktModelArgument}

// raggedRows returns the rows of persons who each have their own number of them.
func raggedRows[R any](persons int, length func(person int) int, at func(person, i int) R) function.Rows[R] {
	starts := make([]int, persons+1)
	for person := range persons {
		starts[person+1] = starts[person] + length(person)
	}
	person := 0 // that of the last row, and most often of the next
	return function.Rows[R]{Outer: starts[persons], Inner: 1, At: func(row, _ int) R {
		if row < starts[person] || row >= starts[person+1] {
			person = sort.SearchInts(starts, row+1) - 1
		}
		return at(person, row-starts[person])
	}}
}

// orderAt returns the value of order= at a person's step, which counts from 1.
func orderAt(data *response.Data, person, step int) float64 {
	if data.Order == nil || step == 0 {
		return math.NaN()
	}
	return data.Order[person][step-1]
}

const orderHelp = "The answer's value of order=; a time is in seconds since 1970."

// tracedRow is a person's i-th answer.
type tracedRow struct {
	matched   *model.Matched
	person, i int
	expected  float64
}

func (r tracedRow) cell() response.Cell { return r.matched.Data.Answers[r.person][r.i] }

func ktTrace() *function.Function {
	type row = tracedRow
	return &function.Function{
		Name: "kt_trace",
		Help: "Gives each answer with the chance that the model gave to a right one, before it saw that answer.",
		Example: `SELECT item, step, score, round(expected, 1) AS expected FROM kt_trace('{"E1": 0, "E2": 1}', ` +
			ktExampleFit + ")",
		Arguments: ktArguments,
		Options:   readingOptions(),
		Table: function.NewTable(traceAnswers,
			personColumn(func(r row) response.ID { return r.matched.Data.Persons[r.person] }),
			itemColumn(func(r row) response.ID { return r.matched.Data.Items[r.cell().Item()] }),
			intColumn("step", "The answer's place among the person's, from 1.", func(r row) int { return r.i + 1 }),
			intColumn("score", "The score.", func(r row) int { return r.cell().Score() }),
			realColumn("expected", "The chance of a right answer, given the person's earlier ones; "+
				"NULL for an item that the model lacks.", func(r row) float64 { return r.expected }),
			flagsColumn(func(r row) response.Flags { return response.UnknownItems.If(math.IsNaN(r.expected)) }),
			realColumn("at", orderHelp, func(r row) float64 { return orderAt(r.matched.Data, r.person, r.i+1) }),
		),
	}
}

func traceAnswers(c *function.Call) (function.Rows[tracedRow], error) {
	return withMatched(c, func(m *kt.Model, matched *model.Matched) (function.Rows[tracedRow], error) {
		chances, err := m.Trace(c.Job, matched)
		length := func(person int) int { return len(chances[person]) }
		return raggedRows(len(chances), length, func(person, i int) tracedRow {
			return tracedRow{matched: matched, person: person, i: i, expected: chances[person][i]}
		}), err
	})
}

var ktHistoryHandle = option.NewSwitch("history", false,
	"Whether to give the rows after every answer, for its item's skills and overall.")

// standingRow is where a person stands on a skill. That is worked out only for the columns that need it.
type standingRow struct {
	matched *model.Matched
	person  int
	skill   int
	mastery func() kt.Mastery
}

func (r standingRow) attribute() host.Value {
	if r.skill == kt.Overall {
		return host.Null
	}
	return host.Text(r.matched.Model.Catalog().Dimensions[r.skill])
}

func ktMastery() *function.Function {
	type row = standingRow
	return &function.Function{
		Name: "kt_mastery",
		Help: "Says where each learner stands on each skill, and overall, after their last answer.",
		Example: `SELECT attribute, round(p, 1) AS p, n, flags FROM kt_mastery('{"E2": 1, "E8": 1}', ` +
			ktExampleFit + ")",
		Arguments: ktArguments,
		Options:   readingOptions(ktHistoryHandle.Spec),
		Table: function.NewTable(assessLearners,
			personColumn(func(r row) response.ID { return r.matched.Data.Persons[r.person] }),
			function.NewField("attribute", function.Text, "The skill; NULL is overall, the mean over the skills.",
				row.attribute),
			realColumn("theta", "The level in logits; an average learner who has not practised has 0.",
				func(r row) float64 { return r.mastery().Theta }),
			realColumn("se", "The posterior SD of theta.", func(r row) float64 { return r.mastery().SE }),
			realColumn("p", "The chance of a right answer to a typical item.",
				func(r row) float64 { return r.mastery().P }),
			intColumn("n", "The number of the person's answers that needed the skill.",
				func(r row) int { return r.mastery().N }),
			flagsColumn(func(r row) response.Flags { return r.mastery().Flags }),
			intColumn("step", "The number of the person's answers so far.", func(r row) int {
				return r.mastery().Step
			}),
			realColumn("at", orderHelp,
				func(r row) float64 { return orderAt(r.matched.Data, r.person, r.mastery().Step) }),
		),
	}
}

func assessLearners(c *function.Call) (function.Rows[standingRow], error) {
	return withMatched(c, func(m *kt.Model, matched *model.Matched) (function.Rows[standingRow], error) {
		assessor := m.Assess(c.Job, matched)
		if ktHistoryHandle.Get(c.Options) {
			return historyRows(assessor, matched), nil
		}
		at := func(person, i int) standingRow {
			skill := assessor.Skills[i]
			mastery := func() kt.Mastery { return assessor.Mastery(person, skill) }
			return standingRow{matched: matched, person: person, skill: skill, mastery: mastery}
		}
		return function.Rows[standingRow]{Outer: len(matched.N), Inner: len(assessor.Skills), At: at}, nil
	})
}

// historyRows holds one person's history at a time.
func historyRows(assessor *kt.Assessor, matched *model.Matched) function.Rows[standingRow] {
	var history []kt.Mastery
	held := -1
	return raggedRows(len(matched.N), assessor.HistoryLength, func(person, i int) standingRow {
		if person != held {
			history = assessor.History(person)
			held = person
		}
		step := history[i]
		mastery := func() kt.Mastery { return step }
		return standingRow{matched: matched, person: person, skill: step.Skill, mastery: mastery}
	})
}
