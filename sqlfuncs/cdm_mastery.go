package sqlfuncs

import (
	"math"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

type masteryRow struct {
	respondent
	mastery   *cdm.Mastery
	attribute int
}

func (r masteryRow) p() float64 {
	if r.answers() == 0 {
		return math.NaN()
	}
	return r.mastery.P(r.person, r.attribute)
}

func (r masteryRow) mastered() host.Value {
	if mastered, decided := r.mastery.Mastered(r.person, r.attribute); decided && r.answers() > 0 {
		return host.Bool(mastered)
	}
	return host.Null
}

func cdmMastery() *function.Function {
	return &function.Function{
		Name: "cdm_mastery", Help: "Gives each person's probability of having mastered each attribute.",
		Example:   "SELECT * FROM cdm_mastery('ecpe', dina_fit('ecpe', 'ecpe_q')) WHERE person = 8",
		Arguments: responsesAndModel, Options: cdmOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[masteryRow], error) {
			return withMatched(c, func(_ *cdm.Model, matched *model.Matched) (function.Rows[masteryRow], error) {
				mastery, err := cdm.Masteries(c.Job, matched)
				return function.Rows[masteryRow]{Outer: len(matched.N), Inner: len(mastery.Attributes), At: func(person, attribute int) masteryRow {
					return masteryRow{respondent{matched, person}, &mastery, attribute}
				}}, err
			})
		},
			personColumn(masteryRow.id),
			textColumn("attribute", "The attribute.", func(r masteryRow) string { return r.mastery.Attributes[r.attribute].Name }).Key(function.Inner),
			realColumn("p", "The posterior probability of mastery.", masteryRow.p),
			function.NewField("mastered", function.Integer, "Whether p is above 0.5; NULL on a tie.", masteryRow.mastered),
			intColumn("n", answersHelp, masteryRow.answers),
			flagsColumn(func(r masteryRow) response.Flags {
				return r.flags() | r.mastery.Attributes[r.attribute].Flags.If(r.answers() > 0)
			}),
		),
	}
}

type profileRow struct {
	respondent
	cdm.Classification
}

func cdmClassify() *function.Function {
	return &function.Function{
		Name: "cdm_classify", Help: "Gives each person's most probable profile.",
		Example:   "SELECT * FROM cdm_classify('ecpe', dina_fit('ecpe', 'ecpe_q')) WHERE person IN (1, 8)",
		Arguments: responsesAndModel, Options: cdmOptions(),
		Table: function.NewTable(func(c *function.Call) (function.Rows[profileRow], error) {
			return withMatched(c, func(_ *cdm.Model, matched *model.Matched) (function.Rows[profileRow], error) {
				profiles, err := cdm.Classify(c.Job, matched)
				return function.Rows[profileRow]{Outer: len(profiles), Inner: 1, At: func(person, _ int) profileRow {
					if matched.N[person] == 0 {
						return profileRow{respondent{matched, person}, cdm.Classification{P: math.NaN()}}
					}
					return profileRow{respondent{matched, person}, profiles[person]}
				}}, err
			})
		},
			personColumn(profileRow.id),
			arrayColumn("attributes", "The attributes mastered, as a JSON array; in a tie, the shortest.", func(r profileRow) []string {
				if r.answers() == 0 {
					return nil
				}
				return r.Model.(*cdm.Model).Names(r.Classification)
			}),
			realColumn("p", "The profile's posterior probability.", func(r profileRow) float64 { return r.P }),
			intColumn("n", answersHelp, profileRow.answers),
			flagsColumn(func(r profileRow) response.Flags {
				return r.flags() | (response.NotIdentified | response.Tie).If(r.Tie)
			}),
		),
	}
}
