package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
)

type personFitRow struct {
	respondent
	fit *goodness.Person
}

func psyqlPersonFit() *function.Function {
	type row = personFitRow
	return &function.Function{
		Name:      "psyql_person_fit",
		Help:      "Shows how surprising each person's pattern of answers is under a model.",
		Example:   "SELECT * FROM psyql_person_fit('ecpe', irt_fit('ecpe')) ORDER BY p_value LIMIT 3",
		Arguments: responsesAndModel,
		Options:   eitherOptions(),
		Table: function.NewTable(personFitRows,
			personColumn(row.id),
			intColumn("n", answersHelp, row.answers),
			realColumn("lz", "The standardised log-likelihood of the answers; far below 0 is surprising.",
				func(r row) float64 { return r.fit.LZ }),
			realColumn("p_value", "The chance of a pattern at least as surprising.",
				func(r row) float64 { return r.fit.P }),
			realColumn("infit", "The information-weighted mean square; above 1 is noisier than modelled.",
				func(r row) float64 { return r.fit.Infit }),
			realColumn("outfit", "The unweighted mean square, which heeds lucky guesses and careless slips more.",
				func(r row) float64 { return r.fit.Outfit }),
			flagsColumn(func(r row) response.Flags { return r.fit.Flags }),
		),
	}
}

func personFitRows(c *function.Call) (function.Rows[personFitRow], error) {
	return withMatched(c, func(_ model.Model, matched *model.Matched) (function.Rows[personFitRow], error) {
		persons, err := goodness.Persons(c.Job, matched)
		at := func(person, _ int) personFitRow { return personFitRow{respondent{matched, person}, &persons[person]} }
		return function.Rows[personFitRow]{Outer: len(persons), Inner: 1, At: at}, err
	})
}
