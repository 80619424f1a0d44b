package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The options of psyql_next.
var (
	topHandle  = option.NewWhole("top", "1", "How many items to give each person.", 1, response.MaxItems)
	goalHandle = option.NewChoice("goal",
		"Measure the person with unseen items, the default; or have them practise what they have not mastered.",
		assess.Measure, assess.Practice).Optional()
	eligibleHandle = option.NewText("from", "TABLE",
		"The eligible items, as a table or a JSON array; with a person column, each person's own. By default all.")
	minAnswersHandle = option.NewWhole("min_n", "",
		"Leave out the items that were calibrated from fewer answers.", 0, 2e9)

	selectionRuleHandle = option.NewChoice("rule",
		"Measure: information at the EAP, the default; for diagnosis pwkl, the default, or gdi; "+
			"or for any model the mutual information.",
		assess.Info, assess.PWKL, assess.GDI, assess.Mutual).Optional()
	blueprintHandle = option.NewText("blueprint", "TABLE",
		"Measure: a table of (item, area, share); each test keeps to the areas' shares, and to these items.")

	maxExposureHandle = option.NewNumber("max_exposure", "",
		"The largest share of persons who may get any one item.", 1e-6, 1)
	exposureHandle = option.NewText("exposure", "TABLE",
		"Earlier tests: a log of (person, item), shares as (item, exposure), or counts as (item, n, tests).",
	).OnlyWith(maxExposureHandle.Is())

	targetHandle = option.NewNumber("target", "",
		"Practice: the chance of success to aim at, by default 0.7. Without goal= it means practice on unseen items.",
		0, 1)
	masteryLevelHandle = option.NewNumber("mastery", "",
		"Practice: a skill is mastered from this chance on its typical item, by default 0.85; "+
			"for diagnosis, from this probability, by default 0.95.", 0.01, 1)
	prerequisitesHandle = option.NewText("hierarchy", "TABLE",
		"Practice: prerequisites besides the model's own, as a table of (attribute, requires).")
)

type choiceRow struct {
	matched   *model.Matched
	blueprint *assess.Blueprint
	*assess.Choice
}

func (r choiceRow) attribute() host.Value {
	if r.Skill < 0 {
		return host.Null
	}
	return skillName(r.matched.Model.Catalog().Dimensions[r.Skill])
}

// flags are the person's, and those that make the item a doubtful choice.
func (r choiceRow) flags() response.Flags {
	status := r.matched.Model.Catalog().Status[r.Item]
	thin := response.FewResponses.If(0 <= status.Answers && status.Answers < response.FewResponsesBelow)
	return r.matched.Flags[r.Person] | thin | status.Flags&assess.Doubtful(r.matched.Model.Head().Family)
}

func psyqlNext() *function.Function {
	return &function.Function{
		Name:      "psyql_next",
		Help:      "Chooses the next items for each person, for an adaptive test or for practice.",
		Example:   `SELECT * FROM psyql_next('{"E1": 1, "E12": 0}', irt_fit('ecpe'), 'top=3')`,
		Arguments: responsesAndModel,
		Options: eitherOptions(
			topHandle.Spec, goalHandle.Spec, eligibleHandle.Spec, minAnswersHandle.Spec,
			selectionRuleHandle.Spec, blueprintHandle.Spec, maxExposureHandle.Spec, exposureHandle.Spec,
			targetHandle.Spec, masteryLevelHandle.Spec, prerequisitesHandle.Spec, normHandle.Spec,
		),
		Table: function.NewTable(chooseNext,
			personColumn(func(r choiceRow) response.ID { return r.matched.Data.Persons[r.Person] }),
			intColumn("rank", "1 for the best item.", func(r choiceRow) int { return r.Rank }),
			itemColumn(func(r choiceRow) response.ID { return r.matched.Model.Catalog().IDs[r.Item] }),
			realColumn("value", "The rule's value; for practice, the chance of success.",
				func(r choiceRow) float64 { return r.Value }),
			flagsColumn(choiceRow.flags),
			textColumn("reason", "Why: informative, blueprint or over_exposed; for practice "+
				"working, prerequisite, ready, missed, level, ahead or review.",
				func(r choiceRow) assess.Reason { return r.Reason }),
			function.NewField("attribute", function.Text, "The skill that the item was chosen to practise.",
				choiceRow.attribute),
			function.NewField("area", function.ID, "The item's area in the blueprint.",
				func(r choiceRow) host.Value { return r.blueprint.Area(r.Item) }),
		),
	}
}

func chooseNext(c *function.Call) (rows function.Rows[choiceRow], _ error) {
	selection, err := selectionOf(c)
	if err != nil {
		return rows, err
	}
	tables, err := readSelectionTables(c)
	if err != nil {
		return rows, err
	}
	return withMatched(c, func(_ model.Model, matched *model.Matched) (function.Rows[choiceRow], error) {
		for _, table := range tables {
			if err := table.apply(matched, &selection); err != nil {
				return rows, fmt.Errorf("%s=: %w", table.key, err)
			}
		}
		choices, err := assess.Next(c.Job, matched, selection)
		at := func(i, _ int) choiceRow { return choiceRow{matched, selection.Blueprint, &choices[i]} }
		return function.Rows[choiceRow]{Outer: len(choices), Inner: 1, At: at}, err
	})
}

// selectionOf reads the options that are not tables.
func selectionOf(c *function.Call) (assess.Selection, error) {
	selection := assess.Selection{
		Goal:       goalHandle.Get(c.Options),
		Top:        topHandle.Get(c.Options),
		MinAnswers: minAnswersHandle.Get(c.Options),
		Rule:       selectionRuleHandle.Get(c.Options),
		Study:      assess.Study{Mastery: masteryLevelHandle.Get(c.Options)},
	}
	if maxExposureHandle.Given(c.Options) {
		selection.Exposure = &assess.Exposure{Cap: maxExposureHandle.Get(c.Options)}
	}
	if targetHandle.Given(c.Options) {
		selection.Study.Target = new(targetHandle.Get(c.Options))
	}
	forMeasure := []string{selectionRuleHandle.Key, blueprintHandle.Key}
	switch {
	case selection.Goal == assess.Practice:
		return selection, c.Options.Refuse("together with goal=practice", forMeasure...)
	case selection.Goal == "" && selection.Study.Target != nil:
		selection.Goal = assess.Practice
		selection.Study.UnseenOnly = true
		return selection, c.Options.Refuse("together with target=", forMeasure...)
	}
	forPractice := []string{targetHandle.Key, masteryLevelHandle.Key, prerequisitesHandle.Key}
	return selection, c.Options.Refuse("without goal=practice", forPractice...)
}
