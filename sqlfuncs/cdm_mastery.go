package sqlfuncs

import (
	"math"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// classifyingOptions are those of a function that classifies individuals.
func classifyingOptions() []option.Spec {
	norm := normHandle.Explained("For a model with groups, the prior for a person: " +
		"all groups pooled, which is the same for everyone, or their own group.")
	return cdmOptions(routeHandle.Spec, norm.Spec, classifiedGroupOption)
}

var classifiedGroupOption = personGroupHandle.Explained(
	"The person's group, for a model with groups; by default the column that the fit used.").Spec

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
	if mastered, decided := r.mastery.Mastered(r.person, r.attribute); decided {
		return host.Bool(mastered)
	}
	return host.Null
}

func masteryRows(c *function.Call) (function.Rows[masteryRow], error) {
	return withMatched(c, func(_ *cdm.Model, matched *model.Matched) (function.Rows[masteryRow], error) {
		mastery, err := cdm.Masteries(c.Job, matched)
		at := func(person, attribute int) masteryRow {
			return masteryRow{respondent: respondent{matched, person}, mastery: &mastery, attribute: attribute}
		}
		return function.Rows[masteryRow]{Outer: len(matched.N), Inner: len(mastery.Attributes), At: at}, err
	})
}

func cdmMastery() *function.Function {
	return &function.Function{
		Name:      "cdm_mastery",
		Help:      "Gives each person's probability of having mastered each attribute.",
		Example:   "SELECT * FROM cdm_mastery('ecpe', dina_fit('ecpe', 'ecpe_q')) WHERE person = 8",
		Arguments: responsesAndModel,
		Options:   classifyingOptions(),
		Table: function.NewTable(masteryRows,
			personColumn(masteryRow.id),
			textColumn("attribute", "The attribute.",
				func(r masteryRow) string { return r.mastery.Attributes[r.attribute].Name }).Key(function.Inner),
			realColumn("p", "The posterior probability of mastery.", masteryRow.p),
			function.NewField("mastered", function.Integer,
				"Whether p is above 0.5; NULL on a tie, and with the flags no_evidence, flat and no_signal.",
				masteryRow.mastered),
			intColumn("n", "The number of the person's answers to items that need the attribute.",
				func(r masteryRow) int { return r.mastery.N(r.person, r.attribute) }),
			flagsColumn(func(r masteryRow) response.Flags {
				return r.flags() | r.mastery.Flags(r.person, r.attribute)
			}),
		),
	}
}

type profileRow struct {
	respondent
	profile *cdm.Classification
}

// classified is false where a profile would rest on nothing.
func (r profileRow) classified() bool {
	return r.answers() > 0 && !r.profile.Flags.Has(response.NoSignal)
}

func (r profileRow) attributes() []string {
	if !r.classified() {
		return nil
	}
	return r.Model.(*cdm.Model).Names(*r.profile)
}

func (r profileRow) p() float64 {
	if !r.classified() {
		return math.NaN()
	}
	return r.profile.P
}

func profileRows(c *function.Call) (function.Rows[profileRow], error) {
	return withMatched(c, func(_ *cdm.Model, matched *model.Matched) (function.Rows[profileRow], error) {
		profiles, err := cdm.Classify(c.Job, matched)
		at := func(person, _ int) profileRow { return profileRow{respondent{matched, person}, &profiles[person]} }
		return function.Rows[profileRow]{Outer: len(profiles), Inner: 1, At: at}, err
	})
}

func cdmClassify() *function.Function {
	return &function.Function{
		Name:      "cdm_classify",
		Help:      "Gives each person's most probable profile of the attributes that their answers need.",
		Example:   "SELECT * FROM cdm_classify('ecpe', dina_fit('ecpe', 'ecpe_q')) WHERE person IN (1, 8)",
		Arguments: responsesAndModel,
		Options:   classifyingOptions(),
		Table: function.NewTable(profileRows,
			personColumn(profileRow.id),
			arrayColumn("attributes", "The attributes mastered, as a JSON array; in a tie, the shortest.",
				profileRow.attributes),
			realColumn("p", "The profile's posterior probability.", profileRow.p),
			intColumn("n", answersHelp, profileRow.answers),
			flagsColumn(func(r profileRow) response.Flags { return r.flags() | r.profile.Flags.If(r.answers() > 0) }),
		),
	}
}
